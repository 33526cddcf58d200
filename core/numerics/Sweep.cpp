#include "core/numerics/Sweep.h"

#include "core/base/Error.h"
#include "core/model/Layout.h"
#include "core/model/TargetDescriptor.h"
#include "core/text/PipelineText.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

#include <bit>
#include <set>

namespace tilescope {
namespace {

constexpr size_t mostCandidates = 1000, mostInSpread = 32;

using Numbers = std::vector<std::string>;

/// Parts of knobs that take each of the values in turn.
struct Variation {
  std::vector<KnobPart> parts;
  std::vector<Numbers> values;
};

/// One value on each of some variations.
using Point = std::vector<std::pair<KnobPart, Numbers>>;

llvm::Error tooMany() { return makeError("a sweep tries at most {0} candidates", mostCandidates); }

llvm::Error addRange(llvm::StringRef text, std::vector<Numbers> &values) {
  auto [start, rest] = text.split("..");
  auto [end, stride] = rest.split(':');
  int32_t first = 0, last = 0, step = 1;
  if (start.getAsInteger(10, first) || end.getAsInteger(10, last) || last < first ||
      (end != rest && stride.getAsInteger(10, step)) || step < 1)
    return makeError("a range is 2..8, or 16..64:16 with a step; not '{0}'", text);
  for (int64_t value = first; value <= last; value += step) {
    if (values.size() > mostCandidates)
      return tooMany();
    values.push_back({std::to_string(value)});
  }
  return llvm::Error::success();
}

llvm::Expected<std::vector<Numbers>> readValues(llvm::StringRef text) {
  std::vector<Numbers> values;
  for (llvm::StringRef item : llvm::split(text, ',')) {
    if (item = item.trim(); item.contains("..")) {
      if (llvm::Error error = addRange(item, values))
        return error;
      continue;
    }
    Numbers &numbers = values.emplace_back();
    for (llvm::StringRef number : llvm::split(item, 'x'))
      numbers.push_back(number.trim().str());
    if (!llvm::all_of(numbers, isPlainNumber))
      return makeError("a value is a number, or numbers with x between them; not '{0}'", item);
  }
  return values;
}

llvm::Error checkFits(const SweepSpace &space, KnobPart part, const Numbers &value) {
  const Knob &knob = space.knobs[part.knob];
  size_t wanted = part.position ? 1 : knob.numbers.size();
  // An option takes a list of any length.
  if (value.size() == wanted || (knob.file.empty() && !part.position))
    return llvm::Error::success();
  if (wanted == 1)
    return makeError("{0} takes one number here, not '{1}'", knob.name, llvm::join(value, "x"));
  return makeError("{0} has {1} numbers. Give them all, as in {2}, or name one, as in {0}.1",
                   knob.name, wanted, llvm::join(knob.values(), "x"));
}

llvm::Expected<Variation> readVariation(SweepSpace &space, llvm::StringRef text) {
  auto [names, values] = text.split('=');
  if (names.trim().empty() || values.trim().empty())
    return makeError("a number is varied as NAME=VALUES, as in tile_sizes=4x16,6x16; not '{0}'",
                     text);
  Variation variation;
  if (llvm::Error error = readValues(values).moveInto(variation.values))
    return error;
  for (llvm::StringRef name : llvm::split(names, '+')) {
    if (llvm::Error error = space.find(name.trim()).moveInto(variation.parts.emplace_back()))
      return error;
    for (const Numbers &value : variation.values)
      if (llvm::Error error = checkFits(space, variation.parts.back(), value))
        return error;
  }
  return variation;
}

/// `--tile` or `--block-factors`, as `--vary` spells it.
llvm::Expected<std::string> presetVariation(const SweepSpace &space, llvm::StringRef option,
                                            size_t count, llvm::ArrayRef<std::string> sizes) {
  if (!space.isBlockedPreset()) {
    std::vector<std::string> names;
    for (const Preset &preset : allPresets())
      if (preset.hasBlocks)
        names.push_back(preset.name);
    return makeError("--tile and --block-factors are for the presets {0} and {1}; use --vary",
                     llvm::join(llvm::drop_end(names), ", "), names.back());
  }
  std::vector<std::string> values;
  for (const std::string &size : sizes) {
    std::optional<Indices> numbers = parseIndices(size);
    if (!numbers || numbers->size() != count || llvm::is_contained(*numbers, 0))
      return makeError("a {0} has {1} sizes above 0, with x between them; not '{2}'",
                       option.split('-').first, count, size);
    values.push_back(shapeText(*numbers));
  }
  return formatText("{0}:{1}={2}", space.knobs.back().owner, option, llvm::join(values, ","));
}

llvm::Expected<std::vector<Variation>> readVariations(SweepSpace &space,
                                                      const SweepChoice &choice) {
  std::vector<std::string> texts;
  for (auto [option, count, sizes] :
       {std::tuple("block-factors", 3, &choice.blocks), std::tuple("tile-sizes", 2, &choice.tiles)})
    if (!sizes->empty())
      if (llvm::Error error =
              presetVariation(space, option, count, *sizes).moveInto(texts.emplace_back()))
        return error;
  llvm::append_range(texts, choice.varied);

  std::vector<Variation> variations;
  std::vector<KnobPart> taken;
  for (const std::string &text : texts) {
    if (llvm::Error error = readVariation(space, text).moveInto(variations.emplace_back()))
      return error;
    for (KnobPart part : variations.back().parts) {
      auto overlaps = [&](KnobPart other) {
        return other.knob == part.knob &&
               (!other.position || !part.position || other.position == part.position);
      };
      if (llvm::any_of(taken, overlaps))
        return makeError("{0} is varied twice", space.knobs[part.knob].name);
      taken.push_back(part);
    }
  }
  return variations;
}

llvm::Expected<std::vector<Point>> everyCombination(llvm::ArrayRef<Variation> variations) {
  std::vector<Point> points(1);
  for (const Variation &variation : variations) {
    if (points.size() * variation.values.size() > mostCandidates)
      return tooMany();
    for (const Point &shorter : std::exchange(points, {}))
      for (const Numbers &value : variation.values) {
        points.push_back(shorter);
        for (KnobPart part : variation.parts)
          points.back().emplace_back(part, value);
      }
  }
  return points;
}

/// Half and twice `size`, and the round numbers next to it.
std::set<uint32_t> sizesAround(uint32_t size) {
  std::set<uint32_t> sizes{size / 2, size * 2};
  if (std::has_single_bit(size))
    sizes.insert(size + size / 2);
  else
    sizes.insert({std::bit_floor(size), std::bit_ceil(size)});
  sizes.erase(0);
  sizes.erase(size);
  return sizes;
}

std::vector<Point> spreadOfSizes(const SweepSpace &space) {
  std::vector<Point> points;
  for (auto [index, knob] : llvm::enumerate(space.knobs)) {
    auto inKey = [&](const char *word) { return llvm::StringRef(knob.key).contains(word); };
    if (llvm::none_of(std::array{"size", "factor", "multiple"}, inKey) || inKey("Segment"))
      continue;
    for (auto [position, number] : llvm::enumerate(knob.numbers))
      if (uint16_t size = 0; llvm::to_integer(number.text, size, 10) && size > 0 &&
                             !space.leaderOf(index, position) && points.size() < mostInSpread)
        for (uint32_t other : sizesAround(size))
          points.push_back({{KnobPart{index, position}, {std::to_string(other)}}});
  }
  return points;
}

std::vector<Point> spreadOfPreset(SweepSpace &space) {
  std::vector<Point> points;
  std::string preset = space.knobs.back().owner;
  auto add = [&](const std::string &text) {
    llvm::append_range(
        points, llvm::cantFail(everyCombination(llvm::cantFail(readVariation(space, text)))));
  };
  if (findPreset(preset)->hasTiles)
    add(preset + ":tile-sizes=8x8,4x16,6x16,3x24,4x24,3x32,8x32,12x32,8x48,6x64,5x80,4x96");
  add(preset + ":block-factors=32x32x32,32x64x64,64x64x64,64x64x256,128x128x128");
  return points;
}

/// The numbers that some knobs have at a point, by the knob.
using Setting = llvm::MapVector<size_t, Numbers>;

Setting settingAt(const SweepSpace &space, const Point &point) {
  Setting setting;
  for (const auto &[part, value] : point) {
    Numbers &numbers =
        setting.try_emplace(part.knob, space.knobs[part.knob].values()).first->second;
    if (part.position)
      numbers[*part.position] = value.front();
    else
      numbers = value;
  }
  return setting;
}

std::string labelOf(const SweepSpace &space, const Setting &setting) {
  std::vector<std::string> parts;
  for (const auto &[index, numbers] : setting) {
    const Knob &knob = space.knobs[index];
    std::string name =
        std::ranges::count(space.knobs, knob.key, &Knob::key) > 1 ? knob.name : knob.key;
    if (space.isBlockedPreset() && (name == "tile-sizes" || name == "block-factors"))
      name.erase(name.find('-'));
    parts.push_back(name + " " + llvm::join(numbers, "x"));
  }
  return llvm::join(parts, ", ");
}

llvm::Expected<std::string> pipelineAt(const SweepSpace &space, const Setting &setting) {
  std::string text = space.pipeline;
  std::vector<size_t> unwritten;
  // From the end, so that the offsets hold.
  for (size_t index = space.knobs.size(); index-- > 0;) {
    const Knob &knob = space.knobs[index];
    if (!knob.file.empty() || !setting.contains(index))
      continue;
    if (knob.numbers.empty()) {
      unwritten.insert(unwritten.begin(), index);
      continue;
    }
    size_t start = knob.numbers.front().offset;
    text.replace(start, knob.numbers.back().offset + knob.numbers.back().text.size() - start,
                 llvm::join(setting.lookup(index), ","));
  }
  if (unwritten.empty())
    return text;

  llvm::Expected<std::vector<PassSpec>> passes = splitPipeline(text);
  if (!passes)
    return passes.takeError();
  for (size_t index : unwritten) {
    const Knob &knob = space.knobs[index];
    PassSpec &pass = *std::ranges::find(*passes, knob.owner, &PassSpec::name);
    std::vector<std::string> options;
    for (const auto &[name, value] : splitOptions(pass.options))
      if (name != knob.key)
        options.push_back(value.empty() ? name : name + "=" + value);
    options.push_back(knob.key + "=" + llvm::join(setting.lookup(index), ","));
    pass.options = llvm::join(options, " ");
  }
  return passListText(*passes);
}

std::vector<SweepRequest::Change> changesAt(const SweepSpace &space, const Point &point,
                                            const Setting &setting) {
  std::vector<SweepRequest::Change> changes;
  for (auto [index, knob] : llvm::enumerate(space.knobs))
    for (auto [position, number] : llvm::enumerate(knob.numbers)) {
      bool isVaried = llvm::any_of(llvm::make_first_range(point), [&](KnobPart part) {
        return part.knob == index && part.position.value_or(position) == position;
      });
      std::optional<KnobPart> leader = isVaried ? KnobPart{index} : space.leaderOf(index, position);
      if (knob.file.empty() || !leader || !setting.contains(leader->knob))
        continue;
      if (std::string value = setting.lookup(leader->knob)[position]; value != number.text)
        changes.push_back({knob.file, knob.line, knob.key, number.offset, number.text, value});
    }
  return changes;
}

/// With the present values of the knobs that `points` vary, where those are written.
std::string labelOfPresent(const SweepSpace &space, llvm::ArrayRef<Point> points) {
  std::set<size_t> varied;
  for (const Point &point : points)
    for (KnobPart part : llvm::make_first_range(point))
      varied.insert(part.knob);
  std::vector<std::string> values;
  for (size_t knob : varied)
    if (!space.knobs[knob].numbers.empty() && !space.isBlockedPreset())
      values.push_back(llvm::join(space.knobs[knob].values(), "x"));
  return values.empty() || values.size() > 3
             ? presentLabel.str()
             : formatText("{0}: {1}", presentLabel, llvm::join(values, ", "));
}

} // namespace

llvm::Expected<std::vector<SweepRequest::Candidate>> sweepCandidates(SweepSpace space,
                                                                     const SweepChoice &choice) {
  llvm::Expected<std::vector<Variation>> variations = readVariations(space, choice);
  if (!variations)
    return variations.takeError();
  llvm::Expected<std::vector<Point>> points = !variations->empty() ? everyCombination(*variations)
                                              : space.isBlockedPreset() ? spreadOfPreset(space)
                                                                        : spreadOfSizes(space);
  if (!points)
    return points.takeError();
  if (points->empty())
    return makeError("the pipeline and its schedule spell out no size to sweep; vary a number or "
                     "an option, as in affine-loop-tile:tile-size=8,16");

  std::vector<SweepRequest::Candidate> candidates{{labelOfPresent(space, *points), space.pipeline}};
  for (const Point &point : *points) {
    Setting setting = settingAt(space, point);
    SweepRequest::Candidate candidate{labelOf(space, setting), "",
                                      changesAt(space, point, setting)};
    if (llvm::Error error = pipelineAt(space, setting).moveInto(candidate.pipeline))
      return error;
    if (candidate.pipeline != space.pipeline || !candidate.changes.empty() || choice.varied.empty())
      candidates.push_back(std::move(candidate));
  }
  return candidates;
}

Source withNumbersOf(const SweepRequest::Candidate &candidate, Source script) {
  for (const SweepRequest::Change &change : llvm::reverse(candidate.changes))
    if (change.file == script.name)
      script.bytes.replace(change.offset, change.from.size(), change.to);
  return script;
}

std::string changesText(const SweepRequest::Candidate &candidate) {
  std::string text, lastPlace;
  for (const SweepRequest::Change &change : candidate.changes) {
    std::string place = formatText("{0} on line {1}", change.key, change.line);
    if (std::exchange(lastPlace, place) == place)
      text += ", ";
    else
      text += (text.empty() ? "" : "; ") + place + ": ";
    text += change.from + " → " + change.to;
  }
  return text;
}

std::optional<size_t> candidateInUse(const SweepSpace &swept,
                                     llvm::ArrayRef<SweepRequest::Candidate> candidates,
                                     const SweepSpace &now) {
  for (auto [index, candidate] : llvm::enumerate(candidates)) {
    auto agrees = [&](const Source &before, const Source &after) {
      return withNumbersOf(candidate, before) == after;
    };
    if (candidate.pipeline == now.pipeline && agrees(swept.input, now.input) &&
        std::ranges::equal(swept.libraries, now.libraries, agrees))
      return index;
  }
  return std::nullopt;
}

std::string assuranceOf(const SweepRequest::Answer &answer) {
  if (!answer.checked)
    return "It agrees with the input on one set of data, and has not been checked.";
  return answer.caveat.empty() ? "It passes Check." : "Check says that " + answer.caveat + ".";
}

const SweepRequest::Answer *fastest(llvm::ArrayRef<SweepRequest::Answer> answers) {
  const SweepRequest::Answer *best = nullptr;
  for (const SweepRequest::Answer &answer : answers)
    if (answer.checked && answer.problem.empty() && (!best || answer.seconds < best->seconds))
      best = &answer;
  // Timings vary by about this much, so less is no reason to change the sizes.
  constexpr double noise = 1.02;
  const SweepRequest::Answer *present = answers.begin();
  return best && present->problem.empty() && present->seconds <= noise * best->seconds ? present
                                                                                       : best;
}

} // namespace tilescope
