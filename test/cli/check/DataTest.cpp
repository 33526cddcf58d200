// Faults that only a few inputs show, which the data of `check` must reach.
#include "test/cli/check/Checking.h"

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("data: a guard gets the value that it is there for") {
  const std::string division = R"(func.func @f(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %none = arith.cmpi eq, %b, %zero : i32
  %safe = arith.select %none, %one, %b : i32
  %r = arith.divsi %a, %safe : i32
  return %r : i32
})";
  CHECK(verdictOfChange(division, "%a, %safe", "%a, %b") == "wrong");
  CHECK(verdictOfChange(division, "%b, %zero", "%zero, %b") == "same");

  const std::string lookup = R"(func.func @f(%m: memref<9xf32>, %i: index, %other: f32) -> f32 {
  %size = arith.constant 9 : index
  %inside = arith.cmpi ult, %i, %size : index
  %r = scf.if %inside -> f32 {
    %v = memref.load %m[%i] : memref<9xf32>
    scf.yield %v : f32
  } else {
    scf.yield %other : f32
  }
  return %r : f32
})";
  CHECK(verdictOfChange(lookup, "cmpi ult", "cmpi ule") == "wrong");
  CHECK(verdictOfChange(lookup, "cmpi ult", "cmpi slt") == "wrong");
}

TEST_CASE("data: a loop's bound may be negative") {
  const std::string count = R"(func.func @f(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %trips = scf.for %i = %zero to %n step %one iter_args(%s = %zero) -> i32 : i32 {
    %t = arith.addi %s, %one : i32
    scf.yield %t : i32
  }
  return %trips : i32
})";
  CHECK(verdictOfChange(count, "return %trips", "return %n") == "wrong");
}

TEST_CASE("data: dynamic sizes have each small remainder, and some are long") {
  const std::string doubling = R"(func.func @f(%m: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  affine.for %i = 0 to affine_map<()[n] -> (n)>()[%n] {
    %v = memref.load %m[%i] : memref<?xf32>
    %w = arith.addf %v, %v : f32
    memref.store %w, %m[%i] : memref<?xf32>
  }
  return
})";
  for (int remainder = 0; remainder < 16; remainder += 2) {
    std::string lastIsLost = formatText("(n - ((n + {0}) mod 16) floordiv 15)", 15 - remainder);
    CHECK(verdictOfChange(doubling, "(n)>", lastIsLost + ">") == "wrong");
  }
  CHECK(verdictOfChange(doubling, "(n)>", "(n mod 1024)>") == "wrong");
}

TEST_CASE("data: the last term shows in a reduction that saturates") {
  using Row = std::pair<const char *, int>;
  for (auto [op, neutral] : {Row{"ori", 0}, {"muli", 1}, {"andi", -1}}) {
    std::string reduction = formatText(R"(func.func @f(%m: memref<300xi32>) -> i32 {{
  %start = arith.constant {1} : i32
  %r = affine.for %i = 0 to 300 iter_args(%s = %start) -> i32 {{
    %v = affine.load %m[%i] : memref<300xi32>
    %t = arith.{0} %s, %v : i32
    affine.yield %t : i32
  }
  return %r : i32
})",
                                       op, neutral);
    INFO(op);
    CHECK(verdictOfChange(reduction, "to 300", "to 299") == "wrong");
  }
}

TEST_CASE("data: each case of a switch is taken, and one of a byte is ordinary") {
  const std::string choice = R"(func.func @f(%a: i32, %b: i32) -> i32 {
  cf.switch %a : i32, [default: ^end(%a : i32), 93: ^end(%b : i32), 700: ^end(%b : i32),
                       900: ^end(%b : i32)]
^end(%r: i32):
  return %r : i32
})";
  CHECK(verdictOfChange(choice, "93: ^end(%b", "93: ^end(%a") == "wrong");
  CHECK(verdictOfChange(choice, "900: ^end(%b", "900: ^end(%a") == "edge");
}

TEST_CASE("data: a sum that rounds on purpose has no margin to hide in") {
  const std::string rounding = R"(func.func @f(%x: f32) -> f32 {
  %large = arith.constant 12582912.0 : f32
  %sum = arith.addf %x, %large : f32
  %r = arith.subf %sum, %large : f32
  return %r : f32
})";
  CHECK(verdictOfChange(rounding, "arith.subf %sum, %large", "math.floor %x") == "wrong");
  CHECK(verdictOfChange(rounding, "return %r", "return %x") == "wrong");
}

TEST_CASE("data: an overflow that depends on the order of a reduction is the same") {
  const std::string sum = R"(func.func @f(%m: memref<37xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = affine.for %i = 0 to 37 iter_args(%s = %zero) -> f32 {
    %v = affine.load %m[%i] : memref<37xf32>
    %t = arith.addf %s, %v fastmath<reassoc> : f32
    affine.yield %t : f32
  }
  return %r : f32
})";
  CHECK(verdictOfChange(sum, "%m[%i]", "%m[36 - %i]") == "same");

  const std::string product = R"(func.func @f(%m: memref<41x5xf32>, %p: memref<41xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                  iterator_types = ["parallel", "reduction"]}
      ins(%m : memref<41x5xf32>) outs(%p : memref<41xf32>) {
  ^bb0(%unused: f32, %so_far: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = affine.apply affine_map<(j) -> (j)>(%j)
    %v = memref.load %m[%i, %k] : memref<41x5xf32>
    %t = arith.mulf %v, %so_far : f32
    linalg.yield %t : f32
  }
  return
})";
  CHECK(verdictOfChange(product, "(j) -> (j)", "(j) -> (4 - j)") == "same");
  CHECK(verdictOfChange(product, "(j) -> (j)", "(j) -> (j mod 4)") == "wrong");
}

TEST_CASE("data: rounding is tried on the float just below a tie") {
  const std::string rounding = R"(func.func @f(%x: f32) -> f32 {
  %size = math.absf %x : f32
  %half = arith.constant 0.5 : f32
  %most = arith.constant 4.0 : f32
  %small = arith.minimumf %size, %most : f32
  %raised = arith.addf %small, %half : f32
  %r = math.round %small : f32
  return %r : f32
})";
  CHECK(verdictOfChange(rounding, "math.round %small", "math.floor %raised") == "wrong");
}

TEST_CASE("data: a private global counts where another function reads it") {
  const std::string shared = R"(memref.global "private" @g : memref<i32> = dense<0>
func.func @set(%x: i32) -> i32 {
  %g = memref.get_global @g : memref<i32>
  memref.store %x, %g[] : memref<i32>
  return %x : i32
}
func.func @get() -> i32 {
  %g = memref.get_global @g : memref<i32>
  %v = memref.load %g[] : memref<i32>
  return %v : i32
})";
  CHECK(verdictOfChange(shared, "memref.store %x, %g[] : memref<i32>", "") == "wrong");
  CHECK(onSource("check", shared, {"-p", "host"}).status == 0);
}

TEST_CASE("data: a compiled step is not blamed for the roundings of an earlier one") {
  Result result = onSource("check", R"(func.func @f(%x: f32) -> f32 {
  %r = math.exp2 %x : f32
  return %r : f32
})",
                           {"-p", "math-expand-ops,convert-to-llvm", "--input=-6.5", "--json"});
  CHECK(jsonAt(result, "steps/1/verdict") == "same");
  CHECK(jsonAt(result, "steps/2/verdict") == "same");
}
