#include "core/engine/inside/causes/Bufferizing.h"

#include "core/engine/inside/causes/Decisions.h"
#include "test/engine/causes/Generating.h"

#include <set>

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// Writes a function on tensors, one op to a line.
class TensorProgram {
public:
  explicit TensorProgram(Dice &dice) : dice(dice) {}

  std::string text() {
    std::vector<std::string> values{"%a", "%b"};
    addOps(values, 2 + dice.below(5), /*mayLoop=*/true);
    return "!t = tensor<8xf32>\n!s = tensor<4xf32>\n"
           "func.func @f(%a: !t, %b: !t, %v: f32, %i: index) -> (!t, !t) {\n" +
           body + formatText("return {0}, {1} : !t, !t\n}", values.back(), dice.pick(values));
  }

private:
  void addOps(std::vector<std::string> &values, unsigned count, bool mayLoop) {
    for (unsigned op = 0; op < count; ++op) {
      std::string name = formatText("%v{0}", next++), x = dice.pick(values), y = dice.pick(values);
      if (mayLoop && dice.oneIn(5))
        addLoop(name, x, values);
      else
        body += formatText(dice.pick(forms).c_str(), name, x, y) + "\n";
      values.push_back(name);
    }
  }

  void addLoop(llvm::StringRef name, llvm::StringRef start, std::vector<std::string> values) {
    body += formatText("{0} = scf.for {0}i = %i to %i step %i iter_args({0}c = {1}) -> !t {{\n",
                       name, start);
    values.insert(values.end(), 4, name.str() + "c");
    addOps(values, 1 + dice.below(2), /*mayLoop=*/false);
    body += formatText("scf.yield {0} : !t\n}\n", values.back());
  }

  const std::vector<std::string> forms{
      "{0} = linalg.add ins({1}, {2} : !t, !t) outs({2} : !t) -> !t",
      "{0} = linalg.exp ins({1} : !t) outs({2} : !t) -> !t",
      "{0} = tensor.insert %v into {1}[%i] : !t // {2}",
      "{0} = arith.constant dense<1.5> : !t // {1} {2}",
      ("{0}s = tensor.extract_slice {1}[2] [4] [1] : !t to !s\n"
       "{0}f = tensor.insert %v into {0}s[%i] : !s\n"
       "{0} = tensor.insert_slice {0}f into {2}[2] [4] [1] : !s into !t")};
  Dice &dice;
  std::string body;
  unsigned next = 0;
};

struct Explainer : DecisionWatcher {
  explicit Explainer(const Wording &wording) : wording(wording) {}
  void buffersAnalyzed(mlir::Operation *root,
                       const mlir::bufferization::OneShotAnalysisState &state,
                       bool succeeded) override {
    llvm::append_range(causes, explainCopies(root, state, !succeeded, wording));
  }
  const Wording &wording;
  std::vector<RootCause> causes;
};

/// What stock `print-conflicts` writes into the IR.
struct StockMarks {
  explicit StockMarks(Generated &input) {
    input.module->walk([&](mlir::Operation *op) {
      uint32_t line = placeOf(op).op.line;
      for (mlir::NamedAttribute attribute : op->getDiscardableAttrs()) {
        auto [conflict, role] = attribute.getName().strref().split('[');
        if (role.starts_with("CONFL-WRITE"))
          conflicts[conflict.str()].first = line;
        if (role.starts_with("READ"))
          conflicts[conflict.str()].second = line;
        if (role.starts_with("NOT-WRITABLE"))
          readOnly.insert(line);
        if (conflict == "__inplace_operands_attr__" && op->getName().stripDialect() != "return" &&
            llvm::StringRef(formatText("{0}", attribute.getValue())).contains("false"))
          outOfPlace.insert(line);
      }
    });
  }
  std::map<std::string, std::pair<uint32_t, uint32_t>> conflicts;
  std::set<uint32_t> readOnly, outOfPlace;
};

} // namespace

TEST_CASE("causes: each copy has the write and the read that print-conflicts marks") {
  unsigned conflicts = 0, readOnly = 0, failures = 0;
  for (unsigned seed = 0; seed < seedCount(400); ++seed) {
    Dice dice(seed);
    std::string text = TensorProgram(dice).text();
    std::string options =
        dice.pick({"bufferize-function-boundaries", "allow-unknown-ops",
                   "bufferize-function-boundaries allow-return-allocs-from-loops"});
    INFO(formatText("seed {0}, {1}\n{2}", seed, options, text));
    Generated input(text), marked(text);
    REQUIRE(input.module);
    bool passed = input.run(formatText("one-shot-bufferize{{{0}}", options));
    // Which of several conflicts MLIR marks differs from run to run, so one run gives both.
    Explainer explainer(marked.wording);
    marked.run(formatText("one-shot-bufferize{{test-analysis-only print-conflicts {0}}", options));
    StockMarks stock(marked);
    CHECK(passed == llvm::none_of(explainer.causes, std::mem_fn(&RootCause::fatal)));
    failures += !passed;

    size_t blamed = 0;
    for (const RootCause &cause : explainer.causes) {
      INFO(cause.headline());
      REQUIRE_FALSE(cause.evidence.empty());
      if (!llvm::StringRef(cause.evidence[0].role).starts_with("writes"))
        continue;
      ++blamed;
      std::pair lines(cause.evidence[0].where.op.line, cause.evidence[1].where.op.line);
      bool reads = llvm::StringRef(cause.evidence[1].role).starts_with("reads");
      ++(reads ? conflicts : readOnly);
      CHECK((reads ? llvm::is_contained(llvm::make_second_range(stock.conflicts), lines)
                   : stock.readOnly.contains(lines.second)));
      CHECK((cause.subject.op.name == "scf.yield" ||
             stock.outOfPlace.contains(cause.subject.op.line)));
    }
    CHECK(blamed >= stock.outOfPlace.size());
  }
  CHECK(std::min({conflicts, readOnly, failures}) > 20);
}
