// A target is what it registers: generic code names none, and link order decides nothing.
#include "core/model/TargetDescriptor.h"
#include "test/cli/Running.h"
#include "test/cli/Toy.h"

#include "llvm/Support/Regex.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

Result onToy(const std::string &command, std::vector<std::string> flags,
             const std::string &program = toyProgram()) {
  flags.insert(flags.begin(), {program, command, "-", "--allow-unregistered-dialect"});
  return run(flags, toySource);
}

bool namesTarget(llvm::StringRef line) {
  static const llvm::Regex names("xegpu|qemu|level.?zero", llvm::Regex::IgnoreCase);
  // These three letters are also inside other words, such as `isMemRef`.
  static const llvm::Regex sme("(^|[^A-Za-z])(sme|SME)([^a-z]|$)|Sme([^a-z]|$)");
  return names.match(line) || sme.match(line);
}

} // namespace

TEST_CASE("targets: generic code names none of them") {
  for (const char *line : {"xegpu::DpasOp", "// Under QEMU", "\"arm_sme.\"", "smeMachine()",
                           "isSmeProduct", "an SME type", "LevelZero.h"})
    CHECK(namesTarget(line));
  CHECK(!namesTarget("corruptsMemory(asMemRef(x))"));

  llvm::Regex ownFolder("^(core/engine/targets|viz/figures)/(sme|xegpu)/");
  for (const char *folder : {"core/base", "core/engine", "core/numerics", "core/protocol",
                             "core/session", "app", "viz", "passes/common"})
    for (const char *suffix : {".cpp", ".h"})
      for (const std::string &path : filesBelow(sourcePath(folder), suffix)) {
        std::string relative = folder + path.substr(sourcePath(folder).size());
        if (ownFolder.match(relative))
          continue;
        std::string text = relative + "\n" + readFile(path);
        for (llvm::StringRef line : llvm::split(text, '\n'))
          if (namesTarget(line))
            FAIL_CHECK(relative << ": " << line.str());
      }
}

TEST_CASE("targets: each preset that a descriptor lists is a pipeline") {
  CHECK(presetNames() == std::vector<std::string>{"host", "pack", "vnni", "amx", "sme", "xegpu"});
  for (const std::string &name : presetNames()) {
    Result result = run({"tilescope-opt", "--pass-pipeline=builtin.module(" + name + ")"}, "");
    INFO(name << ": " << result.err);
    CHECK(result.status == 0);
  }
}

TEST_CASE("targets: the worker has each back end that the help offers") {
  CHECK(backendChoices() == "auto, native, emulated, qemu, level-zero");
  std::string choices = backendChoices();
  for (llvm::StringRef name : llvm::split(choices, ", ")) {
    // The entry is looked for only after the back end.
    Result result = onSource("run", matmulSource("2", "3", "5"),
                             {"-p", "none", "--backend", name.str(), "--entry", "other"});
    CHECK_HOLDS(result.err, "try @matmul");
  }
}

TEST_CASE("targets: assembly is headed by the machine that it is for") {
  std::string source = "func.func @f(%a: f32) -> f32 { return %a : f32 }";
  Result result = onSource("show", source, {"-p", "none", "--emit", "asm", "--target", "generic"});
  CHECK_HOLDS(result.err, "compiled for generic");
}

TEST_CASE("toy target: its ops choose its preset, which the help lists in its place") {
  Result steps = onToy("steps", {"--json"});
  CHECK(jsonAt(steps, "pipeline") == "abacus");
  CHECK(jsonAt(steps, "steps/2/name") == "symbol-dce");
  CHECK(jsonAt(onToy("steps", {"--json"}, "tilescope"), "pipeline") == "host");
  CHECK_HOLDS(run({toyProgram(), "--manual", "bash"}).out, "amx sme abacus xegpu none");
}

TEST_CASE("toy target: it has a figure") {
  Scratch folder;
  Result drawn = onToy("layout", {"--line", "4", "-o", folder.path("beads.svg")});
  INFO(drawn.err);
  REQUIRE(drawn.status == 0);
  CHECK_HOLDS(readFile(folder.path("beads.svg")), "15 beads, 3 to a wire");
}

TEST_CASE("toy target: it has a conflict") {
  Result found = onToy("conflicts", {"--json"});
  CHECK(found.status == 1);
  CHECK(jsonAt(found, "conflicts/0/line") == "4");
  CHECK(jsonAt(found, "conflicts/0/cause") == "use");
  CHECK(jsonAt(found, "conflicts/0/message") == "wires of 5 meet wires of 3");
  CHECK(onToy("conflicts", {}, "tilescope").status == 0);
}

TEST_CASE("link order: a program that registers in reverse gives the same answers") {
  auto same = [](std::vector<std::string> words) {
    INFO(llvm::join(words, " "));
    words.insert(words.begin(), "tilescope");
    Result product = run(words);
    words.front() = toyProgram();
    Result reversed = run(words);
    REQUIRE(product.status >= 0);
    CHECK(!(product.out + product.err).empty());
    CHECK(reversed.out == product.out);
    CHECK(reversed.err == product.err);
  };
  std::string matmul = sourcePath("samples/matmul_bf16.mlir");
  same({"run", matmul, "--backend", "abacus"});
  same({"sweep", matmul, "-p", "cse"});
  same({"layout", matmul, "-p", "amx", "--step", "convert-vector-to-amx", "--json"});
  for (const std::string &sample : filesBelow(sourcePath("samples")))
    same({"layout", sample, "--step", "0", "--json"});
}
