// An AArch64 process that runs object code for us, under QEMU or directly.
//
// Its code, data, stack and heap lie in memory that this process has at the same address. So it
// needs no linker and no C library of its own: but for `malloc`, `memcpy` and their kin, whatever
// it calls, from `printMemrefF32` to `expf`, is this host's function, called with the guest's own
// arguments and pointers.
#pragma once

#include "core/base/Process.h"
#include "core/engine/execute/CodeGenerator.h"
#include "passes/emulate/Emulator.h"

#include "llvm/ADT/StringMap.h"

namespace tilescope::aarch64 {

struct Mailbox;

/// An AArch64 with SVE and every SME feature that MLIR's ops use.
Machine smeMachine();

/// There can be one at a time, in a forked copy of the worker.
class Guest {
public:
  struct Options {
    /// The command that runs an AArch64 program; empty to run it directly.
    std::vector<std::string> launcher;
    /// What `allocate` will be asked for in all.
    uint64_t dataBytes = 0;
    /// What fresh heap memory holds.
    uint8_t freshByte = 0;
    std::vector<RuntimeSymbol> symbols;
    std::vector<std::string> libraries;
    /// Whether a function that the guest imports returns in a floating-point register.
    std::function<bool(llvm::StringRef)> returnsFloat;
    std::function<void(std::string)> giveUp;
  };

  /// Assembles AArch64 text into an object file.
  static llvm::Expected<std::string> assemble(llvm::StringRef text, const Options &options);
  static llvm::Expected<std::unique_ptr<Guest>> start(llvm::ArrayRef<std::string> objects,
                                                      const Options &options);
  Guest(const Guest &) = delete;
  ~Guest();

  /// Memory that both processes see, aligned to 64 bytes. Null when there is none left.
  uint8_t *allocate(uint64_t bytes);
  bool isHeapMostlyFree() const;
  /// The blocks that the guest takes during `calls` are not filled, and are all freed afterwards.
  void withScratchHeap(llvm::function_ref<void()> calls);
  /// The bytes at a guest's address, or null where it has none.
  const uint8_t *bytesAt(uint64_t address, size_t size) const;

  /// Calls a function of the objects, and returns its x0. The error says how the guest died.
  llvm::Expected<uint64_t> call(llvm::StringRef function, uint64_t argument = 0);
  /// How long the last call took, with the host's functions but without the way to them and back.
  double seconds() const;

private:
  class Loader;
  struct Import {
    std::string name;
    void *address = nullptr;
    bool returnsFloat = false;
  };

  Guest() = default;
  llvm::Error mapMemory(uint64_t dataBytes, uint8_t freshByte);
  llvm::Error link(llvm::ArrayRef<std::string> objects);
  llvm::Error findImports(const Options &options);
  llvm::Error launch(const Options &options);
  /// Serves the guest's calls until it has nothing more to do.
  llvm::Error serve();
  void callImport(const Import &import);

  int memory = -1;
  Descriptor socket;
  Process process;
  Mailbox *mailbox = nullptr;
  uint64_t size = 0, used = 0;
  llvm::StringMap<uint64_t> functions;
  std::vector<Import> imports;
  double importSeconds = 0;
};

} // namespace tilescope::aarch64
