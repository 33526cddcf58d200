// Where the elements of a tensor live. A layout maps a position, which has an index for each of its
// named axes, to an element or to padding. An axis's index splits into mixed-radix digits, and each
// digit steps along one dimension of the tensor.
//
// A 64x64 tile on 2x4 subgroups that take 16x16 blocks, and so go round twice:
//
//     Layout::create({64, 64}, {{"subgroup", {{2, 0, 16}, {4, 1, 16}}},
//                               {"round",    {{2, 0, 32}}},
//                               {"value",    {{16, 0, 1}, {16, 1, 1}}}});
//
// Position (6, 1, 18) has the digits (1, 2), (1) and (1, 2), so it holds element [16+32+1, 32+2].
//
// A swizzle cannot be written as a sum. There each bit of a position has a basis, and an element is
// the XOR of the bases whose bits are set. Four rows of four, each XORed with its row's number:
//
//     Layout::linear({4, 4}, {{"offset", {{0, 1}, {0, 2}, {1, 1}, {2, 2}}}});
//
// Offset 13 has bits 0, 2 and 3, so it holds element [0^1^2, 1^1^2].
#pragma once

#include "core/base/Fields.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace tilescope {

/// A shape, an element's indices or a position.
using Indices = std::vector<int64_t>;

/// `64x32`.
std::string shapeText(llvm::ArrayRef<int64_t> shape);
/// `[3, 17]`.
std::string indicesText(llvm::ArrayRef<int64_t> indices);
/// Reads either form, with or without brackets. Absent unless all are whole numbers from 0.
std::optional<Indices> parseIndices(llvm::StringRef text);
/// Between an element's indices and its number, with the last dimension fastest.
int64_t rowMajorNumber(llvm::ArrayRef<int64_t> indices, llvm::ArrayRef<int64_t> shape);
Indices rowMajorIndices(int64_t number, llvm::ArrayRef<int64_t> shape);

/// Takes the values below `size`, and moves `(value % period) * stride` along `dimension`.
struct Digit {
  int64_t size = 1;
  uint32_t dimension = 0;
  int64_t stride = 1;
  /// Values this far apart hold the same elements. 0 is no sharing.
  int64_t period = 0;
  /// Where not 0, the digit is a bit that takes no step, and XORs this into the element's row-major
  /// number. Only `Layout::linear` makes such digits.
  uint64_t flips = 0;

  /// A digit whose values all hold the same elements, as along a sliced or broadcast dimension.
  static Digit copies(int64_t size) { return {size, 0, 1, 1}; }
  /// How many of its values hold different elements.
  int64_t distinct() const { return period ? std::min(period, size) : size; }
  bool operator==(const Digit &) const = default;
  TILESCOPE_FIELDS(size, dimension, stride, period, flips)
};

struct Axis {
  /// Also its key in JSON: `subgroup`, `lane`.
  std::string name;
  /// Slowest first.
  std::vector<Digit> digits;

  int64_t size() const;
  /// The values of the digits in `index`.
  Indices split(int64_t index) const;
  bool operator==(const Axis &) const = default;
  TILESCOPE_FIELDS(name, digits)
};

/// An axis with an element for each bit of its index, lowest first. One of zeros makes a copy.
struct LinearAxis {
  std::string name;
  std::vector<Indices> bases;
};

struct Layout {
  /// Positions that fall outside `shape` are padding.
  struct Stage {
    Indices shape;
    std::vector<Axis> axes;
    bool operator==(const Stage &) const = default;
    TILESCOPE_FIELDS(shape, axes)
  };
  /// The positions of one stage are the elements of the next. Only `then` makes more than one.
  std::vector<Stage> stages;

  /// Refuses digits that overlap along a dimension, and more than 2^60 elements or positions.
  static llvm::Expected<Layout> create(Indices shape, std::vector<Axis> axes);
  /// For sizes that are powers of two. Where no bases overlap, its digits are ordinary ones.
  static llvm::Expected<Layout> linear(Indices shape, llvm::ArrayRef<LinearAxis> axes);
  /// This layout with its positions laid out in turn by `next`, whose shape is `extents()`.
  llvm::Expected<Layout> then(const Layout &next) const;

  const Indices &shape() const { return stages.front().shape; }
  const std::vector<Axis> &axes() const { return stages.back().axes; }
  /// The size of each axis.
  Indices extents() const;
  /// Where `name` stands in a position.
  std::optional<size_t> axisNamed(llvm::StringRef name) const;
  bool contains(llvm::ArrayRef<int64_t> element) const;

  /// Absent for padding.
  std::optional<Indices> elementAt(llvm::ArrayRef<int64_t> position) const;
  /// The positions that hold `element`, ascending; no more than `limit` of them.
  std::vector<Indices> ownersOf(llvm::ArrayRef<int64_t> element, size_t limit = 1 << 16) const;
  /// The first of those, at a cost that does not grow with their number.
  std::optional<Indices> firstOwnerOf(llvm::ArrayRef<int64_t> element) const;
  /// The owners' indices on the axes called `names`, ascending and without repeats. An axis that
  /// the layout lacks reads as 0.
  std::vector<Indices> ownersOf(llvm::ArrayRef<int64_t> element,
                                llvm::ArrayRef<std::string> names) const;
  /// The shape of the aligned blocks within which the owners on those axes do not change.
  Indices blockOf(llvm::ArrayRef<std::string> names) const;

  bool operator==(const Layout &) const = default;
  TILESCOPE_FIELDS(stages)
};

/// How two layouts of one shape differ, counted in elements.
struct OwnerChange {
  int64_t total = 0;
  /// Those whose set of owners differs.
  int64_t changed = 0;
  /// Of these, the ones that gain an owner, and so have to be sent somewhere.
  int64_t sent = 0;
  /// One that changes, or empty.
  Indices example;
};

/// Compares the owners on the axes called `names`, such as {"subgroup"} or {"subgroup", "lane"}.
/// Between layouts of one stage the cost follows the number of owners, not of elements.
OwnerChange compareOwners(const Layout &from, const Layout &to, llvm::ArrayRef<std::string> names);

} // namespace tilescope
