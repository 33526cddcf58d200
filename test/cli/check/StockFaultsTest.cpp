// What stock passes get wrong comes out right from the presets, and from the lowering for a run.
// The reference interpreter is the judge.
#include "test/cli/check/Checking.h"

using namespace tilescope;
using namespace tilescope::test;

static void checkIsRightEverywhere(const std::string &source) {
  INFO(source);
  for (const char *preset : {"host", "sme"}) {
    Result result = onSource("check", source, {"-p", preset});
    INFO(preset << "\n" << result.out << result.err);
    CHECK(result.status == 0);
    CHECK_FALSE(llvm::StringRef(result.err).contains("left unlowered"));
  }
  std::string other = "func.func private @other() -> i32 { %k = arith.constant 41 : i32 "
                      "return %k : i32 }\n";
  Result plain = checkChange(other + source, "41", "42", {"--backend", "native"});
  INFO(jsonAt(plain, "steps/1/reason"));
  CHECK(jsonAt(plain, "reference") == "interpreter");
  CHECK(jsonAt(plain, "steps/1/verdict") == "same");
}

/// A function of its own name, whose `body` makes `%r`, if it has a result.
static std::string function(llvm::StringRef arguments, llvm::StringRef result,
                            llvm::StringRef body) {
  static int count = 0;
  return formatText("func.func @f{0}({1}) -> ({2}) {{\n  %c0 = arith.constant 0 : index\n"
                    "  %c1 = arith.constant 1 : index\n  {3}\n  return {4}\n}\n",
                    count++, arguments, result, body, result.empty() ? "" : "%r : " + result.str());
}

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
  std::string tile = function(
      "%t: tensor<3x2xf32>, %x: f32", "tensor<3x2xf32>",
      "%v = vector.broadcast %x : f32 to vector<[4]x[4]xf32>\n"
      "%m = vector.create_mask %c1, %c1 : vector<[4]x[4]xi1>\n%r = vector.transfer_write %v, "
      "%t[%c0, %c0], %m {in_bounds = [true, true]} : vector<[4]x[4]xf32>, tensor<3x2xf32>");
  CHECK(onSource("check", tile, {"-p", "sme"}).status == 0);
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
