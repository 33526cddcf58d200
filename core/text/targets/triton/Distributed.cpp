// The layouts of tiles in registers. Each is built from the inside out: the bits of the register,
// the lane and the warp take turns at doubling what is covered along some dimension.
#include "core/base/Error.h"
#include "core/text/targets/triton/Encodings.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

namespace tilescope::triton {

namespace {

enum Level : uint8_t { Block, Warp, Lane, Register };
using Levels = std::array<Bases, 4>;

constexpr int deepestParent = 8;

class Tiling {
public:
  explicit Tiling(const Indices &shape) : shape(shape), rank(shape.size()), covered(rank, 1) {}

  /// Lays `count` times what is covered side by side along `dimension`.
  void repeat(Level level, size_t dimension, int64_t count) {
    for (; count > 1; count /= 2) {
      levels[level].push_back(basisAlong(rank, dimension, covered[dimension]));
      covered[dimension] = std::min(2 * covered[dimension], int64_t(1) << 40);
    }
  }
  void copy(Level level, int64_t count) {
    for (; count > 1; count /= 2)
      levels[level].emplace_back(rank, 0);
  }
  /// Each dimension in `order`, but that owners along `copied` hold the same.
  void spread(Level level, const Indices &counts, const Indices &order,
              std::optional<size_t> copied = {}) {
    for (size_t dimension : order)
      if (dimension == copied)
        copy(level, counts[dimension]);
      else
        repeat(level, dimension, counts[dimension]);
  }
  /// Further registers cover `dimension` up to `extent`.
  void fill(size_t dimension, int64_t extent) {
    repeat(Register, dimension, extent / covered[dimension]);
  }

  /// Fills one block's part in `order`. Owners that reach past it hold copies.
  Levels finish(const Cluster &cluster, const Indices &order) {
    Indices part = cluster.partOf(shape);
    for (size_t dimension : order)
      fill(dimension, part[dimension]);
    for (Bases &bases : levels)
      for (Indices &basis : bases)
        for (auto [step, extent] : llvm::zip(basis, part))
          step %= extent;
    levels[Block] = cluster.basesIn(shape);
    return levels;
  }

  const Indices &shape;
  size_t rank;
  Indices covered;
  Levels levels;
};

Indices lastFirst(size_t rank) {
  Indices order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  return order;
}

/// Which matrix of a product a layout is for, and that matrix's dimensions.
struct Matrix {
  /// 0 for A and 1 for B.
  std::optional<int64_t> operand;
  /// How many neighbours along K a lane holds.
  int64_t kWidth = 0;
  size_t rank = 2;

  size_t rows() const { return rank - 2; }
  size_t columns() const { return rank - 1; }
  size_t k() const { return operand == 1 ? rows() : columns(); }
  /// The other one: M of A, and N of B.
  size_t outer() const { return operand == 1 ? columns() : rows(); }
  std::optional<size_t> copied() const { return operand ? std::optional(k()) : std::nullopt; }
  /// The order in which further registers repeat it.
  Indices order() const {
    Indices dimensions = lastFirst(rank);
    if (operand == 1)
      std::swap(dimensions[0], dimensions[1]);
    return dimensions;
  }
};

/// Every block needs the whole of K.
Cluster clusterOf(AttributeFields &fields, const Matrix &matrix) {
  Cluster cluster(fields, matrix.rank);
  if (matrix.operand)
    for (Indices &basis : cluster.bases)
      basis[matrix.k()] = 0;
  return cluster;
}

Levels blocked(AttributeFields &fields, Tiling &tiling, const Matrix &matrix) {
  Indices order = fields.order("order", tiling.rank),
          patch = fields.powersOfTwo("sizePerThread", tiling.rank);
  if (matrix.operand)
    patch[matrix.k()] = tiling.shape[matrix.k()];
  tiling.spread(Register, patch, order);
  tiling.spread(Lane, fields.powersOfTwo("threadsPerWarp", tiling.rank), order, matrix.copied());
  tiling.spread(Warp, fields.powersOfTwo("warpsPerCTA", tiling.rank), order, matrix.copied());
  return tiling.finish(clusterOf(fields, matrix), order);
}

Levels nvidiaMma(AttributeFields &fields, Tiling &tiling, const Matrix &matrix) {
  bool hopper = fields.oneOf("versionMajor", {2, 3}) == 3;
  fields.number("versionMinor", 0);
  Indices instruction = fields.powersOfTwo("instrShape", hopper ? 3 : tiling.rank);
  if (hopper && (matrix.operand == 1 || tiling.rank != 2))
    fields.refuse("of version 3 has two dimensions, and takes B from shared memory");
  int64_t m = instruction[hopper ? 0 : matrix.rows()],
          n = instruction[hopper ? 1 : matrix.columns()];
  if (m < 8 || n < 8)
    fields.refuse("has an instrShape smaller than 8x8");
  // Four lanes lie along the fast dimension, and eight across it.
  int64_t width = matrix.operand ? matrix.kWidth : 2;
  tiling.repeat(Register, matrix.k(), width);
  tiling.repeat(Lane, matrix.k(), 4);
  tiling.repeat(Lane, matrix.outer(), 8);
  tiling.fill(matrix.outer(), !matrix.operand ? m : matrix.operand == 0 ? 16 : 8);
  tiling.fill(matrix.k(), matrix.operand ? 8 * width : n);
  Indices warpOrder = lastFirst(tiling.rank);
  if (hopper)
    std::ranges::reverse(warpOrder);
  tiling.spread(Warp, fields.powersOfTwo("warpsPerCTA", tiling.rank), warpOrder, matrix.copied());
  return tiling.finish(clusterOf(fields, matrix), matrix.order());
}

Indices tilesPerWarp(AttributeFields &fields, size_t rank) {
  return fields.has("tilesPerWarp") ? fields.powersOfTwo("tilesPerWarp", rank) : Indices(rank, 1);
}

/// What AMD's layouts do beyond one instruction: a warp's tiles, then the warps. Their blocks may
/// split K.
Levels amdWarps(AttributeFields &fields, Tiling &tiling, const Matrix &matrix) {
  Indices tiles = tilesPerWarp(fields, tiling.rank);
  Indices warps = fields.powersOfTwo("warpsPerCTA", tiling.rank);
  if (matrix.operand) {
    tiling.repeat(Register, matrix.outer(), tiles[matrix.outer()]);
    tiling.spread(Warp, warps, lastFirst(tiling.rank), matrix.k());
  } else {
    tiling.repeat(Register, matrix.columns(), tiles[matrix.columns()]);
    tiling.repeat(Warp, matrix.columns(), warps[matrix.columns()]);
    tiling.fill(matrix.columns(), tiling.shape[matrix.columns()]);
    tiling.repeat(Register, matrix.rows(), tiles[matrix.rows()]);
    tiling.repeat(Warp, matrix.rows(), warps[matrix.rows()]);
    if (tiling.rank == 3)
      tiling.repeat(Warp, 0, warps[0]);
  }
  return tiling.finish(Cluster(fields, tiling.rank), matrix.order());
}

Levels amdMfma(AttributeFields &fields, Tiling &tiling, const Matrix &matrix) {
  constexpr int64_t lanes = 64;
  fields.oneOf(fields.has("versionMajor") ? "versionMajor" : "version", {1, 2, 3, 4});
  fields.number("versionMinor", 0);
  Indices instruction =
      fields.powersOfTwo("instrShape", fields.numbers("instrShape").size() == 2 ? 2 : 3);
  int64_t m = instruction[0], n = instruction[1];
  if (m * n != 256 && (m != 32 || n != 32))
    fields.refuse("has an instrShape that starts with none of 32x32, 16x16, 4x64 and 64x4");
  bool transposed = fields.flag("isTransposed");
  int64_t height = fields.oneOf("elementBitWidth", {32, 64}, 32) == 64 ? 1 : 4;
  if (matrix.operand) {
    int64_t side = matrix.operand == 0 ? m : n;
    tiling.repeat(Register, matrix.k(), matrix.kWidth);
    tiling.repeat(Lane, matrix.outer(), side);
    tiling.repeat(Lane, matrix.k(), lanes / side);
    if (side == lanes)
      tiling.repeat(Register, matrix.k(), 16);
    tiling.fill(matrix.k(), tiling.shape[matrix.k()]);
    return amdWarps(fields, tiling, matrix);
  }
  size_t down = matrix.rows(), across = matrix.columns();
  if (transposed) {
    std::swap(down, across);
    std::swap(m, n);
  }
  tiling.repeat(Register, down, height);
  tiling.repeat(Lane, across, n);
  tiling.repeat(Lane, down, lanes / n);
  tiling.fill(down, m);
  return amdWarps(fields, tiling, matrix);
}

Levels amdWmma(AttributeFields &fields, Tiling &tiling, const Matrix &matrix) {
  bool first = fields.oneOf("version", {1, 2, 3}) == 1;
  Indices instruction =
      fields.has("instrShape") ? fields.powersOfTwo("instrShape", 3) : Indices{16, 16, 16};
  if (instruction[0] != 16 || instruction[1] != 16)
    fields.refuse("has an instrShape that does not start with 16x16");
  size_t down = matrix.rows(), across = matrix.columns();
  if (fields.flag("isTranspose"))
    std::swap(down, across);
  if (matrix.operand) {
    tiling.repeat(Register, matrix.k(), matrix.kWidth);
    tiling.repeat(Lane, matrix.outer(), 16);
    if (first)
      tiling.copy(Lane, 2);
    else
      tiling.repeat(Lane, matrix.k(), 2);
    // A warp with several tiles takes the whole of K first, or in version 1 half of it.
    bool severalTiles = tilesPerWarp(fields, tiling.rank)[matrix.outer()] > 1;
    int64_t depth = std::max(instruction[2], severalTiles ? tiling.shape[matrix.k()] : 0);
    tiling.fill(matrix.k(), first ? depth / 2 : depth);
  } else {
    tiling.repeat(Lane, across, 16);
    // The two halves of the warp have every other row, or eight rows each.
    tiling.repeat(first ? Lane : Register, down, first ? 2 : 8);
    tiling.repeat(first ? Register : Lane, down, first ? 8 : 2);
  }
  return amdWarps(fields, tiling, matrix);
}

Levels intelDpas(AttributeFields &fields, Tiling &tiling, const Matrix &matrix) {
  int64_t m = fields.powerOfTwo("repeatCount"), n = fields.powerOfTwo("executionSize"),
          perChannel = fields.oneOf("opsPerChan", {1, 2, 4}),
          k = fields.powerOfTwo("systolicDepth") * perChannel,
          lanes = fields.powerOfTwo("threadsPerWarp");
  // The printer adds the sizes that follow from the other fields.
  for (const char *derived : {"A", "B", "C"})
    if (fields.has(derived))
      fields.numbers(derived);
  int64_t height = matrix.operand == 1 ? k : m, width = matrix.operand == 0 ? k : n;
  // A lane holds 16 bits of a row of A together, and 32 bits of a column of B.
  int64_t packed = matrix.operand == 0 && perChannel == 4 ? 2 : 1;
  int64_t stacked = matrix.operand == 1 ? perChannel : 1;
  if (lanes < width / packed)
    fields.refuse("has fewer threadsPerWarp than its instruction is wide");
  tiling.repeat(Register, matrix.columns(), packed);
  tiling.repeat(Register, matrix.rows(), stacked);
  tiling.repeat(Lane, matrix.columns(), width / packed);
  int64_t laneRows = lanes * packed / width, rows = std::min(laneRows, height / stacked);
  tiling.repeat(Lane, matrix.rows(), rows);
  tiling.copy(Lane, laneRows / std::max<int64_t>(rows, 1));
  tiling.fill(matrix.rows(), height);

  Indices cluster = fields.powersOfTwo("repCluster", tiling.rank);
  if (matrix.operand)
    cluster[matrix.k()] = 1;
  tiling.spread(Register, cluster, lastFirst(tiling.rank));
  tiling.spread(Warp, fields.powersOfTwo("warpsPerCTA", tiling.rank), lastFirst(tiling.rank),
                matrix.copied());
  return tiling.finish(clusterOf(fields, matrix), matrix.order());
}

bool isZero(const Indices &basis) { return llvm::count(basis, 0) == std::ssize(basis); }

Levels linear(AttributeFields &fields, Tiling &tiling) {
  for (auto [bases, key] :
       llvm::zip(tiling.levels, std::array{"block", "warp", "lane", "register"})) {
    bases = fields.bases(key, tiling.rank);
    for (const Indices &basis : bases)
      for (auto [step, covered] : llvm::zip(basis, tiling.covered))
        covered = std::max<int64_t>(covered, llvm::NextPowerOf2(step));
  }
  // It repeats first along the dimensions that its registers take first.
  Bases &registers = tiling.levels[Register];
  Indices order;
  for (const Indices &basis : registers)
    if (!isZero(basis))
      order.push_back(llvm::find_if(basis, [](int64_t step) { return step; }) - basis.begin());
  llvm::append_range(order, lastFirst(tiling.rank));
  for (size_t dimension : order)
    tiling.fill(dimension, tiling.shape[dimension]);

  auto cutDown = [&](Indices &basis) {
    bool stepped = !isZero(basis);
    for (auto [step, extent] : llvm::zip(basis, tiling.shape))
      step %= extent;
    return stepped && isZero(basis);
  };
  Bases kept;
  for (Indices &basis : registers)
    if (!cutDown(basis))
      kept.push_back(basis);
  registers = kept;
  for (Bases &bases : tiling.levels)
    llvm::for_each(bases, cutDown);
  return tiling.levels;
}

llvm::Expected<Levels> levelsOf(llvm::StringRef attribute, const Indices &shape, Matrix matrix,
                                int depth);

llvm::Expected<Levels> slice(AttributeFields &fields, Indices shape, int depth) {
  size_t dimension = fields.number("dim");
  llvm::StringRef parent = fields.text("parent");
  if (dimension > shape.size())
    fields.refuse(formatText("has dim = {0}, which its parent lacks", dimension));
  if (llvm::Error error = fields.finish())
    return error;
  shape.insert(shape.begin() + dimension, 1);
  llvm::Expected<Levels> levels = levelsOf(parent, shape, {}, depth + 1);
  if (!levels)
    return levels;
  for (Bases &bases : *levels)
    for (Indices &basis : bases)
      basis.erase(basis.begin() + dimension);
  std::erase_if((*levels)[Register], isZero);
  return levels;
}

llvm::Expected<Levels> dotOperand(AttributeFields &fields, const Indices &shape, int depth) {
  Matrix matrix{fields.oneOf("opIdx", {0, 1})};
  llvm::StringRef parent = fields.text("parent"), kind = AttributeFields(parent).kind();
  matrix.kWidth = kind == "blocked" || kind == "dpas" ? fields.number("kWidth", 0)
                                                      : fields.powerOfTwo("kWidth");
  if (llvm::is_contained({"slice", "dot_op", "linear"}, kind))
    fields.refuse("cannot have a parent of the kind " + kind);
  if (llvm::Error error = fields.finish())
    return error;
  return levelsOf(parent, shape, matrix, depth + 1);
}

llvm::Expected<Levels> levelsOf(llvm::StringRef attribute, const Indices &shape, Matrix matrix,
                                int depth) {
  using Reader = Levels (*)(AttributeFields &, Tiling &, const Matrix &);
  static const llvm::StringMap<Reader> readers{{"blocked", blocked},
                                               {"nvidia_mma", nvidiaMma},
                                               {"amd_mfma", amdMfma},
                                               {"amd_wmma", amdWmma},
                                               {"dpas", intelDpas}};
  AttributeFields fields(attribute);
  llvm::StringRef kind = fields.kind();
  if (depth > deepestParent)
    return makeError("{0} has more than {1} parents", fields.name(), deepestParent);
  if (kind == "slice")
    return slice(fields, shape, depth);
  if (kind == "dot_op")
    return dotOperand(fields, shape, depth);
  Reader reader = readers.lookup(kind);
  if (!reader && kind != "linear")
    return makeError("Tilescope does not know the layout {0}",
                     fields.name().empty() ? attribute : fields.name());
  matrix.rank = shape.size();
  bool isMatrix = matrix.operand || (reader && reader != blocked);
  if (isMatrix && matrix.rank != 2 && matrix.rank != 3)
    return makeError("{0} is for a matrix or a batch of them, not for {1}", fields.name(),
                     shapeText(shape));
  Tiling tiling(shape);
  Levels levels = reader ? reader(fields, tiling, matrix) : linear(fields, tiling);
  if (llvm::Error error = fields.finish())
    return error;
  return levels;
}

} // namespace

llvm::Expected<Layout> readDistributed(llvm::StringRef attribute, const Indices &shape) {
  constexpr size_t mostThreadBits = 16, mostRegisterBits = 24;
  if (llvm::Error error = checkShape(shape))
    return error;
  llvm::Expected<Levels> levels = levelsOf(attribute, shape, {}, 0);
  if (!levels)
    return levels.takeError();
  auto &[blocks, warps, lanes, registers] = *levels;
  if (blocks.size() + warps.size() + lanes.size() > mostThreadBits ||
      registers.size() > mostRegisterBits)
    return makeError("the layout is past the limit of 2^{0} threads and 2^{1} registers",
                     mostThreadBits, mostRegisterBits);
  std::vector<LinearAxis> axes{
      {"block", blocks}, {"warp", warps}, {"lane", lanes}, {"register", registers}};
  return Layout::linear(shape, llvm::ArrayRef(axes).drop_front(blocks.empty()));
}

} // namespace tilescope::triton
