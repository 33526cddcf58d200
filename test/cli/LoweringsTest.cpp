#include "core/base/Error.h"
#include "core/base/Installation.h"
#include "test/support/Cli.h"

using namespace tilescope;
using namespace tilescope::test;

/// The passes that lower the op on line 2.
static Json loweringsOf(const std::string &source) {
  return tilescopeJson({"lowerings", "-", "-p", "cse", "--step", "0", "--line", "2"}, 0,
                       source)["passes"];
}

TEST_CASE("lowerings: finds a dialect's pass whatever its name, nesting and options") {
  auto [pass, source] = GENERATE(table<std::string, std::string>({
      {"func.func(tosa-to-linalg)", R"(func.func @f(%x: tensor<3xf32>) -> tensor<3xf32> {
        %r = tosa.abs %x : (tensor<3xf32>) -> tensor<3xf32>
        return %r : tensor<3xf32> })"},
      {"tosa-to-arith{include-apply-rescale}", R"(func.func @f(%x: i32, %s: i8) -> i32 {
        %r = tosa.apply_scale %x, %x, %s {rounding_mode = SINGLE_ROUND} : (i32, i32, i8) -> i32
        return %r : i32 })"},
      {"sparse-tensor-codegen",
       R"(func.func @f(%x: tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>) -> index {
        %n = sparse_tensor.number_of_entries %x : tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>
        return %n : index })"},
  }));
  Json passes = loweringsOf(source);
  CHECK_HOLDS(passes.dump(), "\"" + pass + "\"");
  for (const Json &found : passes.items())
    if (found["pass"].text() == pass)
      CHECK(run({"mlir-opt", "--pass-pipeline=builtin.module(" + pass + ")"}, source).status == 0);
}

TEST_CASE("lowerings: a pass that fails on another op is listed as such") {
  std::string file = sourcePath("test/cases/inside/pool-not-legalized.mlir");
  CHECK_HOLDS(tilescopeJson({"lowerings", file, "--line", "4"}).dump(),
              "func.func(tosa-to-linalg-named)");
  std::vector<Json> passes = tilescopeJson({"lowerings", file, "--line", "5"})["passes"].items();
  auto stock = llvm::find_if(
      passes, [](const Json &each) { return each["pass"].text() == "func.func(tosa-to-linalg)"; });
  REQUIRE(stock != passes.end());
  CHECK((*stock)["alone"].isTrue());
  CHECK_HOLDS((*stock)["becomes"].dump(), "math.absf");
}

TEST_CASE("lowerings: a plugin's pass is found, and none for an op that nothing takes") {
  std::string plugin = programPath("libexample-plugin.so");
  auto passesFor = [&](llvm::StringRef type) {
    std::string source = formatText("func.func @f(%x: {0}) -> {0} {{\n"
                                    "%y = \"example.double\"(%x) : ({0}) -> {0}\nreturn %y : {0} }",
                                    type);
    return tilescopeJson({"lowerings", "-", "-p", "cse", "--line", "2", "--load-pass-plugin",
                          plugin, "--load-dialect-plugin", plugin},
                         0, source)["passes"];
  };
  CHECK(passesFor("i32").at(0)["pass"].text() == "example-lower");
  CHECK(passesFor("f32").dump() == "[]");
}
