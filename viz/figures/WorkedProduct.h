// A matrix instruction worked through with small numbers. Every target's instruction is drawn by
// this, so that they can be compared: B above, A on the left, C where they meet, and below them the
// sum for one result.
#pragma once

#include "viz/Picture.h"

namespace tilescope::viz {

struct WorkedProduct {
  enum Operand : uint8_t { A, B, C };
  /// Its parts are from this one on, and leave the earlier ones to the picture that holds it.
  static constexpr int firstPart = 8;

  /// The idea in a few words, and in a sentence or two.
  std::string headline, caption;
  /// A is `rows` by `depth`, and B is `depth` by `columns`.
  int64_t rows = 1, columns = 1, depth = 1;
  /// How many values of k are taken at once, and what such a step is called.
  int64_t group = 1;
  std::string groupName;
  std::array<std::string, 3> subtitles;
  std::string columnAxis = "n";
  bool subtracts = false;
  /// Of a larger product a part is drawn, around the pinned result, so that its numbers can be
  /// read.
  int64_t mostRows = 4, mostColumns = 8;
  /// The result that is worked out until another is pointed at.
  Indices example{1, 2};
  /// Whether an element of A or B takes part. By default all do.
  std::function<bool(Operand, int64_t row, int64_t column)> active;
  /// More lines for an element's hint, such as where the hardware keeps it.
  std::function<std::string(Operand, int64_t row, int64_t column)> placeOf;

  /// `k`, up to which products are summed, and with `sizable` also `size`.
  std::vector<Control> controls(bool sizable) const;
  /// Fills the scene's room from `top` down.
  void draw(Scene &scene, const View &view, double top = 0) const;
  Hint explain(const Hit &hit, const View &view) const;
  void click(const Hit &hit, View &view) const;
  std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> result) const;

  /// The made-up element of A or B, from 1 to 4.
  static int64_t valueOf(Operand operand, int64_t row, int64_t column);
  /// C after the products of the first `count` values of k.
  int64_t sumOf(int64_t row, int64_t column, int64_t count) const;
};

} // namespace tilescope::viz
