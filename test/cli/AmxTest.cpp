// The amx preset and flat pairs, from the command line.

#include "test/cli/Running.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

struct Types {
  ElementType element;
  const char *extendLhs, *extendRhs, *instruction;

  bool isInteger() const { return !isFloat(element); }
  ElementType sum() const { return isInteger() ? ElementType::I32 : ElementType::F32; }
};

constexpr Types bf16{ElementType::BF16, "extf", "extf", "tdpbf16ps"};
constexpr Types allTypes[] = {bf16,
                              {ElementType::F16, "extf", "extf", "tdpfp16ps"},
                              {ElementType::I8, "extsi", "extsi", "tdpbssd"},
                              {ElementType::I8, "extsi", "extui", "tdpbsud"},
                              {ElementType::I8, "extui", "extsi", "tdpbusd"},
                              {ElementType::I8, "extui", "extui", "tdpbuud"}};

/// `C += A * B` on seeded whole numbers, with the result of a plain loop.
struct Product {
  Tensor a, b, c, expected;

  Product(const Types &types, int64_t m, int64_t n, int64_t k, std::mt19937 &random)
      : a(Tensor::zeros(types.element, {m, k})), b(Tensor::zeros(types.element, {k, n})),
        c(Tensor::zeros(types.sum(), {m, n})) {
    for (Tensor *tensor : {&a, &b, &c})
      for (int64_t at = 0; at < tensor->size(); ++at)
        tensor->set(at, int(random() % 256) - 128);
    auto read = [](const Tensor &tensor, int64_t at, llvm::StringRef extension) {
      return extension == "extui" ? tensor.bytes[at] : tensor.at(at);
    };
    expected = c;
    for (int64_t at = 0; at < m * n; ++at)
      for (int64_t step = 0; step < k; ++step)
        expected.set(at, expected.at(at) + read(a, at / n * k + step, types.extendLhs) *
                                               read(b, step * n + at % n, types.extendRhs));
  }

  /// Checks the last step against the plain loop, and each step against the input.
  void check(const std::string &source, const std::string &pipeline, llvm::StringRef output) const {
    Scratch scratch;
    std::vector<std::string> flags = {scratch.write("f.mlir", source), "-p", pipeline};
    for (const auto &[name, tensor] : {std::pair("a.npy", a), {"b.npy", b}, {"c.npy", c}})
      flags.insert(flags.end(), {"--input", scratch.write(name, npyBytes(tensor))});
    auto tilescope = [&](std::vector<std::string> command) {
      command.insert(command.begin(), "tilescope");
      llvm::append_range(command, flags);
      Result result = run(command);
      INFO(source << pipeline << "\n" << result.out << result.err);
      REQUIRE(result.status == 0);
      return result.out;
    };
    tilescope({"run", "--output", scratch.path("out")});
    CHECK(unwrap(parseNpy(readFile(scratch.path(("out/" + output + ".npy").str())))) == expected);
    std::string verdicts = tilescope({"check"});
    INFO(pipeline << "\n" << verdicts);
    CHECK_FALSE(llvm::StringRef(verdicts).contains("not-run"));
  }
};

std::string matmul(const Types &types, const std::string &m, int64_t n, const std::string &k) {
  return formatText(R"(
    func.func @f(%a: tensor<{0}x{2}x{3}>, %b: tensor<{2}x{1}x{3}>, %c: tensor<{0}x{1}x{4}>) -> tensor<{0}x{1}x{4}> {{
      %r = linalg.generic {{
          indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
          iterator_types = ["parallel", "parallel", "reduction"]}
          ins(%a, %b : tensor<{0}x{2}x{3}>, tensor<{2}x{1}x{3}>) outs(%c : tensor<{0}x{1}x{4}>) {{
      ^bb0(%x: {3}, %y: {3}, %z: {4}):
        %u = arith.{5} %x : {3} to {4}
        %v = arith.{6} %y : {3} to {4}
        %p = arith.mul{7} %u, %v : {4}
        %s = arith.add{7} %z, %p : {4}
        linalg.yield %s : {4}
      } -> tensor<{0}x{1}x{4}>
      return %r : tensor<{0}x{1}x{4}>
    })",
                    m, n, k, typeName(types.element), typeName(types.sum()), types.extendLhs,
                    types.extendRhs, types.isInteger() ? "i" : "f");
}

/// A K loop over unpacked memrefs, with a contraction of `rows` x `depth` by `depth` x `lanes` for
/// each piece of C, `unrolled` times over.
struct FlatKernel {
  Types types;
  int64_t m, n, k, rows, lanes, depth, unrolled;

  std::string vector(int64_t height, int64_t width, ElementType type) const {
    return formatText("vector<{0}x{1}x{2}>", height, width, typeName(type));
  }
  std::string memref(char name) const {
    return formatText("memref<{0}x{1}x{2}>", name == 'B' ? k : m, name == 'A' ? k : n,
                      typeName(name == 'C' ? types.sum() : types.element));
  }
  std::string read(const std::string &name, char matrix, const std::string &at, int64_t height,
                   int64_t width, const char *extension) const {
    return formatText(
        "%n{0} = vector.transfer_read %{1}[{2}], %narrow {{in_bounds = [true, true]} : {3}, {4}\n"
        "%{0} = arith.{5} %n{0} : {4} to {6}\n",
        name, matrix, at, memref(matrix), vector(height, width, types.element), extension,
        vector(height, width, types.sum()));
  }

  std::string step(int64_t index) const {
    std::string text =
        formatText("%k{0} = affine.apply affine_map<(k) -> (k + {1})>(%k)\n", index, index * depth);
    for (int64_t row = 0; row < m; row += rows)
      text += read(formatText("a{0}_{1}", index, row), 'A', formatText("%i{0}, %k{1}", row, index),
                   rows, depth, types.extendLhs);
    for (int64_t column = 0; column < n; column += lanes) {
      text += read(formatText("b{0}_{1}", index, column), 'B',
                   formatText("%k{0}, %i{1}", index, column), depth, lanes, types.extendRhs);
      for (int64_t row = 0; row < m; row += rows)
        text += formatText("%s{0}_{2}_{3} = vector.contract #flat %a{1}_{2}, %b{1}_{3}, "
                           "%s{1}_{2}_{3} : {4}, {5} into {6}\n",
                           index + 1, index, row, column, vector(rows, depth, types.sum()),
                           vector(depth, lanes, types.sum()), vector(rows, lanes, types.sum()));
    }
    return text;
  }

  std::string text() const {
    std::string sum = vector(rows, lanes, types.sum()), before, body, after;
    std::vector<std::string> carried, yielded;
    for (int64_t index = 0; index <= std::max({m, n, k}); ++index)
      before += formatText("%i{0} = arith.constant {0} : index\n", index);
    for (int64_t row = 0; row < m; row += rows)
      for (int64_t column = 0; column < n; column += lanes) {
        before += formatText("%c{0}_{1} = vector.transfer_read %C[%i{0}, %i{1}], %wide {{in_bounds "
                             "= [true, true]} : {2}, {3}\n",
                             row, column, memref('C'), sum);
        after += formatText("vector.transfer_write %r#{0}, %C[%i{1}, %i{2}] {{in_bounds = [true, "
                            "true]} : {3}, {4}\n",
                            carried.size(), row, column, sum, memref('C'));
        carried.push_back(formatText("%s0_{0}_{1} = %c{0}_{1}", row, column));
        yielded.push_back(formatText("%s{0}_{1}_{2}", unrolled, row, column));
      }
    for (int64_t index = 0; index < unrolled; ++index)
      body += step(index);
    std::string sums = llvm::join(std::vector(carried.size(), sum), ", ");
    return formatText(R"(
      #flat = {{indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
               iterator_types = ["parallel", "parallel", "reduction"]}
      func.func @f(%A: {0}, %B: {1}, %C: {2}) {{
        %narrow = ub.poison : {3}
        %wide = ub.poison : {4}
        {5}
        %r:{6} = scf.for %k = %i0 to %i{7} step %i{8} iter_args({9}) -> ({10}) {{
          {11}
          scf.yield {12} : {10}
        }
        {13}
        return
      })",
                      memref('A'), memref('B'), memref('C'), typeName(types.element),
                      typeName(types.sum()), before, carried.size(), k, depth * unrolled,
                      llvm::join(carried, ", "), sums, body, llvm::join(yielded, ", "), after);
  }
};

std::string show(const std::string &source, std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"tilescope", "show", "-"});
  Result result = run(flags, source);
  INFO(source << result.err);
  REQUIRE(result.status == 0);
  return result.out;
}

} // namespace

TEST_CASE("amx: the preset equals a plain loop at every step") {
  size_t index = GENERATE(range<size_t>(0, std::size(allTypes)));
  const char *presets[] = {
      "amx", "amx{block-factors=32,32,32}",  "amx{block-factors=16,48,24}",
      "amx", "amx{block-factors=64,16,128}", "amx{block-factors=24,40,20 threads=2}"};
  std::mt19937 random(index);
  int64_t m = 1 + random() % 70, n = 1 + random() % 70, k = 1 + random() % 150;
  bool dynamic = index == 3;
  std::string source = matmul(allTypes[index], dynamic ? "?" : std::to_string(m), n,
                              dynamic ? "?" : std::to_string(k));
  Product(allTypes[index], m, n, k, random).check(source, presets[index], "result0");
  CHECK_HOLDS(show(source, {"-p", presets[index], "--emit", "asm"}), allTypes[index].instruction);
}

TEST_CASE(
    "amx: the K loop of a 256^3 bf16 matmul has no tile store, and one load for each multiply") {
  std::string assembly = show(matmul(bf16, "256", 256, "256"),
                              {"-p", "amx", "--emit", "asm", "--target", "sapphirerapids"});
  size_t multiply = assembly.find("tdpbf16ps"), start = assembly.rfind("\n.LBB", multiply) + 1;
  REQUIRE(multiply != std::string::npos);
  std::string label = assembly.substr(start, assembly.find(':', start) - start);
  size_t end = assembly.find(label + "\n", multiply);
  REQUIRE(end != std::string::npos);
  llvm::StringRef loop = llvm::StringRef(assembly).slice(start, end);
  INFO(loop.str());
  CHECK(loop.count("tdpbf16ps") == llvm::StringRef(assembly).count("tdpbf16ps"));
  CHECK(loop.count("tilestored") == 0);
  CHECK(loop.count("tileloadd") <= loop.count("tdpbf16ps"));
}

TEST_CASE("amx: a summed batch, and a narrow result of one element, become tile multiplies") {
  std::string summed = R"(
    !a = tensor<3x5x17xbf16>
    !b = tensor<3x17x9xbf16>
    !c = tensor<5x9xf32>
    func.func @f(%a: !a, %b: !b, %c: !c) -> !c {
      %r = linalg.batch_reduce_matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !c
      return %r : !c
    })";
  for (const std::string &source : {summed, matmulSource("1", "1", "7", "bf16", "bf16")}) {
    REQUIRE(llvm::StringRef(show(source, {"-p", "amx"})).contains("tdpbf16ps"));
    CHECK_HOLDS(onSource("run", source, {"-p", "amx", "--compare"}).err, "are the input's");
  }
}

TEST_CASE("amx: what no tile multiplies becomes FMA") {
  std::string source = matmulSource("20", "18", "5");
  CHECK_HOLDS(show(source, {"-p", "amx", "--step", "tile-contract-to-dot"}), "vector.fma");
  CHECK_HOLDS(onSource("run", source, {"-p", "amx", "--compare"}).err, "are the input's");
}

TEST_CASE("amx: loads of an odd number of bf16 compile, and keep their values") {
  std::string source = R"(
    !v = vector<33xbf16>
    func.func @f(%m: memref<2x33xbf16>, %rounds: index) -> (bf16, bf16) {
      %0 = arith.constant 0 : index
      %1 = arith.constant 1 : index
      %a = vector.load %m[%0, %0] : memref<2x33xbf16>, !v
      %b = vector.load %m[%1, %0] : memref<2x33xbf16>, !v
      %r:2 = scf.for %i = %0 to %rounds step %1 iter_args(%x = %a, %y = %b) -> (!v, !v) {
        vector.store %x, %m[%0, %0] : memref<2x33xbf16>, !v
        scf.yield %y, %x : !v, !v
      }
      %p = vector.extract %r#0[32] : bf16 from !v
      %q = vector.extract %r#1[32] : bf16 from !v
      return %p, %q : bf16, bf16
    })";
  CHECK_HOLDS(show(source, {"-p", "none", "--emit", "asm", "--target", "sapphirerapids"}), "ret");
  Result swapped =
      onSource("run", source, {"-p", "none", "--input", "iota", "--input", "3", "--json"});
  CHECK(jsonAt(swapped, "outputs/0/values/0") == "65");
  CHECK(jsonAt(swapped, "outputs/1/values/0") == "32");
}

TEST_CASE("amx: a masked contraction of whole tiles is right") {
  Result result = onSource("run", R"(
    !in = vector<16x16x2xbf16>
    !sum = vector<16x16xf32>
    !mask = vector<16x16x16x2xi1>
    func.func @f(%a: !in, %b: !in, %c: !sum, %m: !mask) -> !sum {
      %r = vector.mask %m { vector.contract {
          indexing_maps = [affine_map<(m, n, k, v) -> (m, k, v)>, affine_map<(m, n, k, v) -> (k, n, v)>, affine_map<(m, n, k, v) -> (m, n)>],
          iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
          %a, %b, %c : !in, !in into !sum } : !mask -> !sum
      return %r : !sum
    })",
                           {"-p", "amx", "--compare"});
  CHECK_HOLDS(result.err, "are the input's");
}

TEST_CASE("amx: unpacked contractions of any size become tile multiplies") {
  FlatKernel kernel = GENERATE(FlatKernel{bf16, 24, 32, 24, 24, 32, 6, 1},
                               FlatKernel{allTypes[4], 4, 20, 32, 4, 10, 8, 2});
  std::string pipeline = "tile-amx-fit,tile-amx-unsigned,convert-vector-to-amx,tile-amx-keep-tiles";
  std::mt19937 random(kernel.k);
  Product(kernel.types, kernel.m, kernel.n, kernel.k, random)
      .check(kernel.text(), pipeline, "arg2");
  std::string ir = show(kernel.text(), {"-p", pipeline});
  llvm::StringRef loop = llvm::StringRef(ir).split("scf.for").second.split("scf.yield").first;
  CHECK_HOLDS(loop, "amx.tile_mul");
  CHECK(!loop.contains("vector.contract"));
  CHECK(!loop.contains("alloca("));
  if (kernel.unrolled == 1)
    CHECK(!loop.contains("amx.tile_store"));
}

TEST_CASE("flat pairs: they equal a plain loop, with their shuffles outside the K loop") {
  size_t type = GENERATE(0, 2, 3, 4, 5);
  int64_t lanes = GENERATE(8, 16), depth = allTypes[type].isInteger() ? 4 : 2;
  std::mt19937 random(type * 100 + lanes);
  int64_t m = 1 + random() % 2, pairs = 1 + random() % 2, unrolled = 1 + random() % 2;
  FlatKernel kernel{allTypes[type], m, 2 * pairs * lanes, 6 * depth, 1, lanes, depth, unrolled};
  std::string pipeline = "tile-contract-to-dot{target=sapphirerapids}";
  Product(kernel.types, m, kernel.n, kernel.k, random).check(kernel.text(), pipeline, "arg2");
  std::string ir = show(kernel.text(), {"-p", pipeline});
  INFO(ir);
  auto [before, rest] = llvm::StringRef(ir).split("scf.for");
  auto [loop, after] = rest.split("scf.yield");
  CHECK(std::cmp_equal(before.count("vector.shuffle"), 2 * m * pairs));
  CHECK(std::cmp_equal(after.count("vector.shuffle"), 2 * m * pairs));
  CHECK(std::cmp_greater_equal(loop.count("avx512.dot") + loop.count("vpdpb"),
                               2 * m * pairs * unrolled));
}
