#include "test/cli/simulator/Simulating.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// C += A B, where `values` are the vector shapes of A, B and C.
std::string dpasKernel(int64_t m, int64_t n, int64_t k, const char *operand, const char *sum,
                       std::array<std::string, 3> values, const char *loadOfB = "") {
  return formatText("!A = memref<{0}x{2}x{3}>\n!B = memref<{2}x{1}x{3}>\n!C = memref<{0}x{1}x{4}>\n"
                    "!ta = !xegpu.tensor_desc<{0}x{2}x{3}>\n!tb = !xegpu.tensor_desc<{2}x{1}x{3}>\n"
                    "!tc = !xegpu.tensor_desc<{0}x{1}x{4}>\n"
                    "!a = vector<{5}x{3}>\n!b = vector<{6}x{3}>\n!c = vector<{7}x{4}>\n",
                    m, n, k, operand, sum, values[0], values[1], values[2]) +
         kernelSource("%A: !A, %B: !B, %C: !C", formatText(R"(
    %ta = xegpu.create_nd_tdesc %A : !A -> !ta
    %tb = xegpu.create_nd_tdesc %B : !B -> !tb
    %tc = xegpu.create_nd_tdesc %C : !C -> !tc
    %a = xegpu.load_nd %ta[0, 0] : !ta -> !a
    %b = xegpu.load_nd %tb[0, 0] {0} : !tb -> !b
    %c = xegpu.load_nd %tc[0, 0] : !tc -> !c
    %d = xegpu.dpas %a, %b, %c : !a, !b, !c -> !c
    xegpu.store_nd %d, %tc[0, 0] : !c, !tc)",
                                                           loadOfB));
}

void expectProduct(const std::string &source, const std::string &pipeline = "none") {
  INFO(source << pipeline);
  const Simulated run(source, {"-p", pipeline});
  INFO(run.result.err);
  const Tensor a = run.before(0), b = run.before(1), c = run.before(2);
  const int64_t n = c.shape[1], k = a.shape[1];
  run.expect(2, [&](int64_t i) {
    double sum = c.at(i);
    for (int64_t p = 0; p < k; ++p)
      sum += a.at(i / n * k + p) * b.at(p * n + i % n);
    return sum;
  });
}

/// A kernel in which each thread stores `%r`, which `body` makes from its element `%v`.
Simulated perLane(llvm::StringRef body, int threads = 32) {
  return {kernelSource(formatText("%data: memref<{0}xi32>", threads), formatText(R"(
    %id = gpu.thread_id x
    %lane = gpu.lane_id
    %c3 = arith.constant 3 : i32
    %c16 = arith.constant 16 : i32
    %v = memref.load %data[%id] : memref<{1}xi32>
    {0}
    memref.store %r, %data[%id] : memref<{1}xi32>)",
                                                                                 body, threads)),
          {"--input", "iota", "--block", std::to_string(threads)}};
}

} // namespace

TEST_CASE("simulator: dpas of a subgroup multiplies any shape and type") {
  expectProduct(dpasKernel(24, 48, 40, "f16", "f32", {"24x40", "40x48", "24x48"}));
  expectProduct(dpasKernel(5, 7, 9, "bf16", "f32", {"5x9", "9x7", "5x7"}));
  expectProduct(dpasKernel(8, 16, 32, "f16", "f16", {"8x32", "16x16x2", "8x16"}, "<{packed}>"));
  expectProduct(dpasKernel(16, 24, 64, "i8", "i32", {"16x64", "16x24x4", "16x24"}, "<{packed}>"));
}

TEST_CASE("simulator: dpas of lanes multiplies, in XeGPU and as MLIR lowers it") {
  for (const std::string &pipeline :
       {std::string("none"), std::string("gpu.module(convert-xegpu-to-xevm)"), stockToBuiltins}) {
    expectProduct(dpasKernel(8, 16, 16, "f16", "f32", {"8", "16", "8"}), pipeline);
    expectProduct(dpasKernel(4, 16, 16, "bf16", "f32", {"4", "16", "4"}, "<{packed}>"), pipeline);
  }
  // MLIR's own built-in for integers is a hazard.
  for (const char *pipeline :
       {"none", "gpu.module(tile-xegpu-lower-byte-dpas,convert-xegpu-to-xevm)", "xegpu"})
    expectProduct(dpasKernel(8, 16, 32, "i8", "i32", {"16", "32", "8"}, "<{packed}>"), pipeline);
  expectProduct(dpasKernel(1, 16, 16, "f16", "f32", {"1x16", "16x16", "1x16"}), "xegpu");
  expectProduct(dpasKernel(8, 16, 32, "ui8", "i32", {"8x32", "32x16", "8x16"}), "xegpu");
  expectProduct(dpasKernel(8, 16, 8, "f32", "f32", {"4", "8", "8"}));
}

TEST_CASE("simulator: tf32 keeps ten bits of a mantissa") {
  Simulated(kernelSource("%out: memref<16x2xf32>", R"(
    %a = arith.constant dense<1.00146484375> : vector<1xf32>
    %b = arith.constant dense<128.0> : vector<8xf32>
    %d = xevm.mma %a, %b {shape = <m = 2, n = 16, k = 8>, types = <d = f32, a = tf32, b = tf32>}
        : (vector<1xf32>, vector<8xf32>) -> vector<2xf32>
    %lane = xevm.lane_id : i64
    %row = arith.index_cast %lane : i64 to index
    vector.store %d, %out[%row, %c0] : memref<16x2xf32>, vector<2xf32>)"))
      .expect(0, [](int64_t) { return 1025; });
}

TEST_CASE("simulator: lanes exchange values within their subgroup") {
  auto shuffle = [](const char *mode) {
    return perLane(formatText(
        "%s, %ok = gpu.shuffle {0} %v, %c3, %c16 : i32\n%r = arith.select %ok, %s, %c16 : i32",
        mode));
  };
  shuffle("xor").expect(0, [](int64_t i) { return i ^ 3; });
  shuffle("idx").expect(0, [](int64_t i) { return i / 16 * 16 + 3; });
  shuffle("up").expect(0, [](int64_t i) { return i % 16 < 3 ? 16 : i - 3; });
  shuffle("down").expect(0, [](int64_t i) { return i % 16 > 12 ? 16 : i + 3; });
  perLane("%r, %ok = gpu.rotate %v, 5, 16 : i32").expect(0, [](int64_t i) {
    return i / 16 * 16 + (i + 5) % 16;
  });
  perLane("%r = gpu.subgroup_broadcast %v, specific_lane %c3 : i32").expect(0, [](int64_t i) {
    return i / 16 * 16 + 3;
  });
}

TEST_CASE("simulator: subgroup reductions take the active lanes of a cluster") {
  perLane("%r = gpu.subgroup_reduce add %v : (i32) -> i32", 20).expect(0, [](int64_t i) {
    return i < 16 ? 120 : 70;
  });
  perLane("%r = gpu.subgroup_reduce maxsi %v cluster(size = 4, stride = 2) : (i32) -> i32")
      .expect(0, [](int64_t i) { return i | 6; });
  perLane(R"(%late = arith.cmpi sgt, %v, %c3 : i32
    %r = scf.if %late -> i32 {
      %first = gpu.subgroup_broadcast %v, first_active_lane : i32
      scf.yield %first : i32
    } else {
      %sum = gpu.subgroup_reduce add %v : (i32) -> i32
      scf.yield %sum : i32
    })")
      .expect(0, [](int64_t i) { return i < 4    ? 6
                                        : i < 16 ? 4
                                                 : 16; });
}

TEST_CASE("simulator: lanes run in lockstep, so all load before any stores") {
  perLane(R"(%c15 = arith.constant 15 : index
    %other = arith.xori %id, %c15 : index
    %r = memref.load %data[%other] : memref<32xi32>)")
      .expect(0, [](int64_t i) { return i ^ 15; });
}

TEST_CASE("simulator: a warp region collects the lanes' values and shares out its results") {
  perLane(R"(%pair = vector.from_elements %v, %c3 : vector<2xi32>
    %w:2 = gpu.warp_execute_on_lane_0(%lane)[16] args(%pair : vector<2xi32>) -> (vector<2x1xi32>, i32) {
    ^bb0(%all: vector<32xi32>):
      %sum = vector.reduction <add>, %all : vector<32xi32> into i32
      %rows = vector.shape_cast %all : vector<32xi32> to vector<2x16xi32>
      gpu.yield %rows, %sum : vector<2x16xi32>, i32
    }
    %second = vector.extract %w#0[1, 0] : i32 from vector<2x1xi32>
    %r = arith.addi %second, %w#1 : i32)",
          16)
      .expect(0, [](int64_t lane) { return 168 + (lane % 2 ? 3 : 8 + lane / 2); });
}

TEST_CASE("simulator: ids cover a grid of three dimensions") {
  Simulated(kernelSource("%out: memref<6x6x16xindex>", R"(
    %x = gpu.global_id x
    %y = gpu.global_id y
    %z = gpu.global_id z
    %subgroup = gpu.subgroup_id : index
    %lane = gpu.lane_id
    %depth = gpu.block_id z
    %r = affine.apply affine_map<(a, b, c) -> (a * 1000 + b * 100 + c)>(%depth, %subgroup, %lane)
    memref.store %r, %out[%z, %y, %x] : memref<6x6x16xindex>)"),
            {"--grid", "2,2,3", "--block", "8,3,2"})
      .expect(0, [](int64_t i) {
        const int64_t z = i / 96, thread = i % 8 + i / 16 % 3 * 8 + z % 2 * 24;
        return z / 2 * 1000 + thread / 16 * 100 + thread % 16;
      });
}

TEST_CASE("simulator: ops on big vectors give what MLIR's lowering gives on the host") {
  const std::string parameters =
      "%in: memref<13x21xf32>, %out: memref<12x20xf32>, %sums: memref<12xf32>";
  const std::string body = R"(
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %pad = arith.constant 5.0 : f32
    %a = vector.transfer_read %in[%c3, %c3], %pad : memref<13x21xf32>, !v
    %b = vector.transfer_read %in[%c0, %c1], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<13x21xf32>, !v
    %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%p = %a, %q = %b) -> (!v, !v) {
      %flat = vector.shape_cast %p : !v to vector<3x4x20xf32>
      %row = vector.extract %flat[%c1, 2] : vector<20xf32> from vector<3x4x20xf32>
      %changed = vector.insert %row, %q[%c7] : vector<20xf32> into !v
      %next = arith.subf %changed, %p : !v
      scf.yield %next, %p : !v, !v
    }
    %cube = vector.shape_cast %r#1 : !v to vector<3x4x20xf32>
    %turned = vector.transpose %cube, [2, 0, 1] : vector<3x4x20xf32> to vector<20x3x4xf32>
    %t = vector.shape_cast %turned : vector<20x3x4xf32> to vector<20x12xf32>
    %box = vector.extract_strided_slice %t {offsets = [9, 2], sizes = [10, 9], strides = [1, 1]} : vector<20x12xf32> to vector<10x9xf32>
    %once = vector.insert_strided_slice %box, %r#0 {offsets = [1, 2], strides = [1, 1]} : vector<10x9xf32> into !v
    %twice = vector.insert_strided_slice %box, %once {offsets = [2, 11], strides = [1, 1]} : vector<10x9xf32> into !v
    %mask = vector.create_mask %c7, %c7 : vector<12x20xi1>
    %mixed = arith.select %mask, %once, %twice : vector<12x20xi1>, !v
    %start = arith.constant dense<-3.0> : vector<12xf32>
    %most = vector.multi_reduction <maximumf>, %mixed, %start [1] : !v to vector<12xf32>
    %column = vector.shape_cast %most : vector<12xf32> to vector<12x1xf32>
    %square = vector.broadcast %column : vector<12x1xf32> to vector<12x12xf32>
    %product = vector.contract {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
        iterator_types = ["parallel", "parallel", "reduction"]} %square, %t, %mixed : vector<12x12xf32>, vector<20x12xf32> into !v
    vector.transfer_write %product, %out[%c1, %c0] : !v, memref<12x20xf32>
    vector.store %most, %sums[%c0] : memref<12xf32>, vector<12xf32>)";
  const std::string alias = "!v = vector<12x20xf32>\n";
  const Simulated host(alias + "func.func @f(" + parameters + ") { %c0 = arith.constant 0 : index" +
                       body + "\nreturn }");
  REQUIRE(jsonAt(host.result, "backend") == "native");
  const Simulated device(alias + kernelSource(parameters, body));
  for (int argument : {1, 2}) {
    const Tensor expected = host.after(argument);
    device.expect(argument, [&](int64_t i) { return expected.at(i); });
  }
}

TEST_CASE("simulator: a kernel calls functions with descriptors, and prints") {
  const Result result = onSource("run", R"(
    !t = !xegpu.tensor_desc<8x16xf32>
    gpu.module @m {
      func.func @corner(%t: !t) -> f32 {
        %v = xegpu.load_nd %t[2, 1] : !t -> vector<8x16xf32>
        %r = vector.extract %v[1, 1] : f32 from vector<8x16xf32>
        return %r : f32
      }
      gpu.func @k(%in: memref<8x16xf32>) kernel {
        %t = xegpu.create_nd_tdesc %in : memref<8x16xf32> -> !t
        %r = func.call @corner(%t) : (!t) -> f32
        %id = gpu.subgroup_id : index
        gpu.printf "%ld: %.1f\n", %id, %r : index, f32
        gpu.return
      }
    })",
                                 {"-p", "none", "--input", "iota", "--block", "32"});
  INFO(result.err);
  CHECK(result.out == "0: 50.0\n1: 50.0\n");
}

TEST_CASE("simulator: every thread runs where a kernel of subgroup ops tells its lanes apart") {
  Simulated(kernelSource("%data: memref<8x16xf32>", R"(
    %t = xegpu.create_nd_tdesc %data : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
    %v = xegpu.load_nd %t[0, 0] : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
    %twice = arith.addf %v, %v : vector<8x16xf32>
    xegpu.store_nd %twice, %t[0, 0] : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
    %id = gpu.thread_id x
    %mark = arith.constant -1.0 : f32
    memref.store %mark, %data[%c0, %id] : memref<8x16xf32>)"),
            {"--input", "iota"})
      .expect(0, [](int64_t i) { return i < 16 ? -1 : 2 * i; });
}
