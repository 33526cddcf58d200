#include "core/numerics/DataPlan.h"

#include "core/base/Error.h"
#include "core/numerics/Inputs.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <numeric>

namespace tilescope {
namespace {

using enum Contents;

/// How an attempt ties the sizes together that the program leaves open.
enum class Tying { None, ByAxis, All, FirstLarger, Count };

constexpr int64_t mostRounds = 78;
/// The most points that the loops over all dynamic sizes may have together.
constexpr double mostVolume = 3e5;

/// An odd size above `tile` that leaves the largest remainder for each of its smaller powers of 2.
int64_t oddAbove(int64_t tile) { return (tile <= 32 ? 2 * tile - 1 : tile + tile / 2 - 1) | 1; }

/// Values just outside what the uses of an integer allow.
std::vector<int64_t> guardedValues(const ArgumentUse &use, int64_t indexLimit, int64_t width) {
  std::vector<int64_t> values{-1};
  if (use.divisor)
    values.insert(values.end(), {0, 0});
  if (use.shift)
    values.insert(values.end(), {width, width + 1});
  if (use.size)
    values.insert(values.end(), {0, -3, -17});
  if (use.indexLimit)
    values.insert(values.end(), {indexLimit, indexLimit + 1, -indexLimit});
  return values;
}

bool holdsOrdinaryValues(const Tensor &tensor) {
  return llvm::all_of(llvm::seq(tensor.size()), [&](int64_t offset) {
    double value = tensor.at(offset);
    if (!isFloat(tensor.type))
      return value >= -128 && value <= 127;
    return value == 0 ? !std::signbit(value)
                      : std::abs(value) >= leastOrdinary && std::abs(value) <= mostOrdinary;
  });
}

} // namespace

DataPlan::DataPlan(const Experiment &experiment, const DataHints &hints, uint64_t seed,
                   bool watched)
    : experiment(experiment), hints(hints), seed(seed), watched(watched) {
  llvm::SetVector<uint32_t> groups;
  for (const Parameter &argument : experiment.signature.arguments)
    groups.insert_range(argument.sizeGroups);
  for (auto [argument, given] : llvm::zip(experiment.signature.arguments, experiment.given))
    for (auto [extent, group] : llvm::zip(argument.shape, argument.sizeGroups))
      if (extent >= 0 || given.shape)
        groups.remove(group);
  freeGroups.assign(groups.begin(), groups.end());
  planSizes();
  planRecipes();
}

void DataPlan::planSizes() {
  auto all = [&](llvm::function_ref<int64_t(size_t)> sizeOf) {
    Sizes sizes;
    for (auto [index, group] : llvm::enumerate(freeGroups))
      sizes[group] = sizeOf(index);
    if (!llvm::is_contained(sizePlans, sizes))
      sizePlans.push_back(std::move(sizes));
  };
  auto small = [](size_t index) { return std::array<int64_t, 6>{5, 3, 7, 2, 4, 6}[index % 6]; };
  size_t count = freeGroups.size();
  all([&](size_t index) { return count > 3 ? small(index) : std::array{37, 23, 29}[index]; });

  std::vector<int64_t> tiles = hints.tiles;
  tiles.push_back(8);
  llvm::sort(tiles);
  constexpr int64_t longestTile = 512;
  int64_t multiple = tiles.back(), fitting = 2;
  for (int64_t tile : tiles) {
    if (std::lcm(multiple, tile) <= longestTile)
      multiple = std::lcm(multiple, tile);
    if (std::pow(oddAbove(tile), count) <= mostVolume)
      fitting = tile;
  }
  all([&](size_t index) { return oddAbove(fitting) + 2 * index; });
  all([&](size_t index) { return fitting * (1 + index % 2); });
  constexpr size_t mostGroupsVaried = 6;
  for (size_t one = 0; one < std::min(count, mostGroupsVaried); ++one)
    for (int64_t size : {oddAbove(tiles.back()), multiple, int64_t(1), int64_t(0)})
      if (size > 0 || watched)
        all([&](size_t index) { return index == one ? size : small(index); });
  essentialSizes = sizePlans.size();
  if (!watched)
    return;

  // Each remainder of 16, then sizes that are compared with, and some that pass a byte and a cap.
  for (size_t turn = 0; turn < 16; ++turn)
    all([&](size_t index) -> int64_t {
      return count <= 3 || index == turn % count ? 2 + (turn + 5 * index) % 16 : small(index);
    });
  constexpr int64_t longest = 1031;
  std::vector<int64_t> longSizes;
  for (int64_t constant : hints.integerConstants)
    if (constant > 17 && constant < longest && longSizes.size() < 4)
      longSizes.push_back(constant);
  longSizes.insert(longSizes.end(), {259, longest});
  for (int64_t size : longSizes)
    for (size_t one = 0; one < std::min(count, mostGroupsVaried); ++one)
      all([&](size_t index) { return index == one ? size : small(index); });
}

/// Chance alone does not bring an argument of a few elements to each constant.
void DataPlan::planConstants() {
  constexpr size_t mostPinned = 96;
  constexpr int64_t fewElements = 64, largestSize = 1024;
  size_t limit = recipes.size() + mostPinned;
  for (int64_t beside : {0, -1, 1})
    for (auto [position, input] : llvm::enumerate(experiment.data.inputs)) {
      if (input.size() > fewElements || input.type == ElementType::I1)
        continue;
      auto pin = [&](uint64_t bits) {
        if (recipes.size() < limit)
          recipes.push_back({.contents = Fractions, .pinned = std::pair(position, bits)});
      };
      if (!isFloat(input.type)) {
        for (int64_t constant : hints.integerConstants)
          if (!hints.uses[position].size || (constant >= -largestSize && constant <= largestSize))
            pin(static_cast<uint64_t>(constant) + beside);
      } else {
        Tensor scalar = Tensor::zeros(input.type, {});
        for (double constant : hints.floatConstants) {
          scalar.set(0, constant);
          if (beside == 0 || scalar.at(0) != 0)
            pin(scalar.bitsAt(0) + beside);
        }
      }
    }
}

void DataPlan::planRecipes() {
  auto isFixed = [](const Given &given) { return given.contents; };
  if (llvm::all_of(experiment.given, isFixed)) {
    for (size_t sizes = 0; sizes < essentialSizes; ++sizes)
      recipes.push_back({Whole, sizes});
    if (hints.hasState)
      recipes.push_back({.contents = Whole, .calls = 2});
    essentials = recipes.size();
    return;
  }

  recipes = {{Whole}, {Fractions}};
  if (watched)
    recipes.insert(recipes.end(), {{Mixed}, {MixedExtremes}});
  else
    recipes.push_back({Negative});
  if (hints.hasState)
    recipes.push_back({.contents = Whole, .round = 1, .calls = 2});
  llvm::ArrayRef<Parameter> arguments = experiment.signature.arguments;
  constexpr size_t mostPairs = 6;
  size_t limit = recipes.size() + mostPairs;
  for (uint32_t second = 0; hints.mayShare && second < arguments.size(); ++second)
    for (uint32_t first = 0; first < second && recipes.size() < limit; ++first)
      if (arguments[first].kind == ValueKind::MemRef && !isFixed(experiment.given[second]) &&
          arguments[first].typeText == arguments[second].typeText)
        recipes.push_back({.contents = Fractions, .shared = std::pair(first, second)});
  for (size_t sizes = 1; sizes < essentialSizes; ++sizes)
    recipes.push_back({sizes % 2 ? Whole : Fractions, sizes});
  essentials = recipes.size();

  bool mayBeGuarded = watched && llvm::any_of(hints.uses, std::mem_fn(&ArgumentUse::restricted));
  for (uint32_t round = 0; mayBeGuarded && round < 8; ++round)
    recipes.push_back({.contents = Fractions, .round = round, .bold = true});

  std::vector<Contents> others{
      PeakLast,      FewSpecials, Negative,   Large,     EqualPairs, VeryNegative,
      Specials,      Tiny,        WholeRange, PeakFirst, Positive,   Eighths,
      Spread,        DipLast,     DipFirst,   Sparse,    Lowest,     NearSmallConstants,
      NearConstants, Denormals};
  if (!watched)
    others = {FewSpecials, PeakLast, Large, EqualPairs,
              Positive,    Eighths,  Tiny,  NearSmallConstants};
  for (Contents contents : others)
    if (watched || contents != FewSpecials || !hints.rulesOutSpecials)
      recipes.push_back({contents});
  if (!watched)
    return;

  if (hints.hasState)
    recipes.push_back({.contents = Fractions, .calls = 3});
  for (uint32_t round = 1; round <= neutralRounds; ++round)
    recipes.insert(recipes.end(), {{PeakLast, 0, round}, {PeakFirst, 0, round}});
  planConstants();
  for (size_t sizes = essentialSizes; sizes < sizePlans.size(); ++sizes)
    recipes.push_back({Fractions, sizes});

  // A function of a few numbers needs many sets to meet as many cases as one large tensor does.
  constexpr int64_t enoughElements = 512;
  int64_t fewest = enoughElements;
  for (const Tensor &input : experiment.data.inputs)
    fewest = std::min(fewest, std::max<int64_t>(input.size(), 1));
  for (uint32_t round = 1; round < std::min(enoughElements / fewest, mostRounds); ++round)
    recipes.insert(recipes.end(), {{Specials, 0, round},
                                   {std::array{NearSmallConstants, Whole, Fractions, NearConstants,
                                               EqualPairs, WholeRange, Eighths, Tiny}[round % 8],
                                    round % essentialSizes, round},
                                   {.contents = round % 2 ? Mixed : MixedExtremes,
                                    .round = round,
                                    .assorted = true,
                                    .bold = mayBeGuarded}});
}

unsigned DataPlan::narrowingOf(unsigned attempt) const {
  return attempt / (freeGroups.empty() ? 1 : static_cast<unsigned>(Tying::Count));
}

unsigned DataPlan::attempts() const {
  constexpr unsigned narrowings = 5;
  if (!watched || experiment.given.empty())
    return 1;
  return narrowings * (freeGroups.empty() ? 1 : static_cast<unsigned>(Tying::Count));
}

std::vector<int64_t> DataPlan::shapeOf(size_t index, const Sizes &sizes, unsigned attempt) const {
  const Parameter &argument = experiment.signature.arguments[index];
  std::vector<int64_t> shape = experiment.data.inputs[index].shape;
  auto tying = static_cast<Tying>(attempt % static_cast<unsigned>(Tying::Count));
  if (!watched)
    tying = experiment.signature.sizesIndependent ? Tying::None : Tying::All;
  size_t rank = 1;
  for (const Parameter &each : experiment.signature.arguments)
    rank = std::max(rank, each.shape.size());
  for (auto [axis, group] : llvm::enumerate(argument.sizeGroups)) {
    if (!sizes.contains(group))
      continue;
    auto isOwn = [&](const Parameter &other) {
      return &other == &experiment.signature.arguments.front() ||
             !llvm::is_contained(other.sizeGroups, group);
    };
    if (tying == Tying::ByAxis)
      shape[axis] = sizes.at(freeGroups[axis % freeGroups.size()]);
    else if (tying == Tying::All)
      shape[axis] =
          std::min<int64_t>(sizes.at(freeGroups.front()), std::pow(mostVolume, 1.0 / (rank + 1)));
    else
      shape[axis] = sizes.at(group);
    // The image of a convolution must hold each window.
    if (tying == Tying::FirstLarger && llvm::all_of(experiment.signature.arguments, isOwn))
      shape[axis] = 3 * *llvm::max_element(llvm::make_second_range(sizes)) + 14;
  }
  return shape;
}

/// The values to try for a size, from the largest down.
std::vector<int64_t> DataPlan::sizeChoices(const DataSet &data) const {
  std::vector<int64_t> choices{0, 1, 2, 3, 7, 8, 15};
  constexpr int64_t largestSize = 600;
  for (int64_t tile : hints.tiles)
    choices.insert(choices.end(), {tile, oddAbove(tile)});
  for (int64_t constant : hints.integerConstants)
    if (constant > 0 && constant < largestSize)
      choices.insert(choices.end(), {constant - 1, constant, constant + 1});
  int64_t longest = 0;
  for (const Tensor &input : data.inputs)
    for (int64_t extent : input.shape) {
      choices.insert(choices.end(), {extent, std::max<int64_t>(extent - 1, 0)});
      longest = std::max(longest, extent);
    }
  llvm::erase_if(choices, [&](int64_t size) { return size > std::max<int64_t>(longest + 1, 127); });
  llvm::sort(choices, std::greater());
  choices.erase(llvm::unique(choices), choices.end());
  return choices;
}

/// Keeps the integers of an argument to those for which the input is likely to be defined.
void DataPlan::restrict(DataSet &data, size_t argument, size_t index, unsigned attempt) const {
  Tensor &tensor = data.inputs[argument];
  const ArgumentUse &use = hints.uses[argument];
  unsigned narrowing = narrowingOf(attempt);
  bool lastResort = watched && narrowing + 1 == narrowingOf(attempts());
  if (isFloat(tensor.type) || tensor.type == ElementType::I1 || !(use.restricted() || lastResort))
    return;
  std::mt19937_64 random(seed + 1000003 * (index + 1009 * (argument + 1009 * attempt)));
  int64_t longest = 1;
  for (const Tensor &input : data.inputs)
    for (int64_t extent : input.shape)
      longest = std::max(longest, extent);
  int64_t limit = use.indexLimit == std::numeric_limits<int64_t>::max() ? longest : use.indexLimit;
  limit = std::min(limit, llvm::maxIntN(8 * byteSize(tensor.type)) - 1);
  std::vector<int64_t> sizes = sizeChoices(data);
  if (narrowing > 0)
    llvm::erase_if(sizes, [&](int64_t size) {
      return size > std::max<int64_t>(longest >> (narrowing - 1), 3);
    });
  for (int64_t offset = 0; offset < tensor.size(); ++offset) {
    if (lastResort)
      tensor.setBits(offset, below(random, 2) + use.divisor);
    else if (use.indexLimit)
      tensor.setBits(offset, below(random, std::max<int64_t>(limit >> narrowing, 1)));
    else if (use.size)
      tensor.setBits(
          offset,
          sizes[index < 2 ? std::min(index, sizes.size() - 1) : below(random, sizes.size())]);
    else if (use.shift)
      tensor.setBits(offset, below(random, 8 * byteSize(tensor.type) >> narrowing | !!narrowing));
    if (use.divisor && (tensor.at(offset) == 0 || (narrowing > 0 && tensor.at(offset) == -1)))
      tensor.setBits(offset, 3);
  }
  if (!recipes[index].bold || narrowing > 0)
    return;
  std::vector<int64_t> guarded = guardedValues(use, limit, 8 * byteSize(tensor.type));
  for (int64_t offset = 0; offset < tensor.size(); ++offset)
    if (below(random, 2))
      tensor.setBits(offset, guarded[below(random, guarded.size())]);
}

DataSet DataPlan::draw(size_t index, unsigned attempt) const {
  const Recipe &recipe = recipes[index];
  bool allGiven = llvm::all_of(experiment.given, [](const Given &given) { return given.contents; });
  if (index == 0 && attempt == 0)
    return experiment.data;
  auto isStrided = [](const Parameter &argument) {
    return !argument.strides.empty() || argument.offset != 0;
  };
  DataSet data{.title = allGiven ? experiment.data.title : titleOf(recipe.contents).str(),
               .ordinary = isOrdinary(recipe.contents),
               .gaps = index % 2 == 1 && llvm::any_of(experiment.signature.arguments, isStrided),
               .shared = recipe.shared,
               .calls = recipe.calls,
               .denormals = recipe.contents == Denormals};
  std::vector<std::string> shapes;
  for (auto [position, argument] : llvm::enumerate(experiment.signature.arguments)) {
    std::vector<int64_t> shape = shapeOf(position, sizePlans[recipe.sizes], attempt);
    if (recipe.shared && recipe.shared->second == position)
      shape = data.inputs[recipe.shared->first].shape;
    if (shape != argument.shape && !freeGroups.empty())
      shapes.push_back(argument.name + " is " + extentsText(shape));
    data.inputs.push_back(Tensor::zeros(argument.type, std::move(shape)));
  }

  uint64_t setSeed = seed + 7919 * (index + 1009 * attempt);
  for (auto [position, input] : llvm::enumerate(data.inputs)) {
    Filling filling{recipe.contents,
                    hints.floatConstants,
                    hints.integerConstants,
                    1,
                    static_cast<uint32_t>(position),
                    recipe.round,
                    setSeed};
    if (!input.shape.empty())
      filling.scale =
          layerScale(experiment.workload, recipe.contents == Fractions ? 0.6 : 2.5, false);
    if (std::mt19937_64 random(setSeed + position); recipe.assorted)
      filling.contents = static_cast<Contents>(
          below(random, static_cast<uint64_t>(data.ordinary ? MixedExtremes : Denormals)));
    bool mayBeSize = !isFloat(input.type) && input.shape.empty() && input.type != ElementType::I1;
    bool keepsDefault = !watched && (hints.uses[position].restricted() || mayBeSize);
    if (experiment.given[position].contents || keepsDefault) {
      input = givenContents(experiment, position, input.shape, seed);
    } else {
      fill(input, filling);
      restrict(data, position, index, attempt);
      if (recipe.pinned && recipe.pinned->first == position && input.size() > 0 &&
          narrowingOf(attempt) == 0) {
        input.setBits(0, recipe.pinned->second);
        data.title = titleOf(NearConstants);
        data.ordinary = holdsOrdinaryValues(input);
      }
    }
  }
  data.ordinary =
      data.ordinary || (!data.denormals && llvm::all_of(data.inputs, holdsOrdinaryValues));
  auto holdsFloats = [](const Tensor &input) { return isFloat(input.type); };
  bool namesFloats = data.title == titleOf(Fractions) || data.title == titleOf(Eighths) ||
                     data.title == titleOf(Tiny);
  if (namesFloats && llvm::none_of(data.inputs, holdsFloats))
    data.title = "small integers";

  if (recipe.shared)
    shapes.push_back(formatText("{0} and {1} are one buffer",
                                experiment.signature.arguments[recipe.shared->first].name,
                                experiment.signature.arguments[recipe.shared->second].name));
  if (!shapes.empty())
    data.title += ", where " + llvm::join(shapes, ", ");
  if (recipe.calls > 1)
    data.title += recipe.calls == 2 ? ", at the second call" : ", at the third call";
  return data;
}

} // namespace tilescope
