#pragma once

#include "core/engine/Engine.h"
#include "core/engine/check/Roster.h"

namespace tilescope {

/// One call on which a pass changes the results, or meets a hazard.
struct Witness {
  FailingData failing;
  Signature signature;
  /// The run before the pass.
  Execution expected;
  Verdict verdict;
  TILESCOPE_FIELDS(failing, signature, expected, verdict)
};

/// Holds a program to another as Check does, given their texts. Use each function once, and only in
/// a forked copy of the worker.
class Comparer : private Client {
public:
  /// `request` has the user's settings.
  static llvm::Expected<std::unique_ptr<Comparer>> create(Engine &engine, CheckRequest request,
                                                          const Target &target);

  mlir::MLIRContext &context() { return replay->context(); }
  Client &silentClient() { return *this; }
  const Target &target() const { return replay->program().target; }

  struct Trial {
    std::string before, after;
    /// Tried first. With `onlyThis`, no other data is.
    std::optional<FailingData> data;
    bool onlyThis = false;
    double timeoutSeconds = 0;
  };
  /// The first call whose verdict is `wanted`. The program before is defined on its data.
  std::optional<Witness> findWitness(const Trial &trial,
                                     llvm::function_ref<bool(const Verdict &)> wanted);
  /// Whether the reference finds a function undefined on all the data that it tries.
  bool isUndefined(const std::string &text);

private:
  explicit Comparer(CheckRequest request) : request(std::move(request)) {}
  std::string textOfStep(uint32_t step) override { return texts.at(step); }
  /// Calls `visit` with each function, once its expectations are made, until it returns true.
  void survey(const Trial &trial, bool mayCompile, llvm::function_ref<bool(Subject &)> visit);

  CheckRequest request;
  std::array<std::string, 2> texts;
  std::unique_ptr<Replay> replay;
};

/// Whether an output comes from memory that was never written, or is poison.
bool holdsUndefined(const Execution &execution);

} // namespace tilescope
