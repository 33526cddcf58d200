// Random programs mean the same to the reference as to `mlir-opt | mlir-runner -O0`, and the same
// after each pass of the stock lowering. TILESCOPE_TEST_SEED chooses other programs.
#include "core/engine/Pipelines.h"
#include "passes/version/Transform.h"
#include "test/engine/reference/Harness.h"
#include "test/engine/reference/RandomProgram.h"
#include "test/support/Test.h"

#include "llvm/Support/Path.h"
#include "mlir/IR/Diagnostics.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

std::vector<RandomProgram> drawPrograms(const Family &family, int count, int recipesEach) {
  const char *given = std::getenv("TILESCOPE_TEST_SEED");
  uint64_t seed = given ? std::stoull(given) : 0;
  std::vector<RandomProgram> programs;
  for (int index = 0; index < count; ++index) {
    RandomProgram &p = programs.emplace_back(fill("f$0", {index}), 1000 * seed + index);
    p.theme = {p.chance() ? ValueKind::Scalar : ValueKind::Vector, p.pick(family.elements)};
    if (p.theme.kind == ValueKind::Vector)
      p.theme.shape = p.between(0, 3) ? Shape{p.between(2, 9)} : p.shape(2, 3);
    for (int step = 0; step < recipesEach; ++step)
      family.recipes[(index * recipesEach + step) % family.recipes.size()](p);
  }
  return programs;
}

/// Programs with loops of branches, or that free their own buffers, take no deallocation.
std::vector<std::string> stockLowering(bool deallocates) {
  static const Scratch scratch;
  std::string unpacking = version::unpackLowering();
  unpacking.insert(unpacking.find(" : "), " {lowerUnpadLikeWithExtractSlice = false}");
  std::string schedule =
      scratch.write("schedule.mlir",
                    fill(readFile(sourcePath("test/engine/reference/schedule.txt")), {unpacking}));
  std::vector<std::string> passes{
      fill("transform-preload-library{transform-library-paths=$0}", {schedule})};
  std::string list = readFile(sourcePath("test/engine/reference/lowering.txt"));
  for (llvm::StringRef line : llvm::split(llvm::StringRef(list).trim(), '\n'))
    if (!line.starts_with("#") && (deallocates || !line.contains("dealloc")))
      passes.push_back(line.str());
  return passes;
}

/// What the input gives, and how far from it another way to compute it may be.
struct Expectation {
  Signature signature;
  Execution rounded, exact;

  bool pinsDown(size_t output, int64_t offset) const {
    return rounded.outputs[output].certainties[offset] < Certainty::Unstable;
  }

  bool allows(size_t output, int64_t offset, const Tensor &other) const {
    const NamedTensor &own = rounded.outputs[output];
    double wanted = own.tensor.at(offset), found = other.at(offset);
    if (own.tensor.bitsAt(offset) == other.bitsAt(offset) ||
        (std::isnan(wanted) && std::isnan(found)))
      return true;
    if (own.margins[offset] == 0)
      return own.certainties[offset] == Certainty::EitherZero && found == 0;
    double drift = std::abs(exact.outputs[output].tensor.at(offset) - wanted);
    return std::abs(found - wanted) <= own.margins[offset] + (std::isfinite(drift) ? drift : 0);
  }

  /// The first element that is wrong, or empty.
  std::string difference(const std::vector<NamedTensor> &outputs) const {
    for (auto [index, own, other] : llvm::enumerate(rounded.outputs, outputs)) {
      if (own.tensor.shape != other.tensor.shape)
        return own.name + " has the type " + other.tensor.typeText();
      for (int64_t offset = 0; offset < own.tensor.size(); ++offset) {
        bool lost = !other.certainties.empty() && other.certainties[offset] >= Certainty::Undefined;
        if (pinsDown(index, offset) && (lost || !allows(index, offset, other.tensor)))
          return formatText("{0}[{1}] is {2}, not {3} within {4:e}", own.name, offset,
                            lost ? "undefined" : other.tensor.textAt(offset),
                            own.tensor.textAt(offset), own.margins[offset]);
      }
    }
    return "";
  }
};

Expectation expectationOf(mlir::ModuleOp module, const RandomProgram &program) {
  Expectation result{signatureOf(module, program.name)};
  result.rounded = interpret(module, result.signature, program.inputs, {.margins = true});
  result.exact = interpret(module, result.signature, program.inputs,
                           {.arithmetic = reference::Arithmetic::Exact});
  INFO(program.text());
  INFO(result.rounded.problem << result.exact.problem);
  REQUIRE((result.rounded.finished() && result.exact.finished()));
  return result;
}

/// The sign of a NaN is the hardware's choice.
std::string withoutNanSigns(llvm::StringRef printed) {
  return llvm::join(llvm::split(printed, "-nan"), "nan");
}

void compareWithRunner(const std::vector<RandomProgram> &programs,
                       const std::vector<Expectation> &expectations, std::string text,
                       const std::vector<std::string> &passes) {
  std::string calls;
  for (const RandomProgram &program : programs) {
    text += program.callerText();
    calls += fill("func.call @call_$0() : () -> ()\n", {program.name});
  }
  Result lowered = run({"mlir-opt", "--mlir-disable-threading",
                        fill("--pass-pipeline=builtin.module($0)", {llvm::join(passes, ",")})},
                       text + "func.func @main() {\n" + calls + "return\n}\n");
  INFO(lowered.err.substr(0, 3000));
  REQUIRE(lowered.status == 0);
  // At -O0, LLVM crashes on some vectors of bits where it has the mask registers of AVX-512.
  std::string libraries =
      llvm::sys::path::parent_path(findProgram("mlir-runner")).str() + "/../lib";
  Result ran = run({"mlir-runner", "-O0", "-mattr=-avx512f", "-entry-point-result=void",
                    fill("-shared-libs=$0/libmlir_c_runner_utils.so", {libraries})},
                   lowered.out);
  INFO(ran.err.substr(0, 3000));
  REQUIRE(ran.status == 0);

  llvm::StringRef rest = ran.out, printed, numbers;
  for (auto [program, expected] : llvm::zip(programs, expectations)) {
    std::tie(printed, rest) = rest.split("=\n");
    std::tie(numbers, rest) = rest.split("=\n");
    std::vector<NamedTensor> outputs;
    for (const NamedTensor &own : expected.rounded.outputs) {
      Tensor &tensor = outputs.emplace_back(own.name, own.tensor).tensor;
      for (size_t at = 0, width = byteSize(tensor.type); at < tensor.bytes.size(); at += width) {
        uint64_t bits = 0;
        if (numbers.consumeInteger(10, bits) || !numbers.consume_front("\n"))
          FAIL("the runner printed too little for @" << program.name);
        std::memcpy(&tensor.bytes[at], &bits, width);
      }
    }
    INFO("in the runner: " << program.text());
    CHECK(withoutNanSigns(printed) == withoutNanSigns(expected.rounded.printed));
    if (std::string fault = expected.difference(outputs); !fault.empty())
      FAIL_CHECK(fault);
  }
}

void compareAfterEachPass(const std::vector<RandomProgram> &programs,
                          const std::vector<Expectation> &expectations, mlir::ModuleOp module,
                          const std::vector<std::string> &passes) {
  std::vector<bool> failed(programs.size());
  for (const std::string &pass : passes) {
    INFO("after " << pass);
    mlir::OperationFingerPrint before(module);
    std::unique_ptr<mlir::PassManager> manager = makePassManager(module.getContext());
    REQUIRE(llvm::toString(addPasses(*manager, pass)).empty());
    REQUIRE(mlir::succeeded(manager->run(module)));
    if (before == mlir::OperationFingerPrint(module))
      continue;
    for (auto [index, program, expected] : llvm::enumerate(programs, expectations)) {
      if (failed[index])
        continue;
      Execution step = interpret(module, expected.signature, program.inputs);
      // Vectors of bits, and vectors with padding, have no meaning in the memory of LLVM's dialect.
      if (step.ending == Ending::NotRun && llvm::StringRef(step.problem).ends_with(" in memory"))
        continue;
      std::string fault = step.finished() ? expected.difference(step.outputs) : step.problem;
      if (fault.empty() && step.printed != expected.rounded.printed)
        fault = "it prints " + step.printed;
      failed[index] = !fault.empty();
      if (failed[index])
        FAIL_CHECK(fault << "\n" << program.text());
    }
  }
}

void compare(const Family &family, int count, int recipesEach, bool deallocates = false) {
  std::vector<RandomProgram> programs = drawPrograms(family, count, recipesEach);
  std::string text = helperFunctions();
  for (const RandomProgram &program : programs)
    text += program.text();
  // A context can load the schedule only once.
  std::unique_ptr<mlir::MLIRContext> context = makeUpstreamContext();
  mlir::OwningOpRef<mlir::ModuleOp> module = parse(text, *context);
  std::vector<Expectation> expectations;
  size_t elements = 0, pinned = 0;
  for (const RandomProgram &program : programs)
    for (const NamedTensor &output :
         expectations.emplace_back(expectationOf(*module, program)).rounded.outputs) {
      elements += output.certainties.size();
      pinned += llvm::count_if(output.certainties,
                               [](Certainty each) { return each < Certainty::Unstable; });
    }
  // A reference that was sure of nothing would agree with anything.
  CHECK(pinned > elements * 8 / 10);
  compareAfterEachPass(programs, expectations, *module, stockLowering(deallocates));
  compareWithRunner(programs, expectations, text, stockLowering(deallocates));
}

} // namespace

TEST_CASE("reference: random integer programs agree with the runner") {
  compare(integerPrograms(), 40, 7);
}
TEST_CASE("reference: random float programs agree with the runner") {
  compare(floatPrograms(), 32, 7);
}
TEST_CASE("reference: random loops and branches agree with the runner") {
  compare(controlPrograms(), 22, 3);
}
TEST_CASE("reference: random tensor programs agree with the runner") {
  compare(tensorPrograms(), 15, 3, true);
}
TEST_CASE("reference: random structured ops agree with the runner") {
  compare(structuredPrograms(), 16, 3, true);
}
TEST_CASE("reference: random memref programs agree with the runner") {
  compare(memRefPrograms(), 16, 3);
}
TEST_CASE("reference: random vector programs agree with the runner") {
  compare(vectorPrograms(), 16, 5);
}
TEST_CASE("reference: random transfers agree with the runner") {
  compare(transferPrograms(), 16, 3);
}
