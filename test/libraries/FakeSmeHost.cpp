// Preloaded, it makes this computer look like an AArch64 host with SME: the kernel reports the
// capabilities that TILESCOPE_FAKE_HWCAP2 gives, and QEMU runs the AArch64 process.
//
// Each message to that process adds a byte to the file TILESCOPE_FAKE_LOG, after a wait of
// TILESCOPE_FAKE_DELAY microseconds.
#include <cstdlib>
#include <dlfcn.h>
#include <fcntl.h>
#include <string_view>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <unistd.h>

namespace {

template <class Function>
Function *original(const char *name) {
  return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
}

unsigned long setting(const char *name) {
  const char *text = std::getenv(name);
  return text ? std::strtoul(text, nullptr, 0) : 0;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" unsigned long getauxval(unsigned long type) noexcept {
  constexpr unsigned long sve = 1UL << 22;
  if (type == AT_PLATFORM)
    return reinterpret_cast<unsigned long>("aarch64");
  if (type == AT_HWCAP)
    return sve;
  if (type == AT_HWCAP2)
    return setting("TILESCOPE_FAKE_HWCAP2");
  return original<unsigned long(unsigned long)>("getauxval")(type);
}

extern "C" int execv(const char *path, char *const arguments[]) noexcept {
  if (!std::string_view(path).starts_with("/proc/self/fd/"))
    return execve(path, arguments, environ);
  unsetenv("LD_PRELOAD");
  return execlp("qemu-aarch64", "qemu-aarch64", "-cpu", "max", path, nullptr);
}

extern "C" ssize_t send(int socket, const void *bytes, size_t count, int flags) {
  if (const char *log = std::getenv("TILESCOPE_FAKE_LOG"); log && count == 1) {
    usleep(setting("TILESCOPE_FAKE_DELAY"));
    static const int file = open(log, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (write(file, bytes, 1) != 1)
      std::abort();
  }
  return sendto(socket, bytes, count, flags, nullptr, 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
