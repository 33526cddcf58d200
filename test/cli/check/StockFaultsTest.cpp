// What stock passes get wrong comes out right from the presets, and from the lowering for a run.
// The reference interpreter is the judge.
#include "test/cli/check/StockFaults.h"

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("stock faults: clamps, expm1 and log1p are right") {
  for (const char *type : {"f32", "vector<5xf64>", "vector<3xf16>", "tensor<7xf32>"}) {
    std::string one = formatText("%x: {0}", type);
    checkIsRightEverywhere(
        function(one, type, formatText("%r = math.expm1 %x : {0}", type)) +
        function(one, type, formatText("%r = math.log1p %x : {0}", type)) +
        function(formatText("%x: {0}, %y: {0}", type), type,
                 formatText("%high = math.absf %y : {0}\n%low = arith.negf %high : {0}\n"
                            "%r = math.clampf %x to [%low, %high] : {0}",
                            type)));
  }
}

TEST_CASE("stock faults: extreme integers and signed zeros come through the presets") {
  checkIsRightEverywhere(
      function("%a: index, %b: index", "index", "%r = index.ceildivs %a, %b") +
      function("%a: index, %b: index", "index", "%r = index.floordivs %a, %b") +
      function("%a: index, %b: index", "index",
               "%r = scf.index_switch %a -> index case 0 { scf.yield %c1 : index } "
               "case -1 { scf.yield %c0 : index } default { scf.yield %b : index }") +
      function("%x: vector<3xf64>, %n: vector<3xi8>", "vector<3xf64>",
               "%r = math.fpowi %x, %n : vector<3xf64>, vector<3xi8>"));
  checkIsRightEverywhere(function("%x: vector<4xbf16>, %y: vector<4xbf16>", "vector<4xbf16>",
                                  "%r = arith.maximumf %x, %y : vector<4xbf16>"));
}

TEST_CASE("stock faults: an fma of halves does not overflow in its product") {
  const char *source = R"(
memref.global @x : memref<2xf16> = dense<[300.0, -257.0]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.get_global @x : memref<2xf16>
  %x = vector.load %m[%c0] : memref<2xf16>, vector<2xf16>
  %back = arith.constant dense<-65504.0> : vector<2xf16>
  %h = vector.fma %x, %x, %back : vector<2xf16>
  %r = arith.extf %h : vector<2xf16> to vector<2xf32>
  vector.print %r : vector<2xf32>
  return
})";
  for (const char *preset : {"none", "host"})
    CHECK_HOLDS(onSource("run", source, {"-p", preset}).out, "( 24496, 545 )");
  std::string wideRange = function("%x: vector<5xbf16>, %y: vector<5xbf16>, %z: vector<5xbf16>",
                                   "vector<5xbf16>", "%r = vector.fma %x, %y, %z : vector<5xbf16>");
  checkIsRightEverywhere(wideRange);
}

TEST_CASE("stock faults: an overflow that only an unfused product has is no finding") {
  const char *source =
      R"(func.func @f(%a: tensor<10x10xf64>, %c: tensor<10x10xf64>) -> tensor<10x10xf64> {
  %r = linalg.matmul ins(%a, %a : tensor<10x10xf64>, tensor<10x10xf64>) outs(%c : tensor<10x10xf64>) -> tensor<10x10xf64>
  return %r : tensor<10x10xf64>
})";
  CHECK(onSource("check", source, {"-p", "host"}).status == 0);
}

TEST_CASE("stock faults: truncf rounds in each mode") {
  struct Case {
    const char *mode, *expected;
  };
  // A half has 2048, 2050 and 2052, ends at 65504, and starts at 2^-24.
  for (auto [mode, expected] :
       {Case{"to_nearest_even", "( 2048, -2048, 2052, 2050, inf, -inf, 0, 2048 )"},
        Case{"to_nearest_away", "( 2050, -2050, 2052, 2050, inf, -inf, 0, 2048 )"},
        Case{"upward", "( 2050, -2048, 2052, 2050, inf, -65504, 5.96046e-08, 2048 )"},
        Case{"downward", "( 2048, -2050, 2050, 2048, 65504, -inf, 0, 2048 )"},
        Case{"toward_zero", "( 2048, -2048, 2050, 2048, 65504, -65504, 0, 2048 )"}})
    for (const char *preset : {"none", "host"}) {
      std::string source = formatText(R"(
memref.global @x : memref<8xf32> = dense<[2049.0, -2049.0, 2051.0, 2049.5, 1.0e5, -1.0e5, 1.0e-20, 2048.0]>
func.func @main() {{
  %c0 = arith.constant 0 : index
  %m = memref.get_global @x : memref<8xf32>
  %x = vector.load %m[%c0] : memref<8xf32>, vector<8xf32>
  %h = arith.truncf %x {0} : vector<8xf32> to vector<8xf16>
  %r = arith.extf %h : vector<8xf16> to vector<8xf32>
  vector.print %r : vector<8xf32>
  return
})",
                                      mode);
      INFO(mode << " " << preset);
      CHECK_HOLDS(onSource("run", source, {"-p", preset}).out, expected);
    }
}

TEST_CASE("stock faults: truncf rounds as LLVM's APFloat does, to each narrow type") {
  for (const char *types : {"f32 to f8E5M2", "f32 to f8E4M3FN", "f16 to f8E4M3FNUZ", "f32 to bf16",
                            "f64 to f32", "f64 to f16"}) {
    auto [wide, narrow] = llvm::StringRef(types).split(" to ");
    std::string source;
    for (const char *mode : {"to_nearest_away", "upward", "downward", "toward_zero"})
      source += function(formatText("%x: {0}", wide), wide,
                         formatText("%n = arith.truncf %x {0} : {1}\n"
                                    "%r = arith.extf %n : {2} to {3}",
                                    mode, types, narrow, wide));
    Result result = onSource("check", source, {"-p", "host", "--json"});
    INFO(types << result.err);
    CHECK(jsonAt(result, "reference") == "interpreter");
    CHECK(verdictsOf(result) == std::set<std::string>{"same"});
  }
}

TEST_CASE("stock faults: a lane that is masked off takes no part in a reduction") {
  std::string source;
  auto add = [&](const char *kind, const char *element, const char *columns) {
    source += function(
        formatText("%v: vector<3x{0}x{1}>, %a: vector<3x{1}>, %m: vector<3x{0}xi1>", columns,
                   element),
        formatText("vector<3x{0}>", element),
        formatText("%r = vector.mask %m {{ vector.multi_reduction <{0}>, %v, %a [1] : "
                   "vector<3x{1}x{2}> to vector<3x{2}> } : vector<3x{1}xi1> -> vector<3x{2}>",
                   kind, columns, element));
  };
  for (const char *kind : {"add", "mul", "and", "xor", "minsi", "maxui"})
    add(kind, "i32", "1");
  for (const char *kind : {"maximumf", "minimumf"}) {
    add(kind, "f32", "5");
    source += function("%v: vector<5xf32>, %m: vector<5xi1>", "f32",
                       formatText("%r = vector.mask %m {{ vector.reduction <{0}>, %v : "
                                  "vector<5xf32> into f32 } : vector<5xi1> -> f32",
                                  kind));
  }
  checkIsRightEverywhere(source);
}

TEST_CASE("stock faults: masked transfers that transpose, or that cover a tensor") {
  std::string source;
  for (const char *map : {"j, i", "k, i", "k, j"}) {
    std::string rest =
        formatText("%mask {{permutation_map = affine_map<(i, j, k) -> ({0})>} : ", map);
    source += function("%m: memref<4x3x5xi32>, %mask: vector<3x2xi1>, %p: i32", "vector<2x3xi32>",
                       "%r = vector.transfer_read %m[%c1, %c1, %c0], %p, " + rest +
                           "memref<4x3x5xi32>, vector<2x3xi32>");
    source += function("%m: memref<4x3x5xi32>, %mask: vector<3x2xi1>, %v: vector<2x3xi32>", "",
                       "vector.transfer_write %v, %m[%c1, %c1, %c0], " + rest +
                           "vector<2x3xi32>, memref<4x3x5xi32>");
  }
  for (const char *map : {"i, j", "j, i"})
    source += function(
        "%v: vector<3x3xi32>, %mask: vector<3x3xi1>", "tensor<3x2xi32>",
        formatText("%old = arith.constant dense<[[7, 8], [9, 4], [5, 6]]> : tensor<3x2xi32>\n"
                   "%r = vector.transfer_write %v, %old[%c0, %c0], %mask {{permutation_map = "
                   "affine_map<(i, j) -> ({0})>} : vector<3x3xi32>, tensor<3x2xi32>",
                   map));
  checkIsRightEverywhere(source);
}

TEST_CASE("stock faults: a write that only its mask keeps in bounds stays in them") {
  checkIsRightEverywhere(function(
      "%v: vector<8xi32>, %t: tensor<3xi32>", "tensor<3xi32>",
      "%m = vector.constant_mask [2] : vector<8xi1>\n%r = vector.transfer_write %v, %t[%c0], %m "
      "{in_bounds = [true]} : vector<8xi32>, tensor<3xi32>"));
}

TEST_CASE("stock faults: scalable vectors keep the lanes that are off, and a byte for a boolean") {
  std::string write = "%v = vector.broadcast %x : f32 to vector<[4]x[4]xf32>\n"
                      "%m = vector.create_mask %c1, %c1 : vector<[4]x[4]xi1>\n"
                      "%r = vector.transfer_write %v, %t[%c0, %c0], %m {in_bounds = [true, true]} "
                      ": vector<[4]x[4]xf32>, tensor<3x2xf32>";
  std::string constant =
      "%t = arith.constant dense<[[7., 8.], [9., 4.], [5., 6.]]> : tensor<3x2xf32>\n";
  std::string source =
      function("%t: tensor<3x2xf32>, %x: f32", "tensor<3x2xf32>", write) +
      function("%x: f32", "tensor<3x2xf32>", constant + write) +
      function("%a: memref<19xi1>, %b: memref<21xi1>, %p: i1", "",
               "%v = vector.transfer_read %a[%c1], %p : memref<19xi1>, vector<[4]xi1>\n"
               "vector.transfer_write %v, %b[%c0] : vector<[4]xi1>, memref<21xi1>");
  Result result = onSource("check", source, {"-p", "sme"});
  INFO(result.out << result.err);
  CHECK(result.status == 0);
}

TEST_CASE("stock faults: TOSA's extremes reach infinity, and the program's own start stays") {
  std::string source;
  for (const char *op : {"reduce_max", "reduce_min"})
    source += function("%a: tensor<3x2xf32>", "tensor<3x1xf32>",
                       formatText("%r = tosa.{0} %a {{axis = 1 : i32} : (tensor<3x2xf32>) -> "
                                  "tensor<3x1xf32>",
                                  op));
  for (const char *mode : {"PROPAGATE", "IGNORE"}) {
    source +=
        function("%a: tensor<1x3x5x2xf16>", "tensor<1x3x5x2xf16>",
                 formatText("%r = tosa.max_pool2d %a {{nan_mode = {0}, kernel = array<i64: 2, "
                            "2>, stride = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 1>} : "
                            "(tensor<1x3x5x2xf16>) -> tensor<1x3x5x2xf16>",
                            mode));
    source += function("%a: tensor<301x2xf32>", "tensor<301xi32>",
                       formatText("%r = tosa.argmax %a {{nan_mode = {0}, axis = 1 : i32} : "
                                  "(tensor<301x2xf32>) -> tensor<301xi32>",
                                  mode));
  }
  source +=
      function("%a: tensor<3xf32>", "tensor<3xf32>",
               "%least = arith.constant -3.40282347E+38 : f32\n"
               "%r = linalg.fill ins(%least : f32) outs(%a : tensor<3xf32>) -> tensor<3xf32>");
  checkIsRightEverywhere(source);
  CHECK(verdictsOf(onSource("check", source, {"-p", "host", "--json"})) ==
        std::set<std::string>{"same"});
}

TEST_CASE("stock faults: a float that is no boolean leaves the other lanes alone") {
  for (const char *op : {"fptoui", "fptosi"})
    checkIsRightEverywhere(function("%v: vector<3xf32>", "vector<3xi1>",
                                    formatText("%b = arith.{0} %v : vector<3xf32> to vector<3xi1>\n"
                                               "%m = memref.alloca() : memref<vector<3xi1>>\n"
                                               "memref.store %b, %m[] : memref<vector<3xi1>>\n"
                                               "%r = memref.load %m[] : memref<vector<3xi1>>",
                                               op)));
}

TEST_CASE("stock faults: vectors of booleans move to and from a memref lane by lane") {
  std::string source, arguments = "%m: memref<6x7xi1>, %p: i1, %v: vector<5xi1>, %k: vector<5xi1>, "
                                  "%w: vector<2x9xi1>";
  for (const char *read :
       {"vector.load %m[%c1, %c1] : memref<6x7xi1>, vector<5xi1>",
        "vector.maskedload %m[%c1, %c1], %k, %v : memref<6x7xi1>, vector<5xi1>, vector<5xi1> into "
        "vector<5xi1>",
        "vector.transfer_read %m[%c1, %c1], %p, %k : memref<6x7xi1>, vector<5xi1>",
        "vector.transfer_read %m[%c1, %c1], %p {permutation_map = affine_map<(i, j) -> (i)>} : "
        "memref<6x7xi1>, vector<5xi1>"})
    source += function(arguments, "vector<5xi1>", formatText("%r = {0}", read));
  source += function(arguments, "vector<2x9xi1>",
                     "%r = vector.transfer_read %m[%c1, %c1], %p : memref<6x7xi1>, vector<2x9xi1>");
  for (const char *write :
       {"vector.store %v, %m[%c1, %c1] : memref<6x7xi1>, vector<5xi1>",
        "vector.maskedstore %m[%c1, %c1], %k, %v : memref<6x7xi1>, vector<5xi1>, vector<5xi1>",
        "vector.transfer_write %w, %m[%c1, %c1] : vector<2x9xi1>, memref<6x7xi1>"})
    source += function(arguments, "", write);
  checkIsRightEverywhere(source);
}

TEST_CASE("stock faults: masked transfers of rank 3, in each order") {
  std::string source;
  std::array<int, 3> order{0, 1, 2};
  while (std::ranges::next_permutation(order).found) {
    std::string vector =
        formatText("vector<{0}x{1}x{2}xi32>", order[0] + 2, order[1] + 2, order[2] + 2);
    std::string arguments =
        "%m: memref<3x3x5xi32>, %mask: vector<2x3x4xi1>, %p: i32, %v: " + vector;
    std::string rest = formatText(
        "%mask {{permutation_map = affine_map<(d0, d1, d2) -> (d{0}, d{1}, d{2})>} : ", order[0],
        order[1], order[2]);
    source += function(arguments, vector,
                       formatText("%r = vector.transfer_read %m[%c1, %c1, %c0], %p, {0} "
                                  "memref<3x3x5xi32>, {1}",
                                  rest, vector));
    source += function(arguments, "",
                       formatText("vector.transfer_write %v, %m[%c1, %c1, %c0], {0}{1}, "
                                  "memref<3x3x5xi32>",
                                  rest, vector));
  }
  checkIsRightEverywhere(source);
}

TEST_CASE("stock faults: vector.mask with a passthru, over indices, and on a tensor used again") {
  auto read = [](const char *map, const char *mask) {
    return function(
        formatText("%m: memref<4x5xf32>, %v: vector<2x3xf32>, %k: {0}, %p: f32", mask),
        "vector<2x3xf32>",
        formatText("%r = vector.mask %k, %v {{ vector.transfer_read %m[%c1, %c1], %p "
                   "{{permutation_map = affine_map<(i, j) -> ({0})>} : memref<4x5xf32>, "
                   "vector<2x3xf32> } : {1} -> vector<2x3xf32>",
                   map, mask));
  };
  std::string source = read("i, j", "vector<2x3xi1>") + read("j, i", "vector<3x2xi1>");
  // Lane [i, j] is off where the mask's [j, i] is, and the mask is an identity.
  CHECK_HOLDS(onSource("run", read("j, i", "vector<3x2xi1>"),
                       {"--input", "iota", "--input", "-1", "--input", "identity", "--compare"})
                  .out,
              "[[6, -1, -1],\n [-1, 12, -1]]");
  for (const char *kind : {"maxsi", "minui"})
    source += function("%v: vector<5xindex>, %k: vector<5xi1>", "index",
                       formatText("%r = vector.mask %k {{ vector.reduction <{0}>, %v : "
                                  "vector<5xindex> into index } : vector<5xi1> -> index",
                                  kind));
  source += function("%t: tensor<5xf32>, %v: vector<5xf32>, %k: vector<5xi1>", "tensor<5xf32>",
                     "%w = vector.mask %k { vector.transfer_write %v, %t[%c0] : vector<5xf32>, "
                     "tensor<5xf32> } : vector<5xi1> -> tensor<5xf32>\n"
                     "%r = arith.addf %w, %t : tensor<5xf32>");
  checkIsRightEverywhere(source);
}

TEST_CASE("stock faults: an f64 is rounded to bf16 once") {
  // 1 + 2^-8 lies halfway between 1 and 1.0078125, and an f32 cannot tell this number from it.
  for (const char *preset : {"none", "host"})
    for (const char *mode : {"", "to_nearest_even"})
      CHECK_HOLDS(onSource("run",
                           function("%x: f64", "bf16",
                                    formatText("%r = arith.truncf %x {0} : f64 to bf16", mode)),
                           {"-p", preset, "--input", "1.003906251"})
                      .out,
                  "= 1.0078");
}

TEST_CASE("stock faults: a bilinear resize has no negative weight at the border") {
  std::string source = function("", "tensor<1x1x4x1xf32>", R"(
  %a = arith.constant dense<[[[[0x7F800000], [3.0]]]]> : tensor<1x1x2x1xf32>
  %scale = tosa.const_shape {values = dense<[1, 1, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %a, %scale, %offset, %border {mode = BILINEAR} : (tensor<1x1x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x4x1xf32>)");
  for (const char *preset : {"none", "host"})
    CHECK_HOLDS(onSource("run", source, {"-p", preset}).out,
                "[[[[inf],\n   [inf],\n   [inf],\n   [3]]]]");
}

TEST_CASE("stock faults: an affine loop may carry a tensor") {
  checkIsRightEverywhere(function("%a: tensor<2x3xi32>", "tensor<2x3xi32>", R"(
  %r = affine.for %i = 0 to 3 iter_args(%x = %a) -> tensor<2x3xi32> {
    %y = arith.muli %x, %a : tensor<2x3xi32>
    affine.yield %y : tensor<2x3xi32>
  })"));
}
