#include "core/base/Installation.h"
#include "test/support/Cli.h"

using namespace tilescope;
using namespace tilescope::test;

constexpr const char *lessZero = R"(func.func @f(%a: i32) -> i32 { %zero = arith.constant 0 : i32
  %d = arith.subi %a, %zero : i32
  return %d : i32
})";

TEST_CASE("inside: the folds of every driver are children, each with its own IR") {
  auto [pass, op, source] = GENERATE(table<std::string, std::string, std::string>({
      {"affine-simplify-structures", "affine.apply",
       R"(func.func @f(%m: memref<4xf32>, %x: f32) { affine.for %i = 0 to 4 {
          %j = affine.apply affine_map<(d0) -> (d0)>(%i)
          affine.store %x, %m[%j] : memref<4xf32> }
          return })"},
      {"convert-arith-to-llvm", "arith.subi", lessZero},
      {"fold-with-folder", "arith.subi", lessZero},
  }));
  INFO(pass);
  Scratch scratch;
  std::string file = scratch.write("a.mlir", source), plugin = programPath("libfaulty-plugin.so");
  std::vector<Json> children =
      tilescopeJson({"inside", file, "-p", pass, "--load-pass-plugin", plugin})["children"].items();
  auto fold =
      llvm::find_if(children, [](const Json &child) { return child["kind"].text() == "fold"; });
  REQUIRE(fold != children.end());
  CHECK((*fold)["op"].text() == op);
  CHECK((*fold)["line"].number() == 2);
  CHECK(!(*fold)["undone"].isTrue());
  std::string after = run({"tilescope", "show", file, "-p", pass, "--load-pass-plugin", plugin,
                           "--step", (*fold)["step"].text()})
                          .out;
  CHECK_HOLDS(after, "func.func");
  CHECK(!llvm::StringRef(after).contains(op));
}

TEST_CASE("inside: a fold that conversion takes back is marked, and leaves no trace") {
  // The constant that the sum folds to is not legal for this pass.
  std::string source = R"(func.func @f(%x: f32) -> (i32, f32) {
  %two = arith.constant 2 : i32
  %sum = arith.addi %two, %two : i32
  %root = math.sqrt %x : f32
  return %sum, %root : i32, f32
})";
  Json children =
      tilescopeJson({"inside", "-", "-p", "convert-math-to-llvm"}, 0, source)["children"];
  REQUIRE(children.size() == 2);
  CHECK(children.at(0)["kind"].text() == "fold");
  CHECK(children.at(0)["undone"].isTrue());
  CHECK(!children.at(1)["undone"].isTrue());
  auto show = [&](const char *step) {
    return run({"tilescope", "show", "-", "-p", "convert-math-to-llvm", "--step", step}, source)
        .out;
  };
  CHECK_HOLDS(show("1.2"), "arith.addi");
  CHECK(show("1.2") == show("1"));
}
