// Stands in for MLIR's Level Zero runtime. It runs no kernel: it checks the SPIR-V that it is
// given, aborts on anything that a driver would refuse, and prints what it is asked to launch.
// With TILESCOPE_FAKE_GPU=none it acts as the real one does on a machine without a device.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace {

void require(bool holds, const char *what) {
  if (!holds) {
    std::fprintf(stderr, "fake GPU: %s\n", what);
    std::abort();
  }
}

enum Opcode : uint16_t {
  OpEntryPoint = 15,
  OpTypeInt = 21,
  OpTypeFloat = 22,
  OpTypePointer = 32,
  OpFunction = 54,
  OpFunctionParameter = 55
};

struct Parameter {
  bool isPointer;
  uint32_t bytes;
};

struct Kernel {
  std::string name;
  std::vector<Parameter> parameters;
};

using Module = std::map<uint32_t, Kernel>;

/// The start and size of each allocation on the device.
std::map<char *, size_t> allocations;

Module parse(const std::vector<uint32_t> &words) {
  constexpr uint32_t magic = 0x07230203, headerWords = 5, kernelModel = 6;
  require(words.size() > headerWords && words[0] == magic, "the module is not SPIR-V");
  Module kernels;
  std::map<uint32_t, Parameter> types;
  uint32_t function = 0;
  for (size_t at = headerWords; at < words.size(); at += words[at] >> 16) {
    const uint32_t *operands = &words[at + 1], count = words[at] >> 16, opcode = words[at] & 0xFFFF;
    require(count > 0 && at + count <= words.size(), "an instruction is cut short");
    if (opcode == OpEntryPoint && operands[0] == kernelModel)
      kernels[operands[1]].name = reinterpret_cast<const char *>(operands + 2);
    else if (opcode == OpTypeInt || opcode == OpTypeFloat)
      types[operands[0]] = {false, operands[1] / 8};
    else if (opcode == OpTypePointer)
      types[operands[0]] = {true, sizeof(void *)};
    else if (opcode == OpFunction)
      function = operands[1];
    else if (opcode == OpFunctionParameter && kernels.contains(function))
      kernels[function].parameters.push_back(types.at(operands[0]));
  }
  return kernels;
}

} // namespace

extern "C" {

void *mgpuStreamCreate() {
  const char *device = std::getenv("TILESCOPE_FAKE_GPU");
  require(!device || std::strcmp(device, "none") != 0, "no device");
  return &allocations;
}
void mgpuStreamDestroy(void *) {}
void mgpuStreamSynchronize(void *) {}
void mgpuStreamWaitEvent(void *, void *) {}
void *mgpuEventCreate() { return nullptr; }
void mgpuEventDestroy(void *) {}
void mgpuEventRecord(void *, void *) {}
void mgpuEventSynchronize(void *) {}

void *mgpuMemAlloc(uint64_t bytes, void *, bool) {
  auto *memory = static_cast<char *>(std::calloc(bytes, 1));
  allocations[memory] = bytes;
  return memory;
}

void mgpuMemFree(void *memory, void *) {
  require(allocations.erase(static_cast<char *>(memory)), "freed memory is not the device's");
  std::free(memory);
}

void mgpuMemcpy(void *to, void *from, size_t bytes, void *) { std::memcpy(to, from, bytes); }

void *mgpuModuleLoad(const void *data, size_t bytes) {
  require(bytes % sizeof(uint32_t) == 0, "the module is not made of words");
  std::vector<uint32_t> words(bytes / sizeof(uint32_t));
  std::memcpy(words.data(), data, bytes);
  return new Module(parse(words));
}

/// MLIR 23 hands SPIR-V over as assembly, with a zero byte after it.
void *mgpuModuleLoadJIT(const void *data, int, size_t bytes) {
  return mgpuModuleLoad(data, bytes - 1);
}

void mgpuModuleUnload(void *module) { delete static_cast<Module *>(module); }

void *mgpuModuleGetFunction(void *module, const char *name) {
  for (auto &[id, kernel] : *static_cast<Module *>(module))
    if (kernel.name == name)
      return &kernel;
  require(false, "the module has no kernel of that name");
  return nullptr;
}

/// A pointer is printed as the size of its allocation and the first 32 bits there.
void mgpuLaunchKernel(void *function, size_t gridX, size_t gridY, size_t gridZ, size_t blockX,
                      size_t blockY, size_t blockZ, int32_t, void *, void **arguments, void **,
                      size_t count) {
  const Kernel &kernel = *static_cast<Kernel *>(function);
  require(count == kernel.parameters.size(), "the kernel takes another number of arguments");
  std::printf("launch %s grid %zu %zu %zu block %zu %zu %zu arguments", kernel.name.c_str(), gridX,
              gridY, gridZ, blockX, blockY, blockZ);
  for (size_t i = 0; i < count; ++i) {
    uint64_t value = 0;
    std::memcpy(&value, arguments[i], kernel.parameters[i].bytes);
    if (!kernel.parameters[i].isPointer) {
      std::printf(" %llu", static_cast<unsigned long long>(value));
      continue;
    }
    auto memory = allocations.find(reinterpret_cast<char *>(value));
    require(memory != allocations.end(), "an argument points to the host's memory");
    std::printf(" [%zu bytes, %08x]", memory->second, *reinterpret_cast<uint32_t *>(memory->first));
  }
  std::printf("\n");
}

} // extern "C"
