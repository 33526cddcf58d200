#include "core/base/Installation.h"
#include "test/support/Cli.h"
#include "test/tools/Pipelines.h"
#include "test/tools/Respelling.h"

#include "llvm/Support/FileSystem.h"

using namespace tilescope;
using namespace tilescope::test;

static const std::string twoFunctions = sourcePath("test/cases/inside/two-functions.mlir");

TEST_CASE("steps: each step's IR is mlir-opt's, locations included") {
  Json steps = tilescopeJson({"steps", twoFunctions, "-p", modelPipeline})["steps"];
  REQUIRE(steps.size() == 19);
  std::string prefix;
  for (size_t index = 1; index < steps.size(); ++index) {
    prefix += (index > 1 ? "," : "") + steps.at(index)["pass"].text();
    if (index % 6 != 0)
      continue;
    std::vector<std::string> ours{"tilescope",   "show",   twoFunctions,         "-p",
                                  modelPipeline, "--step", std::to_string(index)};
    std::vector<std::string> stock{"mlir-opt", twoFunctions,
                                   "--pass-pipeline=builtin.module(" + prefix + ")"};
    CHECK(outputOf(ours) == outputOf(stock));
    ours.emplace_back("--locations");
    stock.emplace_back("--mlir-print-debuginfo");
    CHECK(outputOf(ours) == outputOf(stock));
  }
}

TEST_CASE("steps: a crash names its pass, signal, pattern and op, and keeps earlier steps") {
  std::string file = sourcePath("test/cases/inside/amx-operand-from-tensor.mlir");
  Json crashed = tilescopeJson({"steps", file}, 1)["steps"].at(1);
  CHECK(crashed["status"].text() == "crashed");
  CHECK_HOLDS(crashed["diagnostics"].dump(), "(convert-vector-to-amx) crashed with SIGSEGV");
  CHECK_HOLDS(crashed["fault"].text(), "ContractionToAMX on vector.contract (line 6)");
  CHECK(run({"tilescope", "show", file, "--step", "0"}).status == 0);
  CHECK(run({"tilescope", "show", file, "--step", "1"}).status == 1);
}

TEST_CASE("steps: what a pass prints stays with its step") {
  for (int round = 0; round < 10; ++round)
    for (const Json &step :
         tilescopeJson({"steps", twoFunctions, "-p", "cse,cse,print-op-stats,cse"})["steps"]
             .items())
      CHECK(step["output"].text().empty() == (step["name"].text() != "print-op-stats"));
}

TEST_CASE("steps: a preset gives the same IR whether or not its steps are watched") {
  for (const char *sample : {"matmul_bf16", "matmul_int8", "matmul_f32"}) {
    std::string file = sourcePath(llvm::formatv("samples/{0}.mlir", sample).str());
    std::string pipeline = "builtin.module(tile-widen-inputs,tile-pack-panels,tile-vnni-pack,"
                           "tile-register-tiles,tile-vectorize,tile-lower-packs)";
    CHECK((outputOf({"tilescope", "show", file, "-p", pipeline}) ==
           run({"tilescope-opt", file, "--pass-pipeline=" + pipeline}).out));
  }
}

TEST_CASE("steps: a parse error shows its line, column and caret") {
  Result result =
      run({"tilescope", "steps", "-"}, "func.func @f() {\n  // é\n  return %x : i32\n}\n");
  CHECK(result.status == 2);
  CHECK_HOLDS(
      result.err,
      "<stdin>:3:10: error: use of undeclared SSA value name\n  return %x : i32\n         ^");
}

TEST_CASE("steps: bad usage is refused by name") {
  auto [flag, value, message] = GENERATE(table<std::string, std::string, std::string>({
      {"-p", "no-such-pass", "no pass or preset called 'no-such-pass'"},
      {"-p", "cse{depth=2}", "no such option depth"},
      {"-p", "func.func(cse", "lacks its ')'"},
      {"--step", "99", "there is no step 99"},
      {"--step", "1.9999", "there is no step 1.9999"},
      {"--svl", "100", "not 100"},
      {"--split", "2", "there is no chunk 2"},
  }));
  Result result = run({"tilescope", "show", twoFunctions, flag, value});
  CHECK(result.status == 2);
  CHECK_HOLDS(result.err, message);
}

TEST_CASE("steps: the pipeline comes from the reproducer, the RUN line, the script or the ops") {
  std::string function = "func.func @f() {\n  return\n}\n";
  std::string script =
      "module attributes {transform.with_named_sequence} {\n"
      "transform.named_sequence @__transform_main(%m: !transform.any_op) { transform.yield }\n}\n";
  std::string reproducer =
      R"x({-# external_resources: {mlir_reproducer: {pipeline: "builtin.module(sccp)"}} #-})x";
  auto chosen = [](const std::string &source) {
    return tilescopeJson({"steps", "-"}, 0, source)["pipeline"].text();
  };
  CHECK(chosen("// RUN: mlir-opt %s -cse\n" + function + script + reproducer) ==
        "builtin.module(sccp)");
  CHECK(chosen("// RUN: mlir-opt %s -cse\n" + function + script) == "cse");
  CHECK(chosen("// RUN: their-opt %s -their-pass\n" + function + script) ==
        "transform-interpreter");
  CHECK(chosen(function) == "host");
}

TEST_CASE("steps: bytecode, a byte-order mark, CRLF and odd paths give the same IR") {
  Scratch scratch;
  std::string clean = "// RUN: mlir-opt %s \\\n// RUN:  -canonicalize\n// größe\n" +
                      readFile(twoFunctions),
              windows = "\xEF\xBB\xBF";
  for (char c : llvm::StringRef(clean).rtrim())
    windows += c == '\n' ? "\r\n" : std::string(1, c);
  std::string expected = outputOf({"mlir-opt", twoFunctions, "--canonicalize"});
  CHECK(run({"tilescope", "show", scratch.write("my größe (1).mlir", windows)}).out == expected);
  run({"mlir-opt", twoFunctions, "--emit-bytecode", "-o", scratch.path("a.mlirbc")});
  CHECK(run({"tilescope", "show", scratch.path("a.mlirbc"), "-p", "canonicalize"}).out == expected);
}

TEST_CASE("steps: lit tests open by RUN line and chunk, with true lines and expected errors") {
  std::string source = R"(// RUN: mlir-opt %s -split-input-file -verify-diagnostics -cse
// RUN: mlir-opt %s -split-input-file -sccp
func.func private @first()
// -----
func.func @second() {
  // expected-error @+1 {{undeclared SSA value}}
  return %x : i32
}
)";
  CHECK(tilescopeJson({"steps", "-"}, 0, source)["pipeline"].text() == "cse");
  CHECK(tilescopeJson({"steps", "-", "--run-line", "2"}, 0, source)["pipeline"].text() == "sccp");
  Json error =
      tilescopeJson({"steps", "-", "--split", "2"}, 0, source)["steps"].at(0)["diagnostics"].at(0);
  CHECK(error["line"].number() == 7);
  CHECK(error["expected"].isTrue());
  CHECK(run({"tilescope", "steps", "-", "--split", "2", "--run-line", "2"}, source).status == 2);
}

TEST_CASE("steps: a RUN line finds a script beside its file") {
  Scratch scratch;
  REQUIRE(!llvm::sys::fs::create_directory(scratch.path("my tests")));
  scratch.write("my tests/script.mlir", R"(module attributes {transform.with_named_sequence} {
transform.named_sequence @__transform_main(%m: !transform.any_op {transform.readonly}) { transform.yield }
})");
  std::string file =
      scratch.write("my tests/a.mlir",
                    "// RUN: mlir-opt %s -transform-preload-library="
                    "transform-library-paths=%p/script.mlir -transform-interpreter\nmodule {}");
  CHECK(tilescopeJson({"steps", file})["steps"].at(2)["name"].text() == "transform-interpreter");
}

TEST_CASE("steps: a file from another MLIR or project is refused with the cause") {
  auto refusal = [](const std::string &op) {
    return run({"tilescope", "steps", "-"}, "func.func @f() {\n" + op + "\n}").err;
  };
  CHECK_HOLDS(refusal("%0 = tensor.pack %a"), "from an older MLIR");
  if (engineVersion() == 22)
    CHECK_HOLDS(refusal("%0 = x86.amx.tile_zero : !x86.amx.tile<16x16xf32>"), "from a newer MLIR");
  CHECK_HOLDS(refusal("%0 = tt.dot %a"), "the dialect 'tt' is not part of MLIR 2");
  CHECK_HOLDS(refusal(std::string(5000, '{')), "nest deeper than the limit");
}

TEST_CASE("steps: a file cannot have a pass write a file unless the user agrees") {
  Scratch scratch;
  std::string target = scratch.path("written");
  std::string pass = "snapshot-op-locations{filename=" + target + "}";
  for (const std::string &source :
       {"// RUN: mlir-opt %s --pass-pipeline='builtin.module(" + pass + ")'\nmodule {}",
        "// RUN: mlir-opt %s --composite-fixed-point-pass='pipeline=" + pass + "'\nmodule {}",
        R"(func.func private @f()
module attributes {transform.with_named_sequence} {
transform.named_sequence @__transform_main(%m: !transform.any_op) {
  %f = transform.structured.match ops{["func.func"]} in %m : (!transform.any_op) -> !transform.any_op
  %g = transform.apply_registered_pass "snapshot-op-locations" with options = {"filename" = ")" +
            target + R"("} to %f : (!transform.any_op) -> !transform.any_op
  transform.yield
}})"}) {
    INFO(source);
    Result refused = run({"tilescope", "steps", "-"}, source);
    CHECK(refused.status == 1);
    CHECK_HOLDS(refused.out, "--trust");
    CHECK(!llvm::sys::fs::exists(target));
    CHECK(run({"tilescope", "steps", "-", "--trust"}, source).status == 0);
    CHECK(!llvm::sys::fs::remove(target, /*IgnoreNonExisting=*/false));
  }
}

TEST_CASE("steps: plugins load as in mlir-opt, and their patterns are seen") {
  std::string plugin = programPath("libexample-plugin.so");
  std::string source = R"(func.func @f(%n: i32, %x: f32) -> (i32, f32) {
  %a = "example.double"(%n) : (i32) -> i32
  %b = "example.double"(%x) : (f32) -> f32
  %c = arith.subi %a, %n : i32
  return %c, %b : i32, f32
})";
  auto command = [&](const char *name, const char *pass) {
    return std::vector<std::string>{
        name, "-", "-p", pass, "--load-dialect-plugin", plugin, "--load-pass-plugin", plugin};
  };
  Json stayed = tilescopeJson(command("why", "example-lower"), 0, source)["ops"].at(0);
  CHECK(stayed["line"].number() == 3);
  CHECK(stayed["attempts"].at(0)["reason"].text() == "only integers are doubled");
  CHECK(tilescopeJson(command("inside", "example-lower"), 0, source)["children"]
            .at(0)["name"]
            .text() == "DoubleToAdd");

  std::vector<std::string> hanging = command("steps", "cse,example-restless");
  hanging.insert(hanging.end(), {"--timeout", "3"});
  Json stuck = tilescopeJson(hanging, 1, source)["steps"].at(2);
  CHECK(stuck["status"].text() == "timeout");
  CHECK_HOLDS(stuck["fault"].text(), "SwapOperands keeps firing on arith.subi (line 4)");

  CHECK(run({"tilescope", "steps", "-", "--load-pass-plugin", "/no/such.so"}, "module {}").status ==
        2);
}

TEST_CASE("steps: every public file opens, or is refused with a cause") {
  SKIP_UNLESS(publicCorpus(), "TILESCOPE_PUBLIC_CORPUS is unset");
  for (const std::string &file : filesBelow(*publicCorpus())) {
    Result result = run({"tilescope", "steps", file, "-p", "canonicalize"});
    INFO(file << "\n" << result.err);
    llvm::StringRef error = result.err;
    bool refused =
        result.status == 2 && (error.contains("MLIR " + std::to_string(engineVersion())) ||
                               error.contains("an older MLIR"));
    CHECK((result.status == 0 || refused));
  }
}
