// The data sets that a check tries on one function, chosen from what the program does.
#pragma once

#include "core/model/Execution.h"
#include "core/numerics/Contents.h"

#include <map>

namespace tilescope {

/// What the values of an integer argument become.
struct ArgumentUse {
  bool divisor = false, shift = false;
  /// A loop's bound, a size or a mask's length.
  bool size = false;
  /// For an index: the smallest extent that it goes into, or the largest integer where none is
  /// static. Otherwise 0.
  int64_t indexLimit = 0;

  bool restricted() const { return divisor || shift || size || indexLimit; }
};

/// What a function, and the steps that follow, say about the data that could make them fail.
struct DataHints {
  std::vector<ArgumentUse> uses;
  /// What is compared with.
  std::vector<double> floatConstants;
  std::vector<int64_t> integerConstants;
  /// The steps of loops, the lengths of vectors, and the tiles of packs.
  std::vector<int64_t> tiles;
  /// Whether one buffer may be passed for two arguments.
  bool mayShare = true;
  bool rulesOutSpecials = false;
  /// Whether there is a global that a call may change.
  bool hasState = false;
};

class DataPlan {
public:
  /// With `watched`, the input's runs tell where it is undefined and how far rounding may move each
  /// element. Without, the plan keeps to data that is safe and evenly sized. The arguments must
  /// outlive the plan.
  DataPlan(const Experiment &experiment, const DataHints &hints, uint64_t seed, bool watched);

  /// The sets are in order of their worth. Those up to `essential` should all be tried.
  size_t size() const { return recipes.size(); }
  size_t essential() const { return essentials; }
  /// Each later attempt at a set is more careful, for an input that was undefined on the one
  /// before.
  unsigned attempts() const;
  DataSet draw(size_t index, unsigned attempt) const;

private:
  /// A size for each group of dimensions that is free.
  using Sizes = std::map<uint32_t, int64_t>;
  struct Recipe {
    Contents contents;
    size_t sizes = 0;
    uint32_t round = 0, calls = 1;
    std::optional<std::pair<uint32_t, uint32_t>> shared;
    /// Whether each argument gets a kind of its own.
    bool assorted = false;
    /// Whether restricted integers also get the values that only a guard makes safe.
    bool bold = false;
    /// An argument, and the bits that its first element gets.
    std::optional<std::pair<uint32_t, uint64_t>> pinned;
  };

  void planSizes();
  void planRecipes();
  void planConstants();
  unsigned narrowingOf(unsigned attempt) const;
  std::vector<int64_t> shapeOf(size_t argument, const Sizes &sizes, unsigned attempt) const;
  void restrict(DataSet &data, size_t argument, size_t index, unsigned attempt) const;
  std::vector<int64_t> sizeChoices(const DataSet &data) const;

  const Experiment &experiment;
  const DataHints &hints;
  uint64_t seed;
  bool watched;
  std::vector<uint32_t> freeGroups;
  /// Those from `essentialSizes` on are tried as far as the budget goes.
  std::vector<Sizes> sizePlans;
  size_t essentialSizes = 0;
  std::vector<Recipe> recipes;
  size_t essentials = 0;
};

} // namespace tilescope
