#include "test/cli/simulator/Simulating.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

struct Load {
  int64_t height, width, count, y, x;
  bool transposed, packed;
};

/// Element [row, column] of one of a load's blocks, from a matrix that counts up.
double elementOf(const Load &load, int64_t block, int64_t row, int64_t column, int64_t rows,
                 int64_t columns) {
  const int64_t y = load.y + row, x = load.x + block * load.width + column;
  return y >= 0 && y < rows && x >= 0 && x < columns ? y * columns + x : 0;
}

std::string loadText(const Load &load, llvm::StringRef memory, llvm::StringRef element,
                     llvm::StringRef result, int id = 0) {
  const std::string descriptor =
      formatText("!xegpu.tensor_desc<{0}x{1}x{2}, #xegpu.block_tdesc_attr<array_length = {3}>>",
                 load.height, load.width, element, load.count);
  return formatText("%t{0} = xegpu.create_nd_tdesc %in : {1} -> {2}\n"
                    "%v{0} = xegpu.load_nd %t{0}[{3}, {4}] {5} : {2} -> vector<{6}x{7}>\n",
                    id, memory, descriptor, load.y, load.x,
                    load.transposed ? "<{transpose = array<i64: 1, 0>}>"
                    : load.packed   ? "<{packed}>"
                                    : "",
                    result, element);
}

} // namespace

TEST_CASE("simulator: block loads of any shape and place read what a plain loop reads") {
  constexpr int64_t rows = 37, columns = 50;
  std::mt19937 random(7);
  auto between = [&](int low, int high) { return int64_t(low + random() % (high - low + 1)); };
  std::string body;
  std::vector<double> expected;
  for (int id = 0; id < 40; ++id) {
    const Load load{2 * between(1, 9), between(1, 20), between(1, 3), between(-20, 45),
                    between(-30, 55),  id % 3 == 1,    id % 3 == 2};
    const int64_t h = load.height, w = load.width;
    const std::string shape = (load.count > 1 ? formatText("{0}x", load.count) : "") +
                              (load.transposed ? formatText("{0}x{1}", w, h)
                               : load.packed   ? formatText("{0}x{1}x2", h / 2, w)
                                               : formatText("{0}x{1}", h, w));
    body += loadText(load, "memref<37x50xf16>", "f16", shape, id) +
            formatText("%f{0} = vector.shape_cast %v{0} : vector<{1}xf16> to vector<{2}xf16>\n"
                       "%at{0} = arith.constant {3} : index\n"
                       "vector.transfer_write %f{0}, %out[%at{0}] : vector<{2}xf16>, !out\n",
                       id, shape, load.count * h * w, expected.size());
    for (int64_t i = 0; i < load.count * h * w; ++i) {
      const int64_t at = i % (h * w);
      const int64_t row = load.transposed ? at % h
                          : load.packed   ? at / (2 * w) * 2 + at % 2
                                          : at / w;
      const int64_t column = load.transposed ? at / h : load.packed ? at / 2 % w : at % w;
      expected.push_back(elementOf(load, i / (h * w), row, column, rows, columns));
    }
  }
  Simulated(formatText("!out = memref<{0}xf16>\n", expected.size()) +
                kernelSource("%in: memref<37x50xf16>, %out: !out", body),
            {"--input", "iota", "--input", "9"})
      .expect(1, [&](int64_t i) { return expected[i]; });
}

TEST_CASE("simulator: a block store drops what is out of bounds, and follows a view's strides") {
  Simulated(kernelSource("%in: memref<8x16xf32>, %out: memref<12x40xf32>", R"(
    %view = memref.subview %out[2, 4][9, 20][1, 1] : memref<12x40xf32> to memref<9x20xf32, strided<[40, 1], offset: 84>>
    %from = xegpu.create_nd_tdesc %in[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
    %v = xegpu.load_nd %from : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
    %start = xegpu.create_nd_tdesc %view[0, 3] : memref<9x20xf32, strided<[40, 1], offset: 84>> -> !xegpu.tensor_desc<8x16xf32>
    %to = xegpu.update_nd_offset %start, [-3, 7] : !xegpu.tensor_desc<8x16xf32>
    xegpu.store_nd %v, %to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>)"),
            {"--input", "iota", "--input", "-1"})
      .expect(1, [](int64_t i) {
        const int64_t row = i / 40 - 2, column = i % 40 - 4;
        return row >= 0 && row < 5 && column >= 10 && column < 20 ? (row + 3) * 16 + column - 10
                                                                  : -1;
      });
}

TEST_CASE("simulator: each lane gets the elements of a block that the hardware gives it") {
  struct Place {
    int64_t block, row, column;
  };
  struct Case {
    const char *element;
    Load load;
    Place (*place)(int64_t lane, int64_t i);
  };
  const Case cases[] = {
      {"f16",
       {8, 16, 2, 3, 2, false, false},
       [](int64_t lane, int64_t i) { return Place{i / 8, i % 8, lane}; }},
      {"f16",
       {32, 16, 1, 1, 56, false, true},
       [](int64_t lane, int64_t i) { return Place{0, i, lane}; }},
      {"f32",
       {8, 8, 2, -1, 5, false, false},
       [](int64_t lane, int64_t i) { return Place{i / 4, i % 4 * 2 + lane / 8, lane % 8}; }},
      {"f32",
       {16, 8, 1, 20, 9, true, false},
       [](int64_t lane, int64_t i) { return Place{0, lane, i}; }},
      {"i8",
       {4, 32, 1, 0, 4, false, false},
       [](int64_t lane, int64_t i) { return Place{0, i / 2, 2 * lane + i % 2}; }},
      {"i8", {32, 16, 2, 0, 8, false, true}, [](int64_t lane, int64_t i) {
         return Place{i / 32, i % 32, lane};
       }}};
  for (const Case &each : cases) {
    const Load &load = each.load;
    const int64_t held = load.count * load.height * load.width / 16;
    const std::string in = formatText("memref<32x64x{0}>", each.element),
                      out = formatText("memref<16x{0}x{1}>", held, each.element);
    const std::string source = kernelSource(
        "%in: " + in + ", %out: " + out,
        loadText(load, in, each.element, std::to_string(held)) +
            formatText(
                "%lane = gpu.lane_id\nvector.store %v0, %out[%lane, %c0] : {0}, vector<{1}x{2}>",
                out, held, each.element));
    for (const std::string &pipeline : {std::string("none"), stockToBuiltins}) {
      INFO(source << pipeline);
      const Simulated run(source, {"-p", pipeline});
      REQUIRE(run.result.err.find("error") == std::string::npos);
      const Tensor matrix = run.before(0);
      run.expect(1, [&](int64_t i) {
        const Place place = each.place(i / held, i % held);
        const int64_t y = load.y + place.row, x = load.x + place.block * load.width + place.column;
        return y >= 0 && y < 32 && x < 64 ? matrix.at(y * 64 + x) : 0;
      });
    }
  }
}

TEST_CASE("simulator: gathers and scatters follow their masks and chunks") {
  Simulated(kernelSource("%in: memref<200xf32>, %out: memref<128xf32>", R"(
    %i = vector.step : vector<16xindex>
    %eleven = arith.constant dense<11> : vector<16xindex>
    %eight = arith.constant dense<8> : vector<16xindex>
    %from = arith.muli %i, %eleven : vector<16xindex>
    %to = arith.muli %i, %eight : vector<16xindex>
    %reads = vector.constant_mask [9] : vector<16xi1>
    %writes = vector.constant_mask [13] : vector<16xi1>
    %v = xegpu.load %in[%from], %reads <{chunk_size = 4}> : memref<200xf32>, vector<16xindex>, vector<16xi1> -> vector<16x4xf32>
    %t = xegpu.create_tdesc %out, %to : memref<128xf32>, vector<16xindex> -> !xegpu.tensor_desc<16x4xf32, #xegpu.scatter_tdesc_attr<chunk_size = 4>>
    %two = arith.constant dense<2> : vector<16xindex>
    %moved = xegpu.update_offset %t, %two : !xegpu.tensor_desc<16x4xf32, #xegpu.scatter_tdesc_attr<chunk_size = 4>>, vector<16xindex>
    xegpu.store %v, %moved, %writes : vector<16x4xf32>, !xegpu.tensor_desc<16x4xf32, #xegpu.scatter_tdesc_attr<chunk_size = 4>>, vector<16xi1>)"),
            {"--input", "iota", "--input", "-1"})
      .expect(1, [](int64_t i) {
        const int64_t run = i / 8, at = i % 8 - 2;
        return at < 0 || at > 3 || run >= 13 ? -1 : run < 9 ? 11 * run + at : 0;
      });
}

TEST_CASE("simulator: atomics count every subgroup of every workgroup, and are no race") {
  Simulated(kernelSource("%sums: memref<4xi32>", R"(
    %i = vector.step : vector<16xindex>
    %four = arith.constant dense<4> : vector<16xindex>
    %bin = arith.remui %i, %four : vector<16xindex>
    %t = xegpu.create_tdesc %sums, %bin : memref<4xi32>, vector<16xindex> -> !xegpu.tensor_desc<16xi32, #xegpu.scatter_tdesc_attr<>>
    %mask = vector.constant_mask [14] : vector<16xi1>
    %v = arith.index_cast %i : vector<16xindex> to vector<16xi32>
    %old = xegpu.atomic_rmw addi %t, %mask, %v : !xegpu.tensor_desc<16xi32, #xegpu.scatter_tdesc_attr<>>, vector<16xi1>, vector<16xi32> -> vector<16xi32>)"),
            {"--input", "100", "--grid", "5", "--block", "48"})
      .expect(0, [](int64_t bin) { return 100 + 15 * std::array{24, 28, 18, 21}[bin]; });
}

TEST_CASE("simulator: subgroups exchange tiles through a blocked matrix in shared local memory") {
  const std::string source = kernelSource("%in: memref<32x16xf32>, %out: memref<16x32xf32>", R"(
    %c8 = arith.constant 8 : index
    %memory = memref.alloca() : memref<2048xi8, 3>
    %rows = xegpu.create_mem_desc %memory : memref<2048xi8, 3> -> !xegpu.mem_desc<32x16xf32, #xegpu.mem_layout<block = [8, 4]>>
    %columns = xegpu.create_mem_desc %memory : memref<2048xi8, 3> -> !xegpu.mem_desc<16x32xf32, #xegpu.mem_layout<stride = [1, 16], block = [4, 8]>>
    %id = gpu.subgroup_id : index
    %mine = arith.muli %id, %c8 : index
    %from = xegpu.create_nd_tdesc %in : memref<32x16xf32> -> !xegpu.tensor_desc<8x16xf32>
    %v = xegpu.load_nd %from[%mine, %c0] : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
    xegpu.store_matrix %v, %rows[%mine, 0] : vector<8x16xf32>, !xegpu.mem_desc<32x16xf32, #xegpu.mem_layout<block = [8, 4]>>, index
    gpu.barrier
    %c4 = arith.constant 4 : index
    %row = arith.muli %id, %c4 : index
    %w = xegpu.load_matrix %columns[%row, 0] : !xegpu.mem_desc<16x32xf32, #xegpu.mem_layout<stride = [1, 16], block = [4, 8]>>, index -> vector<4x32xf32>
    %to = xegpu.create_nd_tdesc %out : memref<16x32xf32> -> !xegpu.tensor_desc<4x32xf32>
    xegpu.store_nd %w, %to[%row, %c0] : vector<4x32xf32>, !xegpu.tensor_desc<4x32xf32>)");
  const std::vector<std::string> flags{"--input", "iota", "--input", "0", "--block", "64"};
  Simulated(source, flags).expect(1, [](int64_t i) { return i % 32 * 16 + i / 32; });

  std::string unsynchronized = source;
  unsynchronized.erase(unsynchronized.find("gpu.barrier"), 11);
  CHECK(std::isnan(Simulated(unsynchronized, flags).after(1).at(31)));
}

TEST_CASE("simulator: matrix and 1-D block accesses of lanes agree with MLIR's lowering") {
  checkEveryStep(
      "!m = !xegpu.mem_desc<16x32xf32, #xegpu.mem_layout<block = [16, 16]>>\n" +
          kernelSource("%in: memref<64xf32>, %out: memref<64xf32>, %picked: memref<16xf32>", R"(
    %memory = memref.alloca() : memref<2048xi8, 3>
    %m = xegpu.create_mem_desc %memory : memref<2048xi8, 3> -> !m
    %from = xegpu.create_nd_tdesc %in : memref<64xf32> -> !xegpu.tensor_desc<64xf32>
    %v = xegpu.load_nd %from[%c0] : !xegpu.tensor_desc<64xf32> -> vector<4xf32>
    xegpu.store_matrix %v, %m[2, 16] <{subgroup_block_io}> : vector<4xf32>, !m
    %w = xegpu.load_matrix %m[3, 16] <{subgroup_block_io}> : !m -> vector<2xf32>
    %to = xegpu.create_nd_tdesc %out : memref<64xf32> -> !xegpu.tensor_desc<32xf32>
    xegpu.store_nd %w, %to[8] : vector<2xf32>, !xegpu.tensor_desc<32xf32>
    %lane = gpu.lane_id
    %c31 = arith.constant 31 : index
    %column = arith.subi %c31, %lane : index
    %one = xegpu.load_matrix %m[5, %column] : !m, index -> f32
    %true = arith.constant true
    xegpu.store %one, %picked[%lane], %true : f32, memref<16xf32>, index, i1)"),
      stockToBuiltins);
}

TEST_CASE("simulator: a kernel's attributions are shared and private as they say") {
  Simulated(R"(!shared = memref<32xindex, #gpu.address_space<workgroup>>
    !own = memref<1xindex, #gpu.address_space<private>>
    gpu.module @m {
      gpu.func @k(%out: memref<32xindex>) workgroup(%all: !shared) private(%mine: !own) kernel
          attributes {known_block_size = array<i32: 32, 1, 1>} {
        %c0 = arith.constant 0 : index
        %c31 = arith.constant 31 : index
        %id = gpu.thread_id x
        %opposite = arith.subi %c31, %id : index
        memref.store %opposite, %mine[%c0] : !own
        memref.store %id, %all[%id] : !shared
        gpu.barrier
        %place = memref.load %mine[%c0] : !own
        %theirs = memref.load %all[%place] : !shared
        memref.store %theirs, %out[%id] : memref<32xindex>
        gpu.return
      }
    })")
      .expect(0, [](int64_t i) { return 31 - i; });
}

TEST_CASE("simulator: at workgroup level each range of subgroups does its part") {
  const char *body = R"(%id = gpu.subgroup_id : index
    %c2 = arith.constant 2 : index
    %early = arith.cmpi slt, %id, %c2 : index
    %t = xegpu.create_nd_tdesc %out : memref<32x16xf32> -> !t
    %one = arith.constant dense<1.0> : vector<16x16xf32>
    %two = arith.constant dense<2.0> : vector<16x16xf32>
    scf.if %early {{
      xegpu.store_nd %one, %t[0, 0] : vector<16x16xf32>, !t
    } else {{
      xegpu.store_nd %two, %t[16, 0] : vector<16x16xf32>, !t
    } {0})";
  auto with = [&](const char *range) {
    return Simulated("!t = !xegpu.tensor_desc<16x16xf32, #xegpu.layout<sg_layout = [2, 1], sg_data "
                     "= [8, 16]>>\n" +
                         kernelSource("%out: memref<32x16xf32>", formatText(body, range)),
                     {"--block", "64"});
  };
  with("{sg_id_range = #xegpu.range<[0, 2]>}").expect(0, [](int64_t i) { return 1 + i / 256; });
  CHECK_HOLDS(with("").result.err, "cannot simulate gpu.subgroup_id");
}

TEST_CASE("simulator: a bare kernel may take a matrix in shared local memory") {
  const std::string source =
      "!m = !xegpu.mem_desc<2x16xf32>\n" + kernelSource("%m: !m", R"(%lane = gpu.lane_id
    %v = xegpu.load_matrix %m[1, %lane] : !m, index -> f32
    xegpu.store_matrix %v, %m[0, %lane] : f32, !m, index)");
  for (const char *pipeline : {"none", "gpu.module(convert-xegpu-to-xevm)"})
    Simulated(source, {"-p", pipeline, "--input", "iota"}).expect(0, [](int64_t i) {
      return 16 + i % 16;
    });
}
