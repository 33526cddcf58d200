#include "core/text/targets/triton/Encodings.h"

#include "core/base/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace tilescope::triton {

Indices basisAlong(size_t rank, size_t dimension, int64_t step) {
  Indices basis(rank, 0);
  basis[dimension] = step;
  return basis;
}

llvm::Error checkShape(const Indices &shape) {
  constexpr int mostBits = 24;
  if (shape.empty())
    return makeError("a layout of Triton needs a shape, such as 64x64");
  int bits = 0;
  for (int64_t extent : shape) {
    if (!llvm::isPowerOf2_64(extent))
      return makeError("the sizes of a tile in Triton are powers of two, unlike {0}",
                       shapeText(shape));
    bits += llvm::Log2_64(extent);
  }
  if (bits > mostBits || shape.size() > mostBits)
    return makeError("{0} is past the limit of 2^{1} elements and {1} dimensions", shapeText(shape),
                     mostBits);
  return llvm::Error::success();
}

Cluster::Cluster(AttributeFields &fields, size_t rank) : bases(fields.bases("CGALayout", rank)) {
  if (!fields.has("CTAsPerCGA"))
    return;
  // The form of Triton 3.5 and before.
  Indices blocks = fields.powersOfTwo("CTAsPerCGA", rank),
          parts = fields.powersOfTwo("CTASplitNum", rank);
  for (int64_t dimension : fields.order("CTAOrder", rank))
    for (int64_t step = 1; step < blocks[dimension]; step *= 2)
      bases.push_back(basisAlong(rank, dimension, step < parts[dimension] ? step : 0));
}

Indices Cluster::partOf(Indices shape) const {
  for (auto [dimension, extent] : llvm::enumerate(shape)) {
    int64_t parts = 1;
    for (const Indices &basis : bases)
      parts = std::max<int64_t>(parts, llvm::NextPowerOf2(basis[dimension]));
    extent = std::max<int64_t>(extent / parts, 1);
  }
  return shape;
}

Bases Cluster::basesIn(const Indices &shape) const {
  Bases scaled = bases;
  Indices part = partOf(shape);
  for (Indices &basis : scaled)
    for (auto [step, size, extent] : llvm::zip(basis, part, shape))
      step = step * size % extent;
  return scaled;
}

Indices exampleShape(llvm::StringRef attribute) {
  AttributeFields fields(attribute);
  if (fields.has("shape"))
    return fields.numbers("shape");
  for (size_t rank = 1; rank <= 5; ++rank) {
    Indices shape(rank, std::array{128, 64, 16, 8, 4}[rank - 1]);
    if (!llvm::errorToBool(isShared(attribute) ? readShared(attribute, shape).takeError()
                                               : readDistributed(attribute, shape).takeError()))
      return shape;
  }
  return {64, 64};
}

} // namespace tilescope::triton
