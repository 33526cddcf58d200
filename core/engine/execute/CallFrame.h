// Calls an entry function however lowering has changed its signature.
//
// All that a call needs lies in one block of memory, the image: the arguments as LLVM passes them,
// room for the results, and each buffer between guard zones. A back end puts the image somewhere
// and calls `void tilescope_call(void *image)`.
#pragma once

#include "core/engine/execute/Descriptors.h"
#include "core/engine/execute/Trampoline.h"
#include "core/model/Execution.h"

#include "llvm/Support/Error.h"

namespace tilescope {

class RunWatcher;

/// `void (void *image)`.
constexpr const char *callSymbol = "tilescope_call";
/// `void ()`: the module's constructors and destructors, to call before and after.
constexpr const char *startSymbol = "tilescope_start", *stopSymbol = "tilescope_stop";

/// Two bytes that, repeated, read as signalling NaNs of `type`. Arithmetic makes those quiet, so
/// even adding to a guard shows. Each `kind` has its own, so copying one guard over another does
/// too.
uint16_t guardPattern(ElementType type, unsigned kind);
void fillGuard(llvm::MutableArrayRef<uint8_t> zone, uint16_t pattern);
/// The first byte that `fillGuard` did not leave.
std::optional<size_t> findDamage(llvm::ArrayRef<uint8_t> zone, uint16_t pattern);

class CallFrame {
public:
  /// `signature` and `data` must outlive the frame.
  static llvm::Expected<CallFrame> create(const Trampoline &lowered, const Signature &signature,
                                          const DataSet &data);

  size_t imageSize() const { return size; }
  /// Fills an image that the program will see at `address`, a multiple of 64. For a call
  /// `again`, the memrefs keep what they hold.
  void write(uint8_t *image, uint64_t address, bool again) const;
  void showBuffers(const uint8_t *image, RunWatcher &watcher) const;
  /// Adds the outputs to `execution`, and a hazard for each guard zone that was written to.
  llvm::Error read(uint64_t address, ProgramMemory memory, Execution &execution) const;

private:
  struct Buffer {
    const Parameter *parameter;
    /// Null for a result that has become an argument.
    const Tensor *contents;
    std::vector<int64_t> shape, strides;
    /// In elements.
    int64_t offset = 0;
    /// In bytes of the image, where the buffer has a guard zone on either side.
    size_t start = 0, length = 0, guard = 0;
    /// Where an unranked memref's descriptor lies.
    size_t descriptor = 0;
    uint16_t pattern = 0;
  };

  void addBuffer(const Parameter &parameter, const Tensor *contents);
  void checkGuards(const uint8_t *image, Execution &execution) const;

  const Signature *signature = nullptr;
  const DataSet *data = nullptr;
  std::vector<std::optional<size_t>> globals;
  bool barePointers = false;
  /// One for each argument, also those passed by value, then one for each result passed in.
  std::vector<Buffer> buffers;
  /// For each result, the buffer that holds it where it is not returned.
  std::vector<std::optional<size_t>> resultBuffers;
  size_t resultsStart = 0, size = 0;
};

} // namespace tilescope
