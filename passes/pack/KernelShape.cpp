#include "passes/pack/KernelShape.h"

#include "core/base/Error.h"
#include "passes/cpu/DotProducts.h"
#include "passes/x86/ByteDot.h"

using namespace mlir;
using llvm::divideCeilSigned;

namespace tilescope {

/// More rows than this share too few sets of the level 1 cache when A's stride is a power of two.
constexpr int64_t mostRows = 12;
/// With fewer rows, the loads of B outrun the level 2 cache.
constexpr int64_t fewestRows = 4;
/// Two multipliers with a latency of four cycles.
constexpr double busySums = 8;

int64_t lanesOf(const Matmul &matmul, const Machine &cpu) {
  return cpu.vectorBits / matmul.elementType(matmul.init).getIntOrFloatBitWidth();
}

llvm::Error checkSizes(StringRef option, ArrayRef<int64_t> sizes, size_t count) {
  if (!sizes.empty() && sizes.size() != count)
    return makeError("{0} has {1} values; it needs {2}", option, sizes.size(), count);
  for (int64_t size : sizes)
    if (size < 1 || size > 512)
      return makeError("{0} holds {1}; each must be from 1 to 512", option, size);
  return llvm::Error::success();
}

bool hasDotProduct(const Contraction &contraction, const Machine &cpu) {
  Type input = contraction.elementType(contraction.lhs);
  return hasDotFor(input, cpu) && sumsInWords(input, contraction.elementType(contraction.rhs),
                                              contraction.elementType(contraction.init));
}

bool runsAlongK(const Contraction &contraction) {
  int64_t rows = contraction.extent(contraction.m), depth = contraction.extent(contraction.k);
  auto endsInK = [&](OpOperand *operand) {
    SmallVector<unsigned> loops = contraction.loopsOf(operand);
    llvm::erase_if(loops, [&](unsigned loop) { return contraction.extent(loop) == 1; });
    return loops.back() == contraction.k.back();
  };
  return ShapedType::isStatic(rows) && rows <= fewestRows && contraction.k.size() == 1 &&
         (ShapedType::isDynamic(depth) || depth >= 64) && endsInK(contraction.lhs) &&
         endsInK(contraction.rhs);
}

llvm::Error declineAlongK(const Contraction &contraction) {
  if (!runsAlongK(contraction))
    return llvm::Error::success();
  return makeError("M is {0} and K is innermost in both inputs, so they are best read as they are",
                   contraction.extent(contraction.m));
}

std::optional<unsigned> rowLoopOf(const Matmul &matmul) {
  for (unsigned loop : llvm::reverse(matmul.m))
    if (matmul.extent(loop) != 1)
      return loop;
  return std::nullopt;
}

/// The extent of the row loop, with a large number for a dynamic one.
static int64_t rowCount(const Matmul &matmul) {
  std::optional<unsigned> loop = rowLoopOf(matmul);
  int64_t rows = loop ? matmul.extent(*loop) : 1;
  return ShapedType::isDynamic(rows) ? 1 << 20 : rows;
}

llvm::Expected<Type> widerInputType(const Matmul &matmul, const Machine &cpu) {
  Type left = matmul.elementType(matmul.lhs), right = matmul.elementType(matmul.rhs),
       sum = matmul.elementType(matmul.init);
  bool bytes = left.isInteger(8) && hasDotProduct(matmul, cpu) && !hasMixedInt8Dot(cpu);
  if (!bytes && hasDotProduct(matmul, cpu))
    return makeError("{0} has a dot product for {1}", cpu.name, left);
  if (!bytes && (!sum.isF32() || (left == sum && right == sum)))
    return makeError("no wider type makes {0} times {1} into {2} quicker", left, right, sum);
  if (llvm::Error reason = declineAlongK(matmul))
    return reason;
  if (bytes && rowCount(matmul) <= fewestRows)
    return makeError("M is {0}, so no byte of B is used often", rowCount(matmul));
  return bytes ? IntegerType::get(sum.getContext(), 16) : sum;
}

int64_t tileRows(const Matmul &matmul, const Machine &cpu, int64_t columns) {
  int64_t vectors = divideCeilSigned(columns, lanesOf(matmul, cpu)), rows = rowCount(matmul);
  // Without vpdpbusd, each operand is split into its even and odd bytes.
  Type input = matmul.elementType(matmul.rhs);
  bool splits = input.isInteger() && !input.isInteger(16) && !hasMixedInt8Dot(cpu);
  bool isX86WithoutFma = cpu.has("sse2") && !cpu.has("fma");
  bool fuses = input.isInteger() ? hasMixedInt8Dot(cpu) : !isX86WithoutFma;
  int64_t copies = splits ? 2 : 1, temporaries = fuses ? 1 : 2;
  int64_t free = cpu.vectorRegisters - (splits ? 4 : temporaries);
  // One operand is held in registers while the other streams past it.
  if (rows <= fewestRows && rows * (vectors + copies) + 6 <= free)
    return rows;
  int64_t most =
      std::clamp<int64_t>((free - vectors * copies) / vectors, 1, std::min(rows, mostRows));
  // Among few tiles, a last one that is too low to keep the multipliers busy matters.
  int64_t tiles = divideCeilSigned(rows, most), even = divideCeilSigned(rows, tiles);
  bool starves = rows % most > 0 && rows % most * vectors < busySums;
  return tiles <= 4 && starves && even >= fewestRows ? even : most;
}

int64_t widestTile(const Matmul &matmul, const Machine &cpu) {
  int64_t lanes = lanesOf(matmul, cpu), vectors = cpu.vectorRegisters / 2;
  while (vectors > 1 &&
         tileRows(matmul, cpu, vectors * lanes) < std::min(rowCount(matmul), fewestRows))
    --vectors;
  return vectors * lanes;
}

int64_t panelWidth(const Matmul &matmul, const Machine &cpu) {
  int64_t lanes = lanesOf(matmul, cpu), columns = matmul.extent(matmul.n.back());
  int64_t best = lanes;
  double leastCost = INFINITY;
  for (int64_t vectors = 1; vectors * lanes <= widestTile(matmul, cpu); ++vectors) {
    int64_t width = vectors * lanes, rows = tileRows(matmul, cpu, width);
    double padded = 1;
    if (ShapedType::isStatic(columns)) {
      // The last panel's tile is narrower, and may have too few sums to keep the multipliers busy.
      int64_t whole = columns / width, edge = divideCeilSigned(columns % width, lanes);
      padded = whole * vectors + (edge ? std::clamp<double>(busySums / rows, edge, vectors) : 0);
    }
    // Each product costs 1 / rows loads of B and 1 / vectors of A. Packing is quickest where a
    // panel's row is whole cache lines.
    bool wholeLines = width * matmul.elementType(matmul.rhs).getIntOrFloatBitWidth() % 512 == 0;
    double cost = padded * (1 + 0.3 / rows + 0.2 / vectors + (wholeLines ? 0 : 0.1 / rows) +
                            (llvm::isPowerOf2_64(vectors) ? 0 : 0.02));
    if (cost < leastCost)
      std::tie(best, leastCost) = std::pair(width, cost);
  }
  return best;
}

static int64_t bytesOf(const Matmul &matmul, int64_t elements) {
  return elements * matmul.elementType(matmul.rhs).getIntOrFloatBitWidth() / 8;
}

std::optional<int64_t> reductionChunk(const Matmul &matmul, const Machine &cpu) {
  int64_t depth = matmul.extent(matmul.k.back()), width = panelWidth(matmul, cpu);
  Type packed = llvm::expectedToOptional(widerInputType(matmul, cpu))
                    .value_or(matmul.elementType(matmul.rhs));
  int64_t longest = cpu.l2Bytes / 2 / (width * packed.getIntOrFloatBitWidth() / 8);
  if (matmul.k.size() > 1 || ShapedType::isDynamic(depth) || depth <= longest ||
      rowCount(matmul) <= tileRows(matmul, cpu, width))
    return std::nullopt;
  return llvm::alignTo(divideCeilSigned(depth, divideCeilSigned(depth, longest)), 64);
}

WorkSplit splitWork(const Matmul &matmul, const Machine &cpu, int64_t threads) {
  ArrayRef<unsigned> outer = ArrayRef(matmul.n).drop_back();
  int64_t panels = outer.empty() ? 1 : matmul.extent(outer.back());
  if (ShapedType::isDynamic(panels))
    return {};
  int64_t depth = matmul.extent(matmul.k), width = matmul.extent(matmul.n.back()), fitting = 1;
  // All of A is read again for each block, so a small cache gives a larger share of itself.
  int64_t blockBytes = std::clamp<int64_t>(256 << 10, cpu.l2Bytes / 4, cpu.l2Bytes / 2);
  if (ShapedType::isStatic(depth) && ShapedType::isStatic(width))
    fitting = std::clamp<int64_t>(blockBytes / bytesOf(matmul, depth * width), 1, panels);

  // Waking threads takes about as long as this many multiplies of whole registers.
  constexpr int64_t leastParallelWork = 20'000;
  int64_t products = matmul.extent(llvm::to_vector(llvm::seq(matmul.op.getNumLoops())));
  if (ShapedType::isStatic(products) &&
      bytesOf(matmul, products) < leastParallelWork * cpu.vectorBits / 8)
    threads = 1;

  auto sharesEvenly = [&](int64_t pieces) {
    return ShapedType::isDynamic(pieces) || llvm::alignTo(pieces, threads) * 15 <= pieces * 16ULL;
  };
  int64_t evenBlock = divideCeilSigned(panels, divideCeilSigned(panels, fitting));
  if (sharesEvenly(matmul.extent(matmul.batch)))
    return {evenBlock};
  if (outer.empty() && rowCount(matmul) <= fewestRows)
    return {.columnShares = threads};
  // Threads that share the panels each read all of A, which is the larger part of a tall matmul.
  if (ShapedType::isStatic(width) && matmul.extent(matmul.m) >= 8 * panels * width)
    return {evenBlock, threads};
  // Threads that share the rows each pack the same panels, so share the panels where that is even.
  int64_t panelShares = sharesEvenly(panels) || rowCount(matmul) < 2 * mostRows * threads
                            ? threads
                            : std::gcd(panels, threads);
  // The slowest thread's panels, and a fifth of one for each time that it starts on A again.
  auto cost = [&](int64_t size) {
    return divideCeilSigned(divideCeilSigned(panels, size), panelShares) * (size + 0.2);
  };
  auto sizes = llvm::to_vector(llvm::seq_inclusive<int64_t>(1, fitting));
  return {std::ranges::min(sizes, {}, cost), threads / panelShares};
}

} // namespace tilescope
