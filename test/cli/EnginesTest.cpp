// Finding, choosing and comparing engines. Most of it needs `./dev build --mlir 23`.
#include "core/base/Error.h"
#include "core/base/Installation.h"
#include "test/support/Cli.h"

#include "llvm/Support/Process.h"

#include <filesystem>

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// A program of the app's own build. The tests of a second engine run from a folder without it.
std::string appProgram(const std::string &name) {
  std::optional<std::string> folder = llvm::sys::Process::GetEnv("TILESCOPE_APP_FOLDER");
  return folder ? *folder + "/" + name : programPath(name);
}

#define NEEDS_BOTH_ENGINES()                                                                       \
  SKIP_UNLESS(std::filesystem::exists(appProgram("tilescope-worker-23")),                          \
              "the engine for MLIR 23 is not built")

Result app(std::vector<std::string> arguments, llvm::StringRef input = {}) {
  arguments.insert(arguments.begin(), appProgram("tilescope"));
  return run(arguments, input);
}

Json appJson(std::vector<std::string> arguments, llvm::StringRef input = {}, int status = 0) {
  arguments.emplace_back("--json");
  Result result = app(arguments, input);
  INFO(result.err << result.out.substr(0, 3000));
  REQUIRE(result.status == status);
  return Json(result.json());
}

int64_t engineFor(llvm::StringRef input, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"steps", "-"});
  return appJson(flags, input)["mlir"].number();
}

/// The app with only the engine that was built with it.
class OneEngine {
public:
  OneEngine() {
    std::filesystem::copy_file(appProgram("tilescope"), scratch.path("tilescope"));
    std::filesystem::create_symlink(appProgram("tilescope-worker"),
                                    scratch.path("tilescope-worker"));
  }

  Result operator()(std::vector<std::string> arguments, llvm::StringRef input = {}) const {
    arguments.insert(arguments.begin(), scratch.path("tilescope"));
    return run(arguments, input);
  }

private:
  Scratch scratch;
};

#define NEEDS_APP_ON_22()                                                                          \
  SKIP_UNLESS(llvm::StringRef(buildIdentity()).contains("MLIR 22"), "the app is built on MLIR 23")

/// C += A * B on tiles, in one version's spelling.
std::string tileMultiply(llvm::StringRef dialect) {
  return formatText(
      R"(func.func @f(%A: memref<5x8xbf16>, %B: memref<4x14xbf16>, %C: memref<5x7xf32>) {{
  %0 = arith.constant 0 : index
  %a = {0}.tile_load %A[%0, %0] : memref<5x8xbf16> into !{0}.tile<5x8xbf16>
  %b = {0}.tile_load %B[%0, %0] : memref<4x14xbf16> into !{0}.tile<4x14xbf16>
  %c = {0}.tile_load %C[%0, %0] : memref<5x7xf32> into !{0}.tile<5x7xf32>
  %d = {0}.tile_mulf %a, %b, %c : !{0}.tile<5x8xbf16>, !{0}.tile<4x14xbf16>, !{0}.tile<5x7xf32>
  {0}.tile_store %C[%0, %0], %d : memref<5x7xf32>, !{0}.tile<5x7xf32>
  return
}
)",
      dialect);
}

const std::string plain = R"(func.func @f(%a: f32, %b: f32) -> f32 {
  %0 = arith.subf %a, %b : f32
  return %0 : f32
}
)";

constexpr const char *howToGet23 = "./dev build --mlir 23";

/// What MLIR 23's own pipeline prints on the way from a workgroup's GEMM to SPIR-V.
std::string xevmLog() {
  Result result = run({appProgram("mlir-opt-23"), sourcePath("samples/xegpu_gemm.mlir"),
                       "--gpu-lower-to-xevm-pipeline=xegpu-op-level=workgroup binary-format=isa",
                       "--mlir-print-ir-before-all", "--mlir-print-ir-after-all",
                       "--mlir-print-ir-module-scope", "--mlir-disable-threading"});
  REQUIRE(result.status == 0);
  return result.err;
}

} // namespace

TEST_CASE("engines: one that is missing is named, with the way to get it") {
  NEEDS_APP_ON_22();
  OneEngine alone;
  for (const auto &command : {std::vector<std::string>{"steps", "-", "--mlir", "23"},
                              {"steps", "-", "--mlir", "23", "--cse"},
                              {"compare", "-", "-p", "cse"}}) {
    Result result = alone(command, plain);
    CHECK(result.status == 2);
    CHECK_HOLDS(result.err, howToGet23);
  }
  CHECK_HOLDS(alone({"steps", "-"}, tileMultiply("x86.amx")).err, howToGet23);
  CHECK_HOLDS(alone({"run", "-", "-p", "amx"}, tileMultiply("x86.amx")).err, howToGet23);
  CHECK_HOLDS(alone({"steps", "-", "--mlir", "21"}, plain).err, "--mlir is 22 or 23, not 21");
  CHECK(Json(alone({"steps", "-", "--json"}, plain).json())["mlir"].number() == 22);

  Result mistake = alone({"steps", "-"}, "func.func @f() { return %none : f32 }");
  CHECK(mistake.status == 2);
  CHECK(!llvm::StringRef(mistake.err).contains("engine"));
}

TEST_CASE("engines: a file goes to the one that can run it") {
  NEEDS_BOTH_ENGINES();
  CHECK(engineFor(plain) == 22);
  CHECK(engineFor(plain, {"--mlir", "23"}) == 23);
  CHECK(engineFor(tileMultiply("amx")) == 22);
  CHECK(engineFor(tileMultiply("x86.amx")) == 23);
  CHECK_HOLDS(app({"steps", "-"}, tileMultiply("x86.amx")).err,
              "opened on MLIR 23, since MLIR 22 rejects line 3");

  // Only MLIR 23 has this pass, and neither has the last.
  CHECK(engineFor(plain, {"-p", "trivial-dce"}) == 23);
  CHECK(engineFor(plain, {"--trivial-dce"}) == 23);
  CHECK(engineFor("// RUN: mlir-opt %s --trivial-dce\n" + plain) == 23);
  CHECK(engineFor("// RUN: mlir-opt %s --no-such-pass\n" + plain) == 22);
}

TEST_CASE("engines: --mlir is never overruled, and says which engine would do") {
  NEEDS_BOTH_ENGINES();
  Result older = app({"steps", "-", "-p", "cse", "--mlir", "22"}, tileMultiply("x86.amx"));
  CHECK(older.status == 2);
  CHECK_HOLDS(older.err, "--mlir 23");
  Result newer = app({"steps", "-", "-p", "cse", "--mlir", "23"}, tileMultiply("amx"));
  CHECK(newer.status == 2);
  CHECK_HOLDS(newer.err, "MLIR 23 spells amx.* as x86.amx.*");
  CHECK_HOLDS(newer.err, "--mlir 22");
}

TEST_CASE("engines: a mistake is reported by the one that reads furthest") {
  NEEDS_BOTH_ENGINES();
  for (const char *dialect : {"amx", "x86.amx"}) {
    std::string text = tileMultiply(dialect);
    text.replace(text.find("], %d"), 5, "], %nowhere");
    Result result = app({"steps", "-"}, text);
    CHECK(result.status == 2);
    CHECK_HOLDS(result.err, "undeclared SSA value");
  }
}

TEST_CASE("engines: x86.amx ops draw, and run to the numbers of amx ops") {
  NEEDS_BOTH_ENGINES();
  std::string older = tileMultiply("amx"), newer = tileMultiply("x86.amx");
  CHECK(appJson({"steps", "-"}, newer)["pipeline"].text() == "amx");
  CHECK(appJson({"run", "-"}, newer)["outputs"].dump() ==
        appJson({"run", "-"}, older)["outputs"].dump());
  Result picture = app({"layout", "-", "-o", "-"}, newer);
  CHECK(picture.status == 0);
  CHECK_HOLDS(picture.out, "tdpbf16ps");
}

TEST_CASE("engines: a trace goes back to the one that made it") {
  NEEDS_BOTH_ENGINES();
  Scratch scratch;
  std::string trace = scratch.path("a.trace");
  REQUIRE(app({"record", "-", "-p", "convert-arith-to-llvm", "--mlir", "23", "-o", trace}, plain)
              .status == 0);
  CHECK(appJson({"steps", trace})["mlir"].number() == 23);
  CHECK(app({"inside", trace, "--step", "1"}).status == 0);

  // Another MLIR must not pass its own rewrites off as those of the trace.
  CHECK(app({"inside", trace, "--step", "1", "--mlir", "22"}).status == 2);
  Result without = OneEngine()({"inside", trace, "--step", "1"});
  CHECK(without.status == 2);
  CHECK_HOLDS(without.err, howToGet23);
}

TEST_CASE("engines: a log of MLIR 23's XeVM pipeline checks through its XeVM steps") {
  NEEDS_BOTH_ENGINES();
  Scratch scratch;
  std::string text = xevmLog(), log = scratch.write("xevm.log", text);
  CHECK(appJson({"steps", log})["mlir"].number() == 23);
  auto verdictOf = [](const Json &check, llvm::StringRef pass) {
    for (const Json &step : check["steps"].items())
      if (step["name"].text() == pass)
        return step["verdict"].text();
    return std::string("absent");
  };
  Json check(app({"check", log, "--json"}).json());
  CHECK(check["first_wrong_step"].isNull());
  for (const char *pass : {"xegpu-sg-to-lane-distribute", "convert-xegpu-to-xevm",
                           "convert-gpu-to-llvm-spv", "convert-xevm-to-llvm"})
    CHECK(verdictOf(check, pass) == "same");
  CHECK_HOLDS(OneEngine()({"check", log}).err, howToGet23);
}

TEST_CASE("engines: compare is green only where both are right") {
  NEEDS_BOTH_ENGINES();
  Json agreed = appJson({"compare", "-", "-p", "canonicalize,convert-arith-to-llvm"}, plain);
  CHECK(agreed["mlir"].dump() == "[22,23]");
  CHECK(agreed["first_different_result"].isNull());
  CHECK(agreed["rows"].at(2)["outcomes"].dump() == R"(["same","same"])");

  Json bothWrong = appJson({"compare", sourcePath("samples/wrong_padding.mlir")}, "", 1);
  CHECK(bothWrong["first_different_result"].isNull());
  CHECK_HOLDS(bothWrong["conclusion"].text(), "is wrong");

  Json unrun = appJson({"compare", "-", "-p", "cse"},
                       "func.func @f(%a: i32) -> i32 {\n%0 = arith.constant 0 : i32\n%q = "
                       "arith.divsi %a, %0 : i32\nreturn %q : i32 }",
                       3);
  CHECK(!unrun["decided"].isTrue());

  Result onlyOne = app({"compare", "-"}, tileMultiply("x86.amx"));
  CHECK(onlyOne.status == 2);
  CHECK_HOLDS(onlyOne.err, "only MLIR 23 can run this");
  Result substitute = app({"compare", "-"}, "// RUN: mlir-opt %s --trivial-dce\n" + plain);
  CHECK(substitute.status == 2);
  CHECK_HOLDS(substitute.err, "trivial-dce");
}
