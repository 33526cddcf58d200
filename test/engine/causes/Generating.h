// What the tests that set a checklist against MLIR's own decision share.
#pragma once

#include "core/base/Error.h"
#include "core/engine/Loading.h"
#include "core/engine/Pipelines.h"
#include "core/engine/inside/causes/Wording.h"
#include "test/engine/reference/Harness.h"
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

namespace tilescope::test {

class Dice {
public:
  explicit Dice(unsigned seed) : engine(seed) {}
  unsigned below(size_t limit) { return engine() % limit; }
  bool oneIn(unsigned times) { return below(times) == 0; }
  std::string pick(llvm::ArrayRef<std::string> choices) { return choices[below(choices.size())]; }
  /// The numbers below `count`, now and then out of order.
  std::vector<unsigned> order(unsigned count) {
    auto numbers = llvm::to_vector(llvm::seq(count));
    if (count > 1 && oneIn(3))
      std::swap(numbers[below(count)], numbers.back());
    return {numbers.begin(), numbers.end()};
  }

private:
  std::mt19937 engine;
};

/// `usual`, times `TILESCOPE_SEEDS` for a longer search.
inline unsigned seedCount(unsigned usual) {
  const char *factor = std::getenv("TILESCOPE_SEEDS");
  return usual * (factor ? std::stoul(factor) : 1);
}

/// A generated input, whose module is null where MLIR's verifier rejects it.
struct Generated {
  explicit Generated(std::string text) : source{"input.mlir", std::move(text)}, wording(source) {
    if (auto loaded = llvm::expectedToOptional(loadModule(upstreamContext(), source)))
      module = std::move(loaded->module);
  }

  template <class Op>
  std::vector<Op> all() {
    std::vector<Op> ops;
    module->walk([&](Op op) { ops.push_back(op); });
    return ops;
  }

  bool run(llvm::StringRef pipeline) {
    DiagnosticCollector silence(&upstreamContext());
    std::unique_ptr<mlir::PassManager> manager = makePassManager(&upstreamContext());
    REQUIRE(llvm::toString(addPasses(*manager, pipeline)).empty());
    return mlir::succeeded(manager->run(*module));
  }

  Source source;
  Wording wording;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

inline std::string describe(llvm::ArrayRef<Requirement> requirements) {
  return llvm::join(llvm::map_range(requirements,
                                    [](const Requirement &each) {
                                      return (each.met ? "met: " : "UNMET: ") + each.sentence();
                                    }),
                    "\n");
}

/// Counts outcomes, so that a generator that misses one of them fails its test.
struct Tally {
  void add(const Checklist &list) { ++counts[list.firstUnmet() ? list.firstUnmet()->needed : ""]; }
  void requireVariety(unsigned accepted, size_t reasons) {
    std::string all;
    for (const auto &[needed, count] : counts)
      all += formatText("{0}: {1}\n", count, needed);
    INFO(all);
    CHECK(counts[""] >= accepted);
    CHECK(counts.size() > reasons);
  }
  std::map<std::string, unsigned> counts;
};

/// An operand of a `linalg.generic`.
struct GenericOperand {
  std::string map, type;
};

/// Each of `indices` is an expression and the size of its dimension.
inline GenericOperand indexedBy(llvm::ArrayRef<std::pair<std::string, std::string>> indices,
                                unsigned loops, llvm::StringRef element = "f32",
                                llvm::StringRef kind = "tensor") {
  auto names = llvm::map_range(llvm::seq(loops), [](unsigned d) { return formatText("d{0}", d); });
  std::string shape;
  for (const auto &[index, size] : indices)
    shape += size + "x";
  return {formatText("affine_map<({0}) -> ({1})>", llvm::join(names, ", "),
                     llvm::join(llvm::make_first_range(indices), ", ")),
          formatText("{0}<{1}{2}>", kind, shape, element)};
}

} // namespace tilescope::test
