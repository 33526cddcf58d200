// The layouts of tiles in shared memory. Each bit of an element's offset has a basis.
#include "core/base/Error.h"
#include "core/text/structure/Pieces.h"
#include "core/text/targets/triton/Encodings.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace tilescope::triton {
namespace {

/// The bases of the offset, with the swizzle and without it.
struct Offsets {
  explicit Offsets(size_t rank) : covered(rank, 1) {}

  /// Covers `dimension` up to `extent`. A step also moves by `swizzle` of it along `swizzled`.
  void fill(size_t dimension, int64_t extent, size_t swizzled = 0,
            llvm::function_ref<int64_t(int64_t)> swizzle = {}) {
    for (int64_t &step = covered[dimension]; step < extent; step *= 2) {
      add(basisAlong(covered.size(), dimension, step));
      if (swizzle)
        stored.back()[swizzled] ^= swizzle(step);
    }
  }
  void add(const Indices &basis) {
    stored.push_back(basis);
    plain.push_back(basis);
  }

  Indices covered;
  Bases stored, plain;
};

/// The group `column / vec` of a row is at that number XOR `row / perPhase % maxPhase`.
Offsets swizzled(AttributeFields &fields, const Indices &part) {
  int64_t vec = fields.powerOfTwo("vec"), perPhase = fields.powerOfTwo("perPhase"),
          maxPhase = fields.powerOfTwo("maxPhase");
  Indices order = fields.order("order", part.size());
  if (fields.flag("hasLeadingOffset"))
    fields.refuse("has hasLeadingOffset = true, which Tilescope knows only as #ttg.nvmma_shared");
  bool rotates = fields.kind() == "amd_rotating_shared";
  auto swizzle = [&](int64_t row) {
    int64_t phase = row / perPhase % maxPhase, round = row / perPhase / maxPhase % maxPhase;
    return vec * (rotates ? phase ^ round : phase) % part[order[0]];
  };
  Offsets offsets(part.size());
  for (auto [place, dimension] : llvm::enumerate(order))
    if (place == 1)
      offsets.fill(dimension, part[dimension], order[0], swizzle);
    else
      offsets.fill(dimension, part[dimension]);
  return offsets;
}

/// The bases that count the rows of a box: those of all dimensions but the fast one, last first.
/// Where that is the first of more than two, Triton starts past as many as the middle ones have.
Bases rowsOf(const Indices &box, bool transposed) {
  size_t rank = box.size();
  Offsets rows(rank);
  for (size_t dimension = rank; dimension-- > 0;)
    if (dimension != (transposed ? 0 : rank - 1))
      rows.fill(dimension, box[dimension]);
  if (transposed && rank > 2)
    std::ranges::rotate(rows.plain, rows.plain.end() - llvm::Log2_64(box.back()));
  return rows.plain;
}

/// Boxes of up to 256 along each dimension, as the copy engine moves them. A swizzled box is as
/// wide as its swizzle, and XORs the number of a row of 128 bytes into its groups of 16.
Offsets nvmma(AttributeFields &fields, const Indices &part, int64_t &elementBits) {
  constexpr int64_t longestBox = 256;
  int64_t width = fields.oneOf("swizzlingByteWidth", {0, 32, 64, 128});
  elementBits = fields.oneOf("elementBitWidth", {8, 16, 32, 64});
  bool transposed = fields.flag("transposed"), halfEmpty = fields.flag("fp4Padded");
  size_t rank = part.size(), fast = transposed ? 0 : rank - 1;
  if (size_t stated = fields.number("rank", rank); stated != rank)
    fields.refuse(formatText("has rank = {0}, unlike its shape", stated));
  Indices box = part;
  for (auto [dimension, extent] : llvm::enumerate(box))
    extent = std::min(extent, halfEmpty && dimension == fast ? longestBox / 2 : longestBox);

  Offsets offsets(rank);
  if (width == 0) {
    for (const Indices &extents : {box, part})
      for (size_t dimension = rank; dimension-- > 0;)
        offsets.fill(dimension, extents[dimension]);
    return offsets;
  }
  int64_t columns = 8 * width / elementBits, group = 128 / elementBits;
  // With four-bit data, only the first 8 of each 16 bytes are used.
  auto packed = [&](int64_t column) { return halfEmpty ? column / 16 * 8 + column % 8 : column; };
  for (int64_t column = 1; column < columns; column *= 2)
    offsets.add(basisAlong(rank, fast, packed(column)));
  Bases rows = rowsOf(box, transposed);
  for (auto [bit, basis] : llvm::enumerate(rows)) {
    offsets.add(basis);
    if (bit < 3)
      offsets.stored.back()[fast] = packed(group * ((width << bit) / 128));
  }
  offsets.covered = box;
  offsets.covered[fast] = halfEmpty ? columns / 2 : columns;
  if (rows.size() < 3 || offsets.covered[fast] > part[fast])
    fields.refuse(
        formatText("needs at least 8 rows of {0} bytes, unlike {1}", width, shapeText(part)));
  for (size_t dimension = 0; dimension < rank; ++dimension)
    offsets.fill(dimension, part[dimension]);
  return offsets;
}

/// A padded layout states its bases, or else the order of its dimensions.
Offsets stated(AttributeFields &fields, const Indices &part) {
  Offsets offsets(part.size());
  if (fields.has("order")) {
    if (fields.has("shape") && fields.numbers("shape") != part)
      fields.refuse("has a shape other than " + shapeText(part));
    for (size_t dimension : fields.order("order", part.size()))
      offsets.fill(dimension, part[dimension]);
    return offsets;
  }
  fields.number("alignment", 0);
  fields.text("offset");
  offsets.stored = offsets.plain = fields.bases("offset", part.size());
  // Without the swizzle, each basis keeps the highest of its bits that no earlier one has kept.
  uint64_t kept = 0;
  if (fields.kind() == "shared_linear")
    for (Indices &basis : offsets.plain) {
      uint64_t bit = std::bit_floor(rowMajorNumber(basis, part) & ~kept);
      kept |= bit;
      basis = rowMajorIndices(bit, part);
    }
  return offsets;
}

struct Padding {
  int64_t interval = 0, elements = 0;
  auto operator<=>(const Padding &) const = default;
};

/// From `32:+4, 64:+2`, shortest interval first.
std::vector<Padding> paddingsOf(AttributeFields &fields) {
  std::vector<Padding> paddings;
  for (llvm::StringRef each : splitAtCommas(fields.takeLeadingList())) {
    auto [interval, elements] = each.split(':');
    uint32_t every = 0;
    uint16_t added = 0;
    if (interval.trim().getAsInteger(10, every) || elements.trim(" +").getAsInteger(10, added) ||
        !llvm::isPowerOf2_32(every))
      fields.refuse("has the padding " + each + ", which is not like 32:+4");
    else
      paddings.push_back({every, added});
  }
  if (paddings.empty() || paddings.size() > 24)
    fields.refuse("needs from 1 to 24 paddings in front of its fields, as in [32:+4]");
  llvm::sort(paddings);
  return paddings;
}

/// Cuts the offset into runs. Each padding in turn lengthens the shortest run, and gathers those
/// of the next interval.
llvm::Expected<Layout> padded(Layout layout, std::vector<Padding> paddings) {
  Indices extents = layout.extents();
  int64_t blocks = extents.size() > 1 ? extents.front() : 1, runs = extents.back(), run = 1;
  uint32_t first = extents.size() - 1;
  std::erase_if(paddings, [&](Padding each) { return each.interval >= runs; });
  auto add = [&](std::vector<Axis> axes) -> llvm::Error {
    if (first)
      axes.insert(axes.begin(), {"block", {{blocks, 0, 1}}});
    llvm::Expected<Layout> next = Layout::create(layout.extents(), std::move(axes));
    return next ? layout.then(*next).moveInto(layout) : next.takeError();
  };
  if (llvm::Error error = add({{"runs", {{runs, first, 1}}}, {"run", {}}}))
    return error;
  int64_t interval = 1;
  for (Padding padding : paddings) {
    int64_t gathered = padding.interval / std::exchange(interval, padding.interval);
    runs /= gathered;
    if (llvm::Error error = add({{"runs", {{runs, first, gathered}}},
                                 {"run", {{gathered, first, 1}, {run, first + 1, 1}}}}))
      return error;
    run = gathered * run + padding.elements;
  }
  if (llvm::Error error = add({{"offset", {{runs, first, 1}, {run, first + 1, 1}}}}))
    return error;
  return layout;
}

llvm::Expected<Layout> layoutOf(const Indices &shape, const Bases &blocks, const Bases &offsets) {
  std::vector<LinearAxis> axes{{"block", blocks}, {"offset", offsets}};
  return Layout::linear(shape, llvm::ArrayRef(axes).drop_front(blocks.empty()));
}

} // namespace

bool isShared(llvm::StringRef attribute) {
  return AttributeFields(attribute).kind().contains("shared");
}

size_t rankOfShared(llvm::StringRef attribute) {
  AttributeFields fields(attribute);
  if (fields.has("order"))
    return fields.numbers("order").size();
  if (fields.has("offset"))
    return fields.text("offset").split(']').first.count(',') + 1;
  return fields.number("rank", 2);
}

llvm::Expected<SharedEncoding> readShared(llvm::StringRef attribute, const Indices &shape) {
  constexpr size_t mostOffsetBits = 25;
  if (llvm::Error error = checkShape(shape))
    return error;
  AttributeFields fields(attribute);
  llvm::StringRef kind = fields.kind();
  SharedEncoding encoding{.padded = kind == "padded_shared"};
  Cluster cluster(fields, shape.size());
  Indices part = cluster.partOf(shape);
  Bases blocks = cluster.basesIn(shape);
  Offsets offsets(shape.size());
  if (llvm::is_contained({"swizzled_shared", "amd_rotating_shared", "shared"}, kind)) {
    offsets = swizzled(fields, part);
  } else if (kind == "nvmma_shared") {
    offsets = nvmma(fields, part, encoding.elementBits);
  } else if (encoding.padded || kind == "shared_linear") {
    offsets = stated(fields, part);
    llvm::append_range(blocks, fields.bases("block", shape.size()));
  } else {
    return makeError("Tilescope does not know the layout {0}", fields.name());
  }
  std::vector<Padding> paddings = encoding.padded ? paddingsOf(fields) : std::vector<Padding>();
  if (offsets.stored.size() + blocks.size() > mostOffsetBits)
    fields.refuse("is past the limit of 2^25 places");
  if (llvm::Error error = fields.finish())
    return error;
  if (llvm::Error error = layoutOf(shape, blocks, offsets.stored).moveInto(encoding.stored))
    return error;
  if (llvm::Error error = layoutOf(shape, blocks, offsets.plain).moveInto(encoding.plain))
    return error;
  for (auto [dimension, extent] : llvm::enumerate(shape))
    for (int64_t step = 1; step < extent; step *= 2)
      if (Indices element = basisAlong(shape.size(), dimension, step);
          !encoding.stored.firstOwnerOf(element))
        return makeError("{0} has no place for element {1} of {2}", fields.name(),
                         indicesText(element), shapeText(shape));
  if (encoding.padded)
    if (llvm::Error error = padded(encoding.plain, paddings).moveInto(encoding.stored))
      return error;
  return encoding;
}

} // namespace tilescope::triton
