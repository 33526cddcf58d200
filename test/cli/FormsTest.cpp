// Each preset on seeded contractions of every form: it must give the reference's results, on its
// own unit.
#include "test/cli/Running.h"
#include "test/support/Cli.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

using Sizes = std::vector<int64_t>;

/// One function, whose results are contractions of its arguments.
class Forms {
public:
  Forms(unsigned seed, std::string operand, std::string sum)
      : random(seed), operand(std::move(operand)), sum(std::move(sum)) {}

  /// A batch of products with two summed loops, each operand in an order of its own.
  void contract(bool asGeneric) {
    Sizes extents{pick(1, 3), pick(2, 20), pick(2, 20), pick(2, 4), pick(2, 11)};
    std::vector<std::string> maps, values, types;
    for (Sizes loops : {Sizes{0, 1, 3, 4}, Sizes{0, 2, 3, 4}, Sizes{0, 1, 2}}) {
      std::ranges::shuffle(loops, random);
      Sizes shape;
      std::vector<std::string> indices;
      for (int64_t loop : loops) {
        shape.push_back(extents[loop]);
        indices.push_back(formatText("d{0}", loop));
      }
      maps.push_back("affine_map<(d0, d1, d2, d3, d4) -> (" + llvm::join(indices, ", ") + ")>");
      types.push_back(tensorOf(shape, maps.size() == 3 ? sum : operand));
      values.push_back(argument(types.back()));
    }
    std::string list = "indexing_maps = [" + llvm::join(maps, ", ") + "]";
    if (!asGeneric)
      return add("linalg.contract " + list, values, types);
    add("linalg.generic {" + list +
            R"(, iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]})",
        values, types, body());
  }

  void mmt4d() {
    int64_t m = pick(1, 3), n = pick(1, 3), k = pick(1, 5), rows = 1 << pick(1, 4),
            columns = 1 << pick(1, 4), depth = 1 << pick(0, 3);
    named("linalg.mmt4d", {m, k, rows, depth}, {n, k, columns, depth}, {m, n, rows, columns});
  }

  void quantizedMatmul() {
    int64_t m = pick(2, 40), n = pick(2, 40), k = pick(1, 70);
    named("linalg.quantized_matmul", {m, k}, {k, n}, {m, n}, /*zeroPoints=*/true);
  }

  void convolution(bool channelsLast, bool zeroPoints) {
    int64_t batch = pick(1, 2), channels = pick(1, 9), filters = pick(2, 20);
    Sizes window{pick(1, 3), pick(1, 3)}, stride{pick(1, 2), pick(1, 3)},
        dilation{pick(1, 2), pick(1, 2)}, pad{pick(0, 1), pick(0, 2)}, out{pick(2, 5), pick(2, 6)},
        padded, plain;
    for (int axis : {0, 1}) {
      padded.push_back((out[axis] - 1) * stride[axis] + (window[axis] - 1) * dilation[axis] + 1);
      pad[axis] = std::min(pad[axis], padded[axis] - 1);
      plain.push_back(padded[axis] - pad[axis]);
    }
    auto arranged = [&](int64_t first, const Sizes &plane, int64_t depth) {
      return channelsLast ? Sizes{first, plane[0], plane[1], depth}
                          : Sizes{first, depth, plane[0], plane[1]};
    };
    std::string plainType = tensorOf(arranged(batch, plain, channels), operand),
                imageType = tensorOf(arranged(batch, padded, channels), operand),
                image = formatText("%image{0}", results.size());
    text += formatText(R"({0} = tensor.pad {1} low[{2}] high[0, 0, 0, 0] {{
^bb0(%i: index, %j: index, %k: index, %l: index):
  %zero = arith.constant {3} : {4}
  tensor.yield %zero : {4}
} : {5} to {6}
)",
                       image, argument(plainType), listOf(arranged(0, pad, 0)),
                       isInteger() ? "0" : "0.0", operand, plainType, imageType);
    std::string op = formatText("linalg.conv_2d_{0}{1} {{strides = dense<[{2}]> : tensor<2xi64>, "
                                "dilations = dense<[{3}]> : "
                                "tensor<2xi64>}",
                                channelsLast ? "nhwc_hwcf" : "nchw_fchw", zeroPoints ? "_q" : "",
                                listOf(stride), listOf(dilation));
    Sizes filter = channelsLast ? Sizes{window[0], window[1], channels, filters}
                                : Sizes{filters, channels, window[0], window[1]};
    onImage(op, image, imageType, filter, arranged(batch, out, filters), zeroPoints);
  }

  std::string source() const {
    return formatText("func.func @forms({0}) -> ({1}) {{\n{2}return {3} : {1}\n}\n",
                      llvm::join(arguments, ", "), llvm::join(resultTypes, ", "), text,
                      llvm::join(results, ", "));
  }
  bool isInteger() const { return operand == "i8"; }
  size_t count() const { return results.size(); }
  size_t argumentCount() const { return arguments.size(); }

private:
  int64_t pick(int64_t least, int64_t most) { return least + random() % (most - least + 1); }
  static std::string listOf(const Sizes &sizes) {
    return formatText("{0}", llvm::make_range(sizes.begin(), sizes.end()));
  }
  static std::string tensorOf(const Sizes &shape, llvm::StringRef element) {
    return formatText("tensor<{0:$[x]}x{1}>", llvm::make_range(shape.begin(), shape.end()),
                      element);
  }

  std::string argument(const std::string &type) {
    std::string name = formatText("%a{0}", arguments.size());
    arguments.push_back(name + ": " + type);
    return name;
  }

  std::string body() {
    auto widened = [&](const char *to, const char *from) {
      const char *extension = !isInteger() ? "extf" : pick(0, 1) ? "extsi" : "extui";
      return operand == sum ? std::string()
                            : formatText("{0} = arith.{1} {2} : {3} to {4}\n", to, extension, from,
                                         operand, sum);
    };
    std::string first = widened("%p", "%x"), second = widened("%q", "%y");
    return formatText("{{\n^bb0(%x: {0}, %y: {0}, %s: {1}):\n{2}{3}%m = arith.mul{4} {5} : {1}\n"
                      "%n = arith.add{4} %m, %s : {1}\nlinalg.yield %n : {1}\n}",
                      operand, sum, first, second, isInteger() ? "i" : "f",
                      operand == sum ? "%y, %x" : "%q, %p");
  }

  void named(const std::string &op, const Sizes &a, const Sizes &b, const Sizes &c,
             bool zeroPoints = false) {
    std::string type = tensorOf(a, operand);
    onImage(op, argument(type), type, b, c, zeroPoints);
  }

  void onImage(const std::string &op, const std::string &first, const std::string &firstType,
               const Sizes &b, const Sizes &c, bool zeroPoints) {
    std::vector<std::string> types{firstType, tensorOf(b, operand)}, values{first};
    if (zeroPoints)
      types.insert(types.end(), 2, "i32");
    types.push_back(tensorOf(c, sum));
    for (const std::string &type : llvm::drop_begin(types))
      values.push_back(argument(type));
    add(op, values, types);
  }

  /// The last of `values` is the destination.
  void add(const std::string &op, llvm::ArrayRef<std::string> values,
           llvm::ArrayRef<std::string> types, const std::string &region = "") {
    results.push_back(formatText("%r{0}", results.size()));
    resultTypes.push_back(types.back());
    text += formatText("{0} = {1} ins({2} : {3}) outs({4} : {5}) {6} -> {5}\n", results.back(), op,
                       llvm::join(values.drop_back(), ", "), llvm::join(types.drop_back(), ", "),
                       values.back(), types.back(), region);
  }

  std::mt19937 random;
  std::string operand, sum, text;
  std::vector<std::string> arguments, results, resultTypes;
};

struct Unit {
  const char *preset, *operand, *sum;
  /// The step that first has the unit's multiplies, and their name there.
  const char *step, *multiply;
};

/// How many lines of the input the unit's multiplies stem from.
size_t linesMultiplied(const std::string &source, const Unit &unit) {
  std::string ir = outputOf(
      {"tilescope", "show", "-", "-p", unit.preset, "--step", unit.step, "--locations"}, source);
  ir = outputOf({"tilescope-opt", "--mlir-print-debuginfo", "--mlir-print-local-scope"}, ir);
  std::set<std::string> places;
  for (llvm::StringRef line : llvm::split(ir, '\n'))
    if (line.contains(unit.multiply))
      places.insert(line.rsplit("\":").second.split(':').first.str());
  return places.size();
}

void checkForms(const Unit &unit, unsigned seed) {
  Forms forms(seed, unit.operand, unit.sum);
  forms.contract(/*asGeneric=*/true);
  forms.contract(/*asGeneric=*/false);
  forms.mmt4d();
  for (bool channelsLast : {true, false})
    forms.convolution(channelsLast, forms.isInteger() && channelsLast == (seed % 2 == 0));
  if (forms.isInteger())
    forms.quantizedMatmul();
  std::string source = forms.source();
  INFO(unit.preset << " on seed " << seed << "\n" << source);

  std::vector<std::string> command{"run", "-", "-p", unit.preset, "--compare"};
  for (size_t argument = 0; argument < forms.argumentCount(); ++argument)
    llvm::append_values(command, "--input", forms.isInteger() ? "random" : "noise");
  Json ran = tilescopeJson(command, 0, source);
  CHECK(ran["comparison"]["verdict"].text() == "same");
  CHECK(ran["misses"].dump() == "[]");
  CHECK(linesMultiplied(source, unit) == forms.count());
}

void checkUnits(std::initializer_list<Unit> units) {
  const char *chosen = std::getenv("TILESCOPE_SEED");
  unsigned seed = chosen ? std::stoul(chosen) : 23;
  for (const Unit &unit : units)
    checkForms(unit, seed++);
}

} // namespace

TEST_CASE("forms: the CPU presets take each, and give the reference's results") {
  checkUnits({{"host", "f32", "f32", "tile-vectorize", "vector.contract"},
              {"host", "i8", "i32", "tile-vectorize", "vector.contract"},
              {"pack", "f32", "f32", "tile-vectorize", "vector.contract"},
              {"vnni", "bf16", "f32", "tile-vectorize", "vector.contract"},
              {"vnni", "i8", "i32", "tile-vectorize", "vector.contract"}});
}

TEST_CASE("forms: amx takes each on tiles, and gives the reference's results") {
  checkUnits({{"amx", "bf16", "f32", "convert-vector-to-amx", "amx.tile_mul"},
              {"amx", "i8", "i32", "convert-vector-to-amx", "amx.tile_mul"}});
}

TEST_CASE("forms: sme takes each as outer products, and gives the reference's results") {
  checkUnits({{"sme", "f32", "f32", "convert-vector-to-arm-sme", "arm_sme.outerproduct"},
              {"sme", "i8", "i32", "convert-vector-to-arm-sme", "arm_sme.outerproduct"}});
}

TEST_CASE("forms: xegpu takes each by dpas, and gives the reference's results") {
  checkUnits({{"xegpu{until=xevm}", "f16", "f32", "tile-xegpu-lower-matmul", "xegpu.dpas"},
              {"xegpu{until=xevm}", "i8", "i32", "tile-xegpu-lower-matmul", "xegpu.dpas"}});
}

TEST_CASE("forms: dynamic sizes keep no contraction from the unit") {
  auto named = [](const char *op, const char *a, const char *b, const char *c) {
    return formatText(
        "func.func @f(%a: tensor<{1}xbf16>, %b: tensor<{2}xbf16>, %c: tensor<{3}xf32>) "
        "-> tensor<{3}xf32> {{\n%r = linalg.{0} ins(%a, %b : tensor<{1}xbf16>, "
        "tensor<{2}xbf16>) outs(%c : tensor<{3}xf32>) -> tensor<{3}xf32>\n"
        "return %r : tensor<{3}xf32>\n}",
        op, a, b, c);
  };
  const char *four = "?x?x?x?", *five = "?x?x?x?x?";
  for (const std::string &source :
       {named("matvec", "?x?", "?", "?"), named("matvec", "97x67", "67", "97"),
        named("vecmat", "?", "?x?", "?"), named("batch_matvec", "?x?x?", "?x?", "?x?"),
        named("mmt4d", four, four, four),
        named("conv_2d_ngchw_fgchw {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : "
              "tensor<2xi64>}",
              five, five, five)})
    for (const char *preset : {"host", "pack", "vnni"}) {
      INFO(preset << "\n" << source);
      Json ran = tilescopeJson({"run", "-", "-p", preset, "--compare"}, 0, source);
      CHECK(ran["comparison"]["verdict"].text() == "same");
      CHECK(ran["misses"].dump() == "[]");
    }
  std::string strided =
      named("conv_1d_nwc_wcf {strides = dense<3> : tensor<1xi64>}", "?x?x?", "?x?x?", "?x?x?");
  CHECK(onSource("check", strided, {"-p", "host"}).status == 0);
}

TEST_CASE("forms: a product in an affine loop under sme, and a transposed convolution as it is") {
  const char *looped =
      R"(func.func @f(%a: memref<5x7xf32>, %b: memref<7x3xf32>, %c: memref<5x3xf32>) {
  affine.for %i = 0 to 3 {
    linalg.matmul ins(%a, %b : memref<5x7xf32>, memref<7x3xf32>) outs(%c : memref<5x3xf32>)
  }
  return
})";
  const char *transposed = R"(
func.func @f(%a: tensor<1x3x4x3xf32>, %b: tensor<5x3x3x3xf32>, %c: tensor<5xf32>) -> tensor<1x7x9x5xf32> {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r = tosa.transpose_conv2d %a, %b, %c, %z, %z {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x3x4x3xf32>, tensor<5x3x3x3xf32>, tensor<5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x7x9x5xf32>
  return %r : tensor<1x7x9x5xf32>
})";
  for (auto [preset, source] : {std::pair("sme", looped), std::pair("host", transposed)}) {
    Json ran = tilescopeJson({"run", "-", "-p", preset, "--compare"}, 0, source);
    CHECK(ran["comparison"]["verdict"].text() == "same");
    CHECK(ran["misses"].dump() == "[]");
  }
}

TEST_CASE("forms: what misses the unit is listed, with its share and its reason") {
  std::string source = R"(!h = tensor<8x32xbf16>
func.func @f(%a: !h, %b: tensor<32x9xbf16>, %c: tensor<8x9xf32>, %w: tensor<9x32xf32>,
             %x: tensor<24x9xf32>, %y: tensor<24x32xf32>) -> (tensor<8x9xf32>, tensor<24x32xf32>) {
  %taken = linalg.matmul ins(%a, %b : !h, tensor<32x9xbf16>) outs(%c : tensor<8x9xf32>) -> tensor<8x9xf32>
  %left = linalg.matmul ins(%x, %w : tensor<24x9xf32>, tensor<9x32xf32>) outs(%y : tensor<24x32xf32>) -> tensor<24x32xf32>
  return %taken, %left : tensor<8x9xf32>, tensor<24x32xf32>
})";
  for (const char *preset : {"amx", "xegpu{until=xevm}"})
    for (const char *command : {"run", "check"}) {
      CAPTURE(preset, command);
      Json misses = tilescopeJson({command, "-", "-p", preset}, 0, source)["misses"];
      REQUIRE(misses.size() == 1);
      CHECK(misses.at(0)["line"].number() == 5);
      CHECK_HOLDS(misses.at(0)["message"].text(),
                  "with 75% of the arithmetic: it multiplies f32 by f32 into f32");
    }
  CHECK_HOLDS(onSource("run", source, {"-p", "amx"}).err,
              "line 5: linalg.matmul misses the AMX tiles");
  CHECK(tilescopeJson({"run", "-", "-p", "sme"}, 0, source)["misses"].size() == 0);

  std::string depthwise = R"(
func.func @f(%a: memref<1x6x6x4xf32>, %w: memref<2x2x4xf32>, %c: memref<1x5x5x4xf32>) {
  linalg.depthwise_conv_2d_nhwc_hwc ins(%a, %w : memref<1x6x6x4xf32>, memref<2x2x4xf32>) outs(%c : memref<1x5x5x4xf32>)
  return
})";
  for (const char *preset : {"host", "sme"})
    CHECK_HOLDS(onSource("run", depthwise, {"-p", preset}).err,
                "with 100% of the arithmetic: each window meets one filter");
}

TEST_CASE("forms: an attention block runs on the simulated GPU, with no arithmetic on the host") {
  std::string file = sourcePath("samples/attention.mlir");
  CHECK(tilescopeJson({"check", file, "-p", "xegpu{until=xevm}"})["misses"].size() == 0);
  std::string ir =
      outputOf({"tilescope", "show", file, "-p", "xegpu", "--step", "tile-xegpu-lower-linalg"});
  llvm::StringRef host = llvm::StringRef(ir).split("func.func").second;
  CHECK_HOLDS(host, "gpu.launch_func");
  CHECK(!host.contains("linalg.generic"));
  CHECK_HOLDS(outputOf({"tilescope", "show", file, "-p", "xegpu"}), R"("\03\02#\07)");
}

TEST_CASE("forms: a dimension may be split into several of dynamic size") {
  std::string convolution = R"(
func.func @f(%image: tensor<?x?x?x6xf16>, %w: tensor<1x1x6x5xf16>) -> tensor<?x?x?x5xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %image, %c0 : tensor<?x?x?x6xf16>
  %h = tensor.dim %image, %c1 : tensor<?x?x?x6xf16>
  %x = tensor.dim %image, %c2 : tensor<?x?x?x6xf16>
  %half = arith.constant 0.5 : f32
  %empty = tensor.empty(%n, %h, %x) : tensor<?x?x?x5xf32>
  %start = linalg.fill ins(%half : f32) outs(%empty : tensor<?x?x?x5xf32>) -> tensor<?x?x?x5xf32>
  %r = linalg.conv_2d_nhwc_hwcf ins(%image, %w : tensor<?x?x?x6xf16>, tensor<1x1x6x5xf16>)
      outs(%start : tensor<?x?x?x5xf32>) -> tensor<?x?x?x5xf32>
  return %r : tensor<?x?x?x5xf32>
})";
  for (const char *preset : {"host", "sme", "xegpu{until=xevm}"}) {
    CAPTURE(preset);
    Json ran = tilescopeJson({"run", "-", "-p", preset, "--compare"}, 0, convolution);
    CHECK(ran["comparison"]["verdict"].text() == "same");
  }
  CHECK(onSource("steps", convolution, {"-p", "xegpu"}).status == 0);

  // The interpreter is the reference here, and has its own meaning for the view.
  std::string view = R"(!rows = memref<?x3xf32, strided<[7, 2], offset: ?>>
!split = memref<?x2x?x3xf32, strided<[?, ?, 7, 2], offset: ?>>
func.func @f(%m: memref<31x7xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c30 = arith.constant 30 : index
  %rows = memref.subview %m[%c1, 1] [%c30, 3] [1, 2] : memref<31x7xf32> to !rows
  %split = memref.expand_shape %rows [[0, 1, 2], [3]] output_shape [%c3, 2, %c5, 3] : !rows into !split
  %v = memref.load %split[%c2, %c1, %c3, %c2] : !split
  return %v : f32
})";
  for (const char *pipeline : {"cse", "tile-expand-ops"})
    CHECK(onSource("check", view, {"-p", pipeline}).status == 0);
}

TEST_CASE("forms: uneven blocks, a dynamic batch and a fused multiply all reach the unit") {
  auto source = [](const char *op, const char *a, const char *b, const char *c, const char *body) {
    return formatText("!a = tensor<{1}xbf16>\n!b = tensor<{2}xbf16>\n!c = tensor<{3}xf32>\n"
                      "func.func @f(%a: !a, %b: !b, %c: !c) -> !c {{\n"
                      "%r = linalg.{0} ins(%a, %b : !a, !b) outs(%c : !c) {4} -> !c\n"
                      "return %r : !c\n}\n",
                      op, a, b, c, body);
  };
  const char *generic = R"(generic {iterator_types = ["parallel", "parallel", "reduction"],
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                     affine_map<(m, n, k) -> (m, n)>]})";
  const char *fused = R"({^bb0(%x: bf16, %y: bf16, %sum: f32):
    %p = arith.extf %x : bf16 to f32
    %q = arith.extf %y : bf16 to f32
    %s = math.fma %p, %q, %sum : f32
    linalg.yield %s : f32})";
  for (const std::string &text : {source("mmt4d", "3x5x7x3", "2x5x9x3", "3x2x7x9", ""),
                                  source("mmt4d", "1x2x19x5", "2x2x37x5", "1x2x19x37", ""),
                                  source("mmt4d", "2x3x?x?", "1x3x?x?", "2x1x?x?", ""),
                                  source("batch_matmul", "?x5x13", "?x13x7", "?x5x7", ""),
                                  source(generic, "17x13", "13x19", "17x19", fused)})
    for (const char *preset : {"amx", "xegpu{until=xevm}"}) {
      INFO(preset << "\n" << text);
      Json ran = tilescopeJson({"run", "-", "-p", preset, "--compare"}, 0, text);
      CHECK(ran["comparison"]["verdict"].text() == "same");
      CHECK(ran["misses"].dump() == "[]");
    }
}

TEST_CASE("forms: bytes that are summed in 8 or 16 bits reach every unit") {
  for (auto [storage, sum] : {std::pair("tensor", "i8"), std::pair("memref", "i16")}) {
    bool onTensors = storage == llvm::StringRef("tensor");
    std::string text = formatText(
        "!a = {0}<7x13xi8>\n!b = {0}<13x9xi8>\n!c = {0}<7x9x{1}>\n"
        "func.func @f(%a: !a, %b: !b, %c: !c) -> !c {{\n"
        "{2} linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) {3} : !c\n}\n",
        storage, sum, onTensors ? "%r =" : "", onTensors ? "-> !c return %r" : "return %c");
    for (const char *preset : {"amx", "sme", "xegpu{until=xevm}"}) {
      INFO(preset << "\n" << text);
      Json ran = tilescopeJson({"run", "-", "-p", preset, "--compare"}, 0, text);
      CHECK(ran["comparison"]["verdict"].text() == "same");
      CHECK(ran["misses"].dump() == "[]");
    }
  }
}

TEST_CASE("forms: a strided convolution of dynamic size gets sizes that fit") {
  const char *source = R"(!image = tensor<?x3x?x?xf32>
!filter = tensor<5x3x?x?xf32>
!out = tensor<?x5x?x?xf32>
func.func @f(%a: !image, %w: !filter, %c: !out) -> !out {
  %r = linalg.conv_2d_nchw_fchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %w : !image, !filter) outs(%c : !out) -> !out
  return %r : !out
})";
  Json ran = tilescopeJson({"run", "-", "-p", "host", "--compare"}, 0, source);
  CHECK(ran["comparison"]["verdict"].text() == "same");
  Result given = onSource("run", source, {"--input", "1x3x4x4", "--input", "5x3x3x3"});
  CHECK(given.status == 2);
  CHECK_HOLDS(given.err, "do not fit");
}

TEST_CASE("forms: a check says what the last step has left unlowered") {
  const char *source = R"(func.func @f(%a: memref<3xf32>) {
  linalg.negf ins(%a : memref<3xf32>) outs(%a : memref<3xf32>)
  return
})";
  CHECK_HOLDS(onSource("check", source, {"-p", "convert-func-to-llvm"}).err, "is left unlowered");
}

TEST_CASE("forms: erf and a softmax of buffers, also in place, run under every kind of preset") {
  std::string source = R"(!m = memref<3x?x5xf32>
#same = affine_map<(i, j, k) -> (i, j, k)>
func.func @f(%a: !m, %b: !m) {
  linalg.softmax dimension(1) ins(%a : !m) outs(%b : !m)
  linalg.softmax dimension(2) ins(%a : !m) outs(%a : !m)
  linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel", "parallel"]} outs(%b : !m) {
  ^bb0(%x: f32):
    %y = math.erf %x : f32
    linalg.yield %y : f32
  }
  return
})";
  for (const char *preset : {"none", "host", "sme", "xegpu{until=xevm}"}) {
    CAPTURE(preset);
    Json ran = tilescopeJson({"run", "-", "-p", preset, "--compare"}, 0, source);
    CHECK(ran["comparison"]["verdict"].text() == "same");
  }
  Result binary = onSource("show", source, {"-p", "xegpu"});
  CHECK(binary.status == 0);
  CHECK(!llvm::StringRef(binary.out).contains("math.erf"));
  CHECK(onSource("check", source, {"-p", "tile-legalize"}).status == 0);
}

TEST_CASE("forms: a zero point that cannot leave the sum is the reason for a miss") {
  std::string source = R"(
func.func @f(%a: tensor<7x5xi8>, %b: tensor<5x9xi8>, %z: tensor<5xi32>, %c: tensor<7x9xi32>) -> tensor<7x9xi32> {
  %r = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"],
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                       affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (m, n)>]}
      ins(%a, %b, %z : tensor<7x5xi8>, tensor<5x9xi8>, tensor<5xi32>) outs(%c : tensor<7x9xi32>) {
  ^bb0(%x: i8, %y: i8, %zero: i32, %sum: i32):
    %p = arith.extsi %x : i8 to i32
    %q = arith.extsi %y : i8 to i32
    %d = arith.subi %p, %zero : i32
    %m = arith.muli %d, %q : i32
    %s = arith.addi %sum, %m : i32
    linalg.yield %s : i32
  } -> tensor<7x9xi32>
  return %r : tensor<7x9xi32>
})";
  CHECK_HOLDS(onSource("run", source, {"-p", "amx"}).err,
              "a zero point changes along the reduction d2");
}
