#include "passes/xegpu/Hardware.h"

#include "core/base/Error.h"

#include "mlir/Dialect/XeGPU/Utils/XeGPUUtils.h"
#include "mlir/Dialect/XeGPU/uArch/IntelGpuXe2.h"

using namespace mlir;
using namespace mlir::xegpu::uArch;

namespace tilescope::xe {

namespace {

struct BlockLimits {
  SmallVector<int> widths, heights;
};

template <class T>
const T &instruction(const uArch *arch, InstructionKind kind) {
  return *static_cast<const T *>(arch->getInstruction(kind));
}

std::optional<BlockLimits> blockLimits(const uArch *arch, Access access, BlockForm form,
                                       Type element) {
  const auto &load =
      instruction<Subgroup2DBlockLoadInstruction>(arch, InstructionKind::Subgroup2DBlockLoad);
  const auto &store =
      instruction<Subgroup2DBlockStoreInstruction>(arch, InstructionKind::Subgroup2DBlockStore);
  int64_t bits = elementBits(element);
  if (bits != 8 && bits != 16 && bits != 32)
    return std::nullopt;
  bool transposed = form == BlockForm::Transposed;
  // Narrow elements are transposed as 32-bit units.
  Type unit = IntegerType::get(element.getContext(), transposed ? 32 : bits);
  auto found = access == Access::Store
                   ? store.getBlockWidthHeightCount(unit)
                   : load.getBlockWidthHeightCount(unit, form == BlockForm::Packed, transposed);
  if (!found)
    return std::nullopt;
  BlockLimits limits{SmallVector<int>(std::get<0>(*found)), SmallVector<int>(std::get<1>(*found))};
  if (transposed) {
    // Which lane holds the rows of a taller transposed block is not specified.
    limits = {{int(limits.widths[0] * 32 / bits)}, {arch->getSubgroupSize()}};
  } else if (bits == 8 && access == Access::Store) {
    limits.widths.push_back(32);
  } else if (bits == 32 && access != Access::Store) {
    limits.widths.push_back(8);
  }
  return limits;
}

int64_t largestDivisor(int64_t extent, ArrayRef<int> candidates) {
  int64_t best = 0;
  for (int64_t candidate : candidates)
    if (extent % candidate == 0)
      best = std::max(best, candidate);
  return best;
}

} // namespace

int64_t elementBits(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isTF32() ? 32 : element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 64;
}

llvm::Expected<Hardware> Hardware::of(Operation *op) {
  std::string chip = xegpu::getChipStr(op).value_or("pvc");
  if (chip != "pvc" && chip != "bmg")
    return makeError("the chip '{0}' is unknown; MLIR describes pvc and bmg", chip);
  return Hardware(chip == "pvc" ? PVCuArch::getInstance() : BMGuArch::getInstance());
}

int64_t Hardware::lanes() const { return arch->getSubgroupSize(); }

int64_t Hardware::packing(Type element) const {
  return std::max<int64_t>(1, arch->getGeneralPackedFormatBitSize() / elementBits(element));
}

BlockForm Hardware::formOf(const Tiling &tiling) const {
  if (!tiling.has(Kind::Lane) || tiling.rank() < 2)
    return BlockForm::Plain;
  if (tiling.visible(tiling.laneLayout).end()[-2] == lanes())
    return BlockForm::Transposed;
  return tiling.visible(tiling.laneData).end()[-2] > 1 ? BlockForm::Packed : BlockForm::Plain;
}

llvm::Expected<Dims> Hardware::blockTile(Access access, BlockForm form, Type element, Extents block,
                                         Extents preferred) const {
  if (block.size() == 1) {
    if (block[0] % lanes() != 0)
      return makeError("a block of {0} elements is no multiple of {1} lanes", block[0], lanes());
    return Dims{lanes()};
  }
  std::optional<BlockLimits> limits = blockLimits(arch, access, form, element);
  if (!limits)
    return makeError("the GPU has no such block instruction for {0}-bit elements",
                     elementBits(element));
  Dims tile = Dims(block.take_back(2));
  for (auto [dim, sizes] : llvm::enumerate(ArrayRef{limits->heights, limits->widths})) {
    int64_t extent = tile[dim];
    tile[dim] = preferred.size() < 2 ? 0 : largestDivisor(preferred.take_back(2)[dim], sizes);
    if (tile[dim] == 0 || extent % tile[dim] != 0)
      tile[dim] = largestDivisor(extent, sizes);
    if (tile[dim] == 0)
      return makeError("a {0} block cannot be cut into instruction tiles, whose {1} is one of {2}",
                       shapeText(block), dim ? "width" : "height",
                       indicesText(Dims(ArrayRef(sizes))));
  }
  return endingIn(block.size(), tile);
}

Tiling Hardware::blockLanes(BlockForm form, Type element, Extents tile) const {
  auto make = [&](Extents layout, Extents data) {
    return Tiling::lanes(endingIn(tile.size(), layout), endingIn(tile.size(), data));
  };
  if (tile.size() == 1)
    return make({lanes()}, {1});
  if (form == BlockForm::Transposed)
    return make({lanes(), 1}, {1, packing(element)});
  int64_t width = llvm::PowerOf2Ceil(tile.back());
  int64_t rows = form == BlockForm::Packed ? packing(element) : 1;
  if (width < lanes())
    return make({lanes() / width, width}, {rows, 1});
  return make({1, lanes()}, {rows, width / lanes()});
}

llvm::Expected<Dims> Hardware::dpasTile(Type element, int64_t m, int64_t n, int64_t k) const {
  int64_t bits = elementBits(element);
  if (bits != 8 && bits != 16 && !element.isTF32())
    return makeError("dpas multiplies f16, bf16, tf32 and 8-bit integers, not {0}", element);
  const auto &dpas =
      instruction<SubgroupMatrixMultiplyAcc>(arch, InstructionKind::SubgroupMatrixMultiplyAcc);
  Type unit = IntegerType::get(element.getContext(), bits);
  // The uArch lists every M up to 8, of which OpenCL exposes the powers of two.
  Dims tile{std::gcd<int64_t>(m, dpas.getSupportedM(unit).back()), dpas.getSupportedN(unit)[0],
            dpas.getSupportedK(unit)[0]};
  if (n % tile[1] != 0 || k % tile[2] != 0)
    return makeError("a subgroup's N = {0} and K = {1} are no multiples of the instruction's {2} "
                     "and {3}",
                     n, k, tile[1], tile[2]);
  return tile;
}

Tiling Hardware::dpasLanes(Matrix matrix, Type element) const {
  const auto &dpas =
      instruction<SubgroupMatrixMultiplyAcc>(arch, InstructionKind::SubgroupMatrixMultiplyAcc);
  auto perUnit = [&](int64_t bits) { return std::max<int64_t>(1, bits / elementBits(element)); };
  if (matrix == Matrix::A && elementBits(element) == 32)
    return Tiling::lanes({2, lanes() / 2}, {1, 1});
  return Tiling::lanes({1, lanes()},
                       {matrix == Matrix::B ? perUnit(dpas.getPackedFormatBitSizeB()) : 1,
                        matrix == Matrix::A ? perUnit(dpas.getPackedFormatBitSizeA()) : 1});
}

llvm::Expected<Tiling> Hardware::spread(Extents shape, int64_t count) const {
  int64_t height = shape.size() > 1 ? shape.end()[-2] : 1, width = shape.back();
  std::optional<std::pair<int64_t, int64_t>> best; // The blocks' half perimeter, and their rows.
  for (int64_t rows = 1; rows <= count; ++rows) {
    int64_t columns = count / rows;
    if (count % rows != 0 || height % rows != 0 ||
        (columns > 1 && width % (columns * lanes()) != 0))
      continue;
    std::pair candidate(height / rows + width / columns, rows);
    best = best ? std::min(*best, candidate) : candidate;
  }
  if (!best)
    return makeError("{0} cannot be cut into {1} equal blocks that are a multiple of {2} wide",
                     shapeText(shape), count, lanes());
  Dims layout = endingIn(shape.size(), {best->second, count / best->second});
  return Tiling::subgroups(layout, {}).fittedTo(shape);
}

} // namespace tilescope::xe
