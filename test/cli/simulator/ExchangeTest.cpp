// Conversions and reductions that move data, through the `xegpu` preset. The reference is the
// input, which the simulator runs without reading its layouts.
#include "test/cli/simulator/Simulating.h"
#include "test/tools/Respelling.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

using Sizes = std::vector<int64_t>;

std::string listOf(const Sizes &sizes) {
  return formatText("[{0}]", llvm::make_range(sizes.begin(), sizes.end()));
}

std::string vectorOf(const Sizes &shape, llvm::StringRef element) {
  return formatText("vector<{0:$[x]}x{1}>", llvm::make_range(shape.begin(), shape.end()), element);
}

/// Defines `%NAME`, each element's place in row-major order, and `%NAME_all`, a full mask.
std::string places(llvm::StringRef name, const Sizes &shape) {
  const std::string type = vectorOf(shape, "index");
  std::string text = formatText(
      "%{0}_all = arith.constant dense<true> : {1}\n%{0}_sum{2} = arith.constant dense<0> : {3}\n",
      name, vectorOf(shape, "i1"), shape.size(), type);
  for (int64_t dim = shape.size() - 1, stride = 1; dim >= 0; stride *= shape[dim--]) {
    Sizes line(shape.size(), 1);
    line[dim] = shape[dim];
    text += formatText(
        "%{0}_step{1} = vector.step : {2}\n%{0}_by{1} = arith.constant dense<{3}> : {2}\n"
        "%{0}_line{1} = arith.muli %{0}_step{1}, %{0}_by{1} : {2}\n"
        "%{0}_cast{1} = vector.shape_cast %{0}_line{1} : {2} to {4}\n"
        "%{0}_wide{1} = vector.broadcast %{0}_cast{1} : {4} to {5}\n"
        "%{0}{6} = arith.addi %{0}_wide{1}, %{0}_sum{7} : {5}\n",
        name, dim, vectorOf({shape[dim]}, "index"), stride, vectorOf(line, "index"), type,
        dim ? formatText("_sum{0}", dim) : "", dim + 1);
  }
  return text;
}

/// Loads `%v` in layout `#from`, and stores the `%r` that `middle` makes of it in layout `#to`.
std::string gatherKernel(const Sizes &in, const Sizes &out, llvm::StringRef element,
                         llvm::StringRef middle) {
  return formatText("!in = {0}\n!out = {1}\n!x = memref<{2}x{4}>\n!y = memref<{3}x{4}>\n",
                    vectorOf(in, element), vectorOf(out, element), llvm::product_of(in),
                    llvm::product_of(out), element) +
         kernelSource(
             "%x: !x, %y: !y",
             places("from", in) + places("to", out) +
                 formatText("%v = xegpu.load %x[%from], %from_all {{layout = #from} : !x, {0}, {1} "
                            "-> !in\n{2}\n"
                            "xegpu.store %r, %y[%to], %to_all {{layout = #to} : !out, !y, {3}, {4}",
                            vectorOf(in, "index"), vectorOf(in, "i1"), middle,
                            vectorOf(out, "index"), vectorOf(out, "i1")));
}

/// The steps between are left out, since a fault in one of them would last.
void expectRightAtXeVm(const std::string &source) {
  const Result result = onSource("run", source, {"-p", "xegpu{until=xevm}", "--compare"});
  INFO(source << result.err);
  CHECK(result.status == 0);
}

/// Deals 8 subgroups out over the dimensions, in blocks that may go round or be shared.
std::string randomLayout(const Sizes &shape, std::mt19937 &random) {
  Sizes subgroups(shape.size(), 1), data, order(shape.size());
  while (llvm::product_of(subgroups) < 8)
    if (size_t dim = random() % shape.size(); subgroups[dim] < shape[dim])
      subgroups[dim] *= 2;
  // MLIR's verifier takes no conversion whose layout does both.
  const bool shares = random() % 2;
  for (auto [extent, count] : llvm::zip(shape, subgroups)) {
    const int64_t even = extent / count, factor = 1 + random() % 2;
    // In MLIR 23, a block that is shared is the whole extent.
    const int64_t shared = engineVersion() == 23 && factor > 1 ? extent : even * factor;
    data.push_back(std::clamp<int64_t>(shares ? shared : even / factor, 1, extent));
  }
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  return formatText("#xegpu.layout<sg_layout = {0}, sg_data = {1}{2}>", listOf(subgroups),
                    listOf(data), shape.size() > 1 ? ", order = " + listOf(order) : "");
}

const Sizes shapes[] = {{256}, {16, 64}, {8, 128}, {2, 8, 64}, {4, 2, 2, 64}};
constexpr const char *convert =
    "%r = xegpu.convert_layout %v <{input_layout = #from, target_layout = #to}> : !in";

} // namespace

TEST_CASE("exchange: conversions between random subgroup layouts keep every element") {
  std::mt19937 random(11);
  for (int trial = 0; trial < 12; ++trial) {
    const Sizes &shape = shapes[trial % std::size(shapes)];
    const std::string from = randomLayout(shape, random), to = randomLayout(shape, random);
    expectRightAtXeVm(formatText("#from = {0}\n#to = {1}\n", from, to) +
                      gatherKernel(shape, shape, trial % 2 ? "f16" : "i32", convert));
  }
}

TEST_CASE("exchange: reductions over random dimensions and layouts give the input's results") {
  const std::pair<const char *, const char *> kinds[] = {
      {"add", "f32"}, {"maximumf", "f32"}, {"minsi", "i32"}, {"mul", "i32"},
      {"xor", "i32"}, {"minui", "i32"},    {"and", "i32"}};
  std::mt19937 random(5);
  for (int trial = 0; trial < 12; ++trial) {
    const Sizes &shape = shapes[1 + trial % (std::size(shapes) - 1)];
    const auto [kind, element] = kinds[trial % std::size(kinds)];
    const uint32_t chosen = 1 + random() % ((1 << shape.size()) - 2);
    Sizes reduced, kept;
    for (auto [dim, extent] : llvm::enumerate(shape))
      chosen >> dim & 1 ? reduced.push_back(dim) : kept.push_back(extent);
    expectRightAtXeVm(
        formatText("#from = {0}\n#to = #xegpu.slice<#from, dims = {1}>\n",
                   randomLayout(shape, random), listOf(reduced)) +
        gatherKernel(shape, kept, element,
                     formatText("%start = arith.constant dense<-3{0}> : !out\n"
                                "%r = vector.multi_reduction <{1}>, %v, %start {2} : !in to !out",
                                element[0] == 'f' ? ".0" : "", kind, listOf(reduced))));
  }
}

TEST_CASE("exchange: a tile that is bigger than shared local memory goes through in stretches") {
  expectRightAtXeVm(R"(#from = #xegpu.layout<sg_layout = [64, 1], sg_data = [2, 256]>
    #to = #xegpu.layout<sg_layout = [4, 16], sg_data = [32, 16]>
)" + gatherKernel({128, 256}, {128, 256}, "f32", convert));
}

TEST_CASE("exchange: conversions in a loop wait for the last trip's readers") {
  checkEveryStep(R"(#from = #xegpu.layout<sg_layout = [4, 1], sg_data = [2, 64]>
    #to = #xegpu.layout<sg_layout = [1, 4], sg_data = [8, 16]>
)" + gatherKernel({8, 64}, {8, 64}, "f32", R"(%c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %zero = arith.constant dense<0.0> : !in
    %last, %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %v, %sum = %zero) -> (!in, !in) {
      %moved = xegpu.convert_layout %a <{input_layout = #from, target_layout = #to}> : !in
      %twice = arith.addf %a, %a : !in
      %more = arith.addf %sum, %moved : !in
      scf.yield %twice, %more : !in, !in
    })"),
                 "xegpu{until=xevm}");
}

TEST_CASE("exchange: a conversion across lanes is not erased") {
  const std::string source =
      R"(#rows = #xegpu.layout<lane_layout = [16, 1], lane_data = [1, 1], order = [0, 1]>
    #columns = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>
    !m = memref<64x32xf32>
    !in = !xegpu.tensor_desc<16x32xf32, #rows>
    !out = !xegpu.tensor_desc<16x32xf32, #columns>
)" + kernelSource("%x: !m, %y: !m", R"(%id = gpu.subgroup_id : index
    %c16 = arith.constant 16 : index
    %row = arith.muli %id, %c16 : index
    %from = xegpu.create_nd_tdesc %x : !m -> !in
    %v = xegpu.load_nd %from[%row, %c0] {layout = #rows} : !in -> vector<16x32xf32>
    %r = xegpu.convert_layout %v <{input_layout = #rows, target_layout = #columns}> : vector<16x32xf32>
    %to = xegpu.create_nd_tdesc %y : !m -> !out
    xegpu.store_nd %r, %to[%row, %c0] {layout = #columns} : vector<16x32xf32>, !out)");
  CHECK_HOLDS(onSource("show", source, {"-p", "xegpu{until=xevm}"}).out, "lane_exchange");
  Simulated(source, {"-p", "xegpu{until=xevm}", "--block", "64", "--input", "iota", "--input", "0"})
      .expect(1, [](int64_t i) { return i; });
}
