#include "core/base/WriteWhole.h"

#include "core/base/Error.h"

#include "llvm/Support/Errno.h"

#include <fcntl.h>
#include <filesystem>
#include <linux/magic.h>
#include <random>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace tilescope {
namespace {

using Path = std::filesystem::path;

std::error_code checked(int result) {
  return result < 0 ? llvm::errnoAsErrorCode() : std::error_code();
}

std::error_code writeAll(int file, llvm::StringRef bytes) {
  while (!bytes.empty()) {
    ssize_t count = llvm::sys::RetryAfterSignal(-1, ::write, file, bytes.data(), bytes.size());
    if (count < 0)
      return llvm::errnoAsErrorCode();
    bytes = bytes.drop_front(count);
  }
  return {};
}

/// A network file system reports a full disk only when the file is closed.
std::error_code closeAfter(int file, std::error_code error) {
  std::error_code closing = checked(close(file));
  return error ? error : closing;
}

/// Where the symbolic links from `path` end, though nothing need be there yet. Absent where they
/// lead to an open descriptor, as from `/dev/fd/3`. They must not form a loop.
std::optional<Path> followLinks(Path path) {
  std::error_code notALink;
  for (Path target; target = read_symlink(path, notALink), !notALink;) {
    Path folder = path.parent_path();
    if (struct statfs system{};
        statfs(folder.c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
      return std::nullopt;
    path = folder / target;
  }
  return path;
}

std::error_code writeStream(const Path &path, llvm::StringRef bytes) {
  int file = llvm::sys::RetryAfterSignal(-1, ::open, path.c_str(),
                                         O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
  return file < 0 ? llvm::errnoAsErrorCode() : closeAfter(file, writeAll(file, bytes));
}

std::error_code copyOwnerAndMode(const struct stat &old, int file) {
  if (std::error_code error = checked(fchown(file, old.st_uid, old.st_gid)))
    return error;
  return checked(fchmod(file, old.st_mode & ACCESSPERMS));
}

/// Fills a new file beside `path`, and gives it that name. `old` is the file there, if any.
std::error_code replace(const Path &path, llvm::StringRef bytes, const struct stat *old) {
  Path draft = path.parent_path() / formatText(".tilescope-{0:x-8}", std::random_device()());
  int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
  if (file < 0)
    return llvm::errnoAsErrorCode();
  std::error_code error = old ? copyOwnerAndMode(*old, file) : std::error_code();
  error = closeAfter(file, error ? error : writeAll(file, bytes));
  if (!error)
    error = checked(rename(draft.c_str(), path.c_str()));
  if (error)
    unlink(draft.c_str());
  return error;
}

/// Writes into the file itself, once the room for all of `bytes` is secured.
std::error_code overwrite(const Path &path, llvm::StringRef bytes, const struct stat &old) {
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur)
    return std::make_error_code(std::errc::file_too_large);
  int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0)
    return llvm::errnoAsErrorCode();
  std::error_code error(bytes.empty() ? 0 : posix_fallocate(file, 0, bytes.size()),
                        std::generic_category());
  if (!error)
    error = writeAll(file, bytes);
  std::error_code cutting = checked(ftruncate(file, error ? old.st_size : bytes.size()));
  return closeAfter(file, error ? error : cutting);
}

/// Whether `replace` failed for the folder's rights, the file's owner or a mount on the file.
bool mayNotBeReplaced(std::error_code error) {
  return error == std::errc::permission_denied || error == std::errc::operation_not_permitted ||
         error == std::errc::device_or_resource_busy || error == std::errc::invalid_argument ||
         error == std::errc::read_only_file_system;
}

std::error_code writeTo(const Path &path, llvm::StringRef bytes) {
  struct stat old{};
  bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT)
    return llvm::errnoAsErrorCode();
  std::optional<Path> target = followLinks(path);
  if (!target || (exists && !S_ISREG(old.st_mode)))
    return writeStream(path, bytes);
  if (!exists)
    return replace(*target, bytes, nullptr);
  if (std::error_code error = checked(access(path.c_str(), W_OK)))
    return error;
  if (old.st_nlink > 1)
    return overwrite(path, bytes, old);
  std::error_code error = replace(*target, bytes, &old);
  return mayNotBeReplaced(error) ? overwrite(path, bytes, old) : error;
}

} // namespace

llvm::Error writeWhole(llvm::StringRef path, llvm::StringRef bytes) {
  if (std::error_code error = writeTo(path.str(), bytes))
    return makeError("cannot write {0}: {1}", path, error.message());
  return llvm::Error::success();
}

} // namespace tilescope
