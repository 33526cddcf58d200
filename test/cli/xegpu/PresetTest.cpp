#include "test/cli/Running.h"
#include "test/tools/Respelling.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

void checkEveryStep(const std::string &source, std::vector<std::string> flags = {}) {
  flags.insert(flags.end(), {"-p", "xegpu{until=xevm}"});
  Result result = onSource("check", source, flags);
  INFO(source << result.out << result.err);
  CHECK(result.status == 0);
  CHECK(!llvm::StringRef(result.out).contains("not-run"));
}

/// The preset ends in SPIR-V, and the step before that gives the input's results.
void checkFinalForm(const std::string &source) {
  INFO(source);
  CHECK_HOLDS(onSource("show", source, {"-p", "xegpu"}).out, R"("\03\02#\07)");
  Result fitted = onSource("show", source, {"-p", "xegpu", "--step", "tile-xegpu-fit-spirv"});
  CHECK_HOLDS(fitted.out, "llvm.func");
  CHECK(!llvm::StringRef(fitted.out).contains("vector<1xf32>"));
  CHECK_HOLDS(onSource("run", source, {"-p", "xegpu", "--compare"}).err,
              "the results are the input's");
}

/// A kernel of loads, elementwise ops, transposes, reductions, `dpas`, loops and branches, whose
/// anchors have layouts that pay no heed to each other.
class RandomKernel {
public:
  explicit RandomKernel(unsigned seed) : random(seed) {
    std::string first = load(rows, columns, "f32"), second = step(first, 0);
    store(step(second, 0));
    store(pick(2) ? first : second);
  }

  std::string text() const {
    return formatText(R"(!v = vector<{0}x{1}xf32>
gpu.module @m {{
gpu.func @k({2}) kernel {{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c2 = arith.constant 2 : index
%block = gpu.block_id x
%first = arith.cmpi eq, %block, %c0 : index
{3}gpu.return
}
}
)",
                      rows, columns, llvm::join(arguments, ", "), body);
  }

private:
  int pick(int count) { return random() % count; }
  std::string fresh() { return formatText("%v{0}", ++names); }

  template <class... Args>
  std::string emit(const char *pattern, Args... args) {
    std::string name = fresh();
    body += name + " = " + formatText(pattern, args...) + "\n";
    return name;
  }

  /// A descriptor of a new argument, and its type.
  std::pair<std::string, std::string> describe(int height, int width, const char *element,
                                               bool stated) {
    int down = std::min(1 << pick(3), height / 16), across = 4 / down;
    std::string layout =
        formatText(", #xegpu.layout<sg_layout = [{0}, {1}], sg_data = [16, 16]{2}>", down, across,
                   pick(3) ? "" : ", order = [0, 1]");
    std::string type = formatText("!xegpu.tensor_desc<{0}x{1}x{2}{3}>", height, width, element,
                                  stated && width >= 16 * across ? layout : "");
    arguments.push_back(formatText("{0}: memref<{1}x{2}x{3}>", fresh(), height, width, element));
    auto [name, memory] = llvm::StringRef(arguments.back()).split(": ");
    return {emit("xegpu.create_nd_tdesc {0} : {1} -> {2}", name, memory, type), type};
  }

  std::string load(int height, int width, const char *element) {
    auto [descriptor, type] = describe(height, width, element, pick(3) > 0);
    return emit("xegpu.load_nd {0}[0, 0] : {1} -> vector<{2}x{3}x{4}>", descriptor, type, height,
                width, element);
  }

  void store(const std::string &value) {
    auto [descriptor, type] = describe(rows, columns, "f32", true);
    body += formatText("xegpu.store_nd {0}, {1}[0, 0] : !v, {2}\n", value, descriptor, type);
  }

  std::string reduceAndSpread(const std::string &x) {
    int dim = pick(2), kept = dim ? rows : columns;
    std::string start = emit("arith.constant dense<1.0> : vector<{0}xf32>", kept);
    std::string sum = emit("vector.multi_reduction <add>, {0}, {1} [{2}] : !v to vector<{3}xf32>",
                           x, start, dim, kept);
    std::string type = formatText(dim ? "vector<{0}x1xf32>" : "vector<1x{0}xf32>", kept);
    return emit("vector.broadcast {0} : {1} to !v",
                emit("vector.shape_cast {0} : vector<{1}xf32> to {2}", sum, kept, type), type);
  }

  std::string structured(const std::string &x) {
    std::string inner = fresh(), other = fresh(), result;
    int kind = pick(3);
    if (kind == 0) {
      result =
          emit("scf.for {0} = %c0 to %c2 step %c1 iter_args({1} = {2}) -> !v {{", other, inner, x);
      body += formatText("scf.yield {0} : !v\n}\n", step(inner, 1));
    } else if (kind == 1) {
      result = emit("scf.if %first -> !v {{");
      body += formatText("scf.yield {0} : !v\n} else {{\nscf.yield {1} : !v\n}\n", step(x, 1), x);
    } else {
      result = fresh();
      body += formatText(R"({0}:2 = scf.while ({1} = {2}, %i = %c0) : (!v, index) -> (!v, index) {{
%more = arith.cmpi ult, %i, %c2 : index
scf.condition(%more) {1}, %i : !v, index
} do {{
^body({1}: !v, %i: index):
%next = arith.addi %i, %c1 : index
)",
                         result, inner, x);
      body += formatText("scf.yield {0}, %next : !v, index\n}\n", step(inner, 1));
      result += "#0";
    }
    return result;
  }

  std::string step(const std::string &x, int depth) {
    std::string other;
    switch (pick(depth ? 4 : 6)) {
    case 0:
      other = load(rows, columns, "f32");
      break;
    case 1:
      other = emit("vector.transpose {0}, [1, 0] : vector<{1}x{2}xf32> to !v",
                   load(columns, rows, "f32"), columns, rows);
      break;
    case 2:
      other = reduceAndSpread(x);
      break;
    case 3: {
      std::string a = load(rows, 32, "f16"), b = load(32, columns, "f16");
      return emit("xegpu.dpas {0}, {1}, {2} : vector<{3}x32xf16>, vector<32x{4}xf16>, !v -> !v", a,
                  b, x, rows, columns);
    }
    default:
      return structured(x);
    }
    return emit("arith.subf {0}, {1} : !v", x, other);
  }

  std::mt19937 random;
  int rows = 32, columns = 64, names = 0;
  std::vector<std::string> arguments;
  std::string body;
};

} // namespace

TEST_CASE("xegpu: the preset repairs each conflict, and is right at every step") {
  for (const std::string &file : filesBelow(sourcePath("test/cases/xegpu/conflicts"))) {
    std::string source = readFile(file);
    bool loads = engineVersion() == 22 || !llvm::StringRef(source).contains("xegpu.get_desc_op");
    if (loads && !llvm::StringRef(file).contains("shape-not-divisible"))
      checkEveryStep(source);
  }
}

TEST_CASE("xegpu: the preset takes the kernels that MLIR's passes cannot") {
  for (const std::string &file : filesBelow(sourcePath("test/cases/xegpu/kernels")))
    checkEveryStep(readFile(file));
}

TEST_CASE("xegpu: random kernels with random layouts are right at every step") {
  for (unsigned seed = 0; seed < 4; ++seed)
    checkEveryStep(RandomKernel(seed).text());
}

TEST_CASE("xegpu: a matmul of any size is right at every step, and ends in SPIR-V") {
  checkEveryStep(matmulSource("37", "21", "50", "i8", "i32"));
  checkEveryStep(matmulSource("?", "?", "?", "f16"),
                 {"--input", "130x50", "--input", "50x9", "--input", "130x9"});
  checkEveryStep(matmulSource("37", "21", "50"));
  checkEveryStep(matmulSource("4", "4", "0", "f16"));
  checkFinalForm(matmulSource("33", "70", "20", "bf16", "f32"));
  checkFinalForm(matmulSource("33", "70", "20", "bf16", "bf16"));
  checkFinalForm(matmulSource("?", "?", "?", "i32", "i32"));
}

TEST_CASE("xegpu: batches, vectors and types that dpas lacks run on the GPU") {
  auto source = [](const char *op, const char *a, const char *b, const char *c) {
    return formatText(R"(func.func @f(%a: memref<{1}>, %b: memref<{2}>, %c: memref<{3}>) {{
  linalg.{0} ins(%a, %b : memref<{1}>, memref<{2}>) outs(%c : memref<{3}>)
  return
})",
                      op, a, b, c);
  };
  checkFinalForm(source("batch_matmul indexing_maps = [affine_map<(b, m, n, k) -> (b, k, m)>, "
                        "affine_map<(b, m, n, k) -> (k, n)>, "
                        "affine_map<(b, m, n, k) -> (b, m, n)>]",
                        "3x50x37xf16", "50x21xf16", "3x37x21xf32"));
  checkFinalForm(source("batch_reduce_matmul", "3x9x50xi8", "3x50x21xi8", "9x21xi32"));
  checkFinalForm(source("matvec", "4x8xf16", "8xf16", "4xf32"));
  checkFinalForm(source("matmul", "5x9xf64", "9x3xf64", "5x3xf64"));
}

TEST_CASE("xegpu: kernels that MLIR and LLVM crash on or miscompile reach SPIR-V, and are right") {
  for (const std::string &file : filesBelow(sourcePath("test/cases/xegpu/spirv")))
    checkFinalForm(readFile(file));
}

TEST_CASE("xegpu: the preset stops with the reason at what it cannot lower") {
  Result result = onSource("steps", R"(gpu.module @m {
  gpu.func @k(%d: !xegpu.mem_desc<8x16xf32>) kernel {
    %v = arith.constant dense<1.0> : vector<8x16xf32>
    xegpu.store_matrix %v, %d[0, 0] : vector<8x16xf32>, !xegpu.mem_desc<8x16xf32>
    gpu.return
  }
})",
                           {"-p", "xegpu"});
  CHECK(result.status == 1);
  CHECK_HOLDS(result.out, "argument 0 of @k is a descriptor, and SPIR-V has no type for one");

  result = onSource("steps", R"(#l = #xegpu.layout<sg_layout = [2, 2], sg_data = [16, 32]>
gpu.module @m {
  gpu.func @k(%v: vector<2048xf32>, %d: !xegpu.mem_desc<32x64xf32>) kernel {
    %r = vector.shape_cast %v : vector<2048xf32> to vector<32x64xf32>
    xegpu.store_matrix %r, %d[0, 0] <{layout = #l}> : vector<32x64xf32>, !xegpu.mem_desc<32x64xf32>
    gpu.return
  }
})",
                    {"-p", "xegpu"});
  CHECK(result.status == 1);
  CHECK_HOLDS(result.out, "this cannot be repaired: a cast from 2048");
}
