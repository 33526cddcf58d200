// Views, slices and casts of memory that stock passes get wrong come out right from the presets,
// and from the lowering for a run.
#include "test/cli/check/StockFaults.h"

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("stock faults: a store through a negative stride is not lost") {
  auto reversed = [](const char *view, const char *layout, const char *store) {
    return function("%x: f32, %y: f32, %n: index", "f32",
                    formatText(R"(%m = memref.alloca() : memref<7xf32>
  linalg.fill ins(%x : f32) outs(%m : memref<7xf32>)
  %c4 = arith.constant 4 : index
  %i = arith.remui %n, %c4 : index
  %odd = arith.andi %n, %c1 : index
  %back = arith.subi %c0, %odd : index
  %view = {0} : memref<7xf32> to memref<7xf32, strided<[{1}], offset: 6>>
  {2} : memref<7xf32, strided<[{1}], offset: 6>>
  %r = memref.load %m[%c4] : memref<7xf32>)",
                               view, layout, store));
  };
  const char *subview = "memref.subview %m[6] [7] [-1]", *store = "memref.store %y, %view[%i]";
  checkIsRightEverywhere(reversed(subview, "-1", store) +
                         reversed(subview, "-1", "affine.store %y, %view[symbol(%i) + 1]"));
  checkIsRightEverywhere(
      reversed("memref.reinterpret_cast %m to offset: [6], sizes: [7], strides: [%back]", "?",
               "%j = arith.shrui %i, %c1 : index\n%k = arith.addi %j, %c1 : index\n"
               "memref.store %y, %view[%k]"));
}

TEST_CASE("stock faults: a type_cast views scalars as they lie") {
  std::string source;
  for (const char *shape : {"5xi1", "2x3xf32"}) {
    std::string arguments = formatText("%m: memref<{0}>, %v: vector<{0}>", shape),
                cast = formatText("%t = vector.type_cast %m : memref<{0}> to memref<vector<{0}>>\n",
                                  shape),
                type = formatText(" : memref<vector<{0}>>", shape);
    source += function(arguments, formatText("vector<{0}>", shape),
                       cast + "%r = memref.load %t[]" + type);
    source += function(arguments, "", cast + "memref.store %v, %t[]" + type);
  }
  checkIsRightEverywhere(source);
}

TEST_CASE("stock faults: a slice may keep one size of 1 and drop a later one") {
  auto on = [](const char *kind, const char *result, const char *body) {
    return function(formatText("%a: {0}<?x?x?x?xf32>", kind), result,
                    formatText("%c3 = arith.constant 3 : index\n"
                               "%m = {0}.dim %a, %c1 : {0}<?x?x?x?xf32>\n"
                               "%n = {0}.dim %a, %c3 : {0}<?x?x?x?xf32>\n{1}",
                               kind, body));
  };
  std::string view = on("memref", "index", R"(
  %s = memref.subview %a[0, 0, 0, 0] [1, %m, 1, %n] [1, 1, 1, 1] : memref<?x?x?x?xf32> to memref<1x?x?xf32, strided<[?, ?, 1]>>
  %r = memref.dim %s, %c1 : memref<1x?x?xf32, strided<[?, ?, 1]>>)");
  for (const char *preset : {"none", "host"})
    CHECK_HOLDS(onSource("run", view, {"-p", preset, "--input", "2x3x4x5"}).out, "= 3\n");
  checkIsRightEverywhere(view + on("tensor", "tensor<?x?x?x?xf32>", R"(
  %s = tensor.extract_slice %a[0, 0, 0, 0] [1, %m, 1, %n] [1, 1, 1, 1] : tensor<?x?x?x?xf32> to tensor<1x?x?xf32>
  %t = arith.negf %s : tensor<1x?x?xf32>
  %r = tensor.insert_slice %t into %a[1, 0, 1, 0] [1, %m, 1, %n] [1, 1, 1, 1] : tensor<1x?x?xf32> into tensor<?x?x?x?xf32>)"));
}

TEST_CASE("stock faults: a type_cast that would be read with padding is refused") {
  auto copying = [](const char *shape) {
    return function(formatText("%a: memref<{0}>, %b: memref<{0}>", shape), "",
                    formatText("%p = vector.type_cast %a : memref<{0}> to memref<vector<{0}>>\n"
                               "%q = vector.type_cast %b : memref<{0}> to memref<vector<{0}>>\n"
                               "memref.copy %p, %q : memref<vector<{0}>> to memref<vector<{0}>>",
                               shape));
  };
  for (const char *preset : {"none", "host"}) {
    CHECK_HOLDS(onSource("run", copying("2x3xf32"), {"-p", preset}).err,
                "memref.copy uses a vector.type_cast to vector<2x3xf32>");
    CHECK(onSource("run", copying("3x4xf32"), {"-p", preset, "--compare"}).status == 0);
  }
}

TEST_CASE("stock faults: sizes that fold to 1 do not change which one is dropped") {
  std::string source = function("%a: memref<6x4x1x2xf32>", "index", R"(
  %c4 = arith.constant 4 : index
  %any = memref.cast %a : memref<6x4x1x2xf32> to memref<?x?x1x?xf32, strided<[?, ?, ?, ?]>>
  %v = memref.subview %any[0, 0, 0, 0] [%c1, %c4, 1, %c1] [1, 1, 1, 1] : memref<?x?x1x?xf32, strided<[?, ?, ?, ?]>> to memref<?x?x?xf32, strided<[?, ?, ?]>>
  %r = memref.dim %v, %c1 : memref<?x?x?xf32, strided<[?, ?, ?]>>)");
  for (const char *preset : {"none", "host", "sme"})
    CHECK_HOLDS(onSource("run", source, {"-p", preset}).out, "= 4\n");
  checkIsRightEverywhere(source);
}

TEST_CASE("stock faults: equal strides do not change which size of 1 is dropped") {
  checkIsRightEverywhere(function("%a: tensor<3x2x1x1xf32>", "tensor<3x1x?xf32>", R"(
  %s = tensor.extract_slice %a[0, 1, 0, 0] [3, 1, %c1, 1] [1, 1, 1, 1] : tensor<3x2x1x1xf32> to tensor<3x1x?xf32>
  %r = arith.negf %s : tensor<3x1x?xf32>)") +
                         function("%a: memref<3x2x1x1xf32>, %x: f32", "", R"(
  %s = memref.subview %a[0, 1, 0, 0] [3, 1, %c1, 1] [1, 1, 1, 1] : memref<3x2x1x1xf32> to memref<3x1x?xf32, strided<[2, 1, 1], offset: 1>>
  linalg.fill ins(%x : f32) outs(%s : memref<3x1x?xf32, strided<[2, 1, 1], offset: 1>>))"));
}

TEST_CASE("stock faults: a slice with steps may drop some of its sizes of 1") {
  std::string extract =
      function("%a: tensor<4x6x6xf32>", "tensor<4x1xf32>",
               "%r = tensor.extract_slice %a[3, 1, 2] [4, 1, 1] [-1, 2, 2] : tensor<4x6x6xf32> to "
               "tensor<4x1xf32>");
  CHECK_HOLDS(onSource("run", extract, {"--input", "iota"}).out, "[[116],\n [80],\n [44],\n [8]]");
  checkIsRightEverywhere(
      extract +
      function("%a: tensor<4x6x6xf32>, %b: tensor<2x1xf32>", "tensor<4x6x6xf32>",
               "%r = tensor.insert_slice %b into %a[1, 1, 2] [2, 1, 1] [2, 2, 3] : tensor<2x1xf32> "
               "into tensor<4x6x6xf32>") +
      function("%a: memref<3x5xf32>", "f32",
               "%v = memref.subview %a[1, 2] [1, 1] [2, 1] : memref<3x5xf32> to memref<1xf32, "
               "strided<[10], offset: 7>>\n"
               "%r = memref.load %v[%c0] : memref<1xf32, strided<[10], offset: 7>>"));
}

TEST_CASE("stock faults: an empty tensor may be joined or padded") {
  checkIsRightEverywhere(
      function("%a: tensor<2x3xf32>, %b: tensor<0x3xf32>", "tensor<4x3xf32>",
               "%r = tensor.concat dim(0) %a, %a, %b : (tensor<2x3xf32>, tensor<2x3xf32>, "
               "tensor<0x3xf32>) -> tensor<4x3xf32>") +
      function("%b: tensor<0x?xf32>, %x: f32", "tensor<2x?xf32>",
               "%r = tensor.pad %b low[2, 1] high[0, 0] { ^bb0(%i: index, %j: index): tensor.yield "
               "%x : f32 } : tensor<0x?xf32> to tensor<2x?xf32>"));
}
