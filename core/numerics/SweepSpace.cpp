#include "core/numerics/SweepSpace.h"

#include "core/base/Error.h"
#include "core/model/TargetDescriptor.h"
#include "core/text/PipelineText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tilescope {

static std::vector<PassSpec> passesOf(llvm::StringRef pipeline) {
  return llvm::expectedToOptional(splitPipeline(pipeline)).value_or(std::vector<PassSpec>());
}

static const Preset *blockedPreset(llvm::StringRef pipeline) {
  std::vector<PassSpec> passes = passesOf(pipeline);
  const Preset *preset = passes.size() == 1 ? findPreset(passes.front().name) : nullptr;
  return preset && preset->hasBlocks ? preset : nullptr;
}

std::vector<std::string> Knob::values() const {
  std::vector<std::string> texts;
  for (const WrittenNumber &number : numbers)
    texts.push_back(number.text);
  return texts;
}

SweepSpace::SweepSpace(std::string pipelineText, Source inputText, std::vector<Source> libraryTexts)
    : pipeline(std::move(pipelineText)), input(std::move(inputText)),
      libraries(std::move(libraryTexts)) {
  for (const NumberList &list : numbersInScript(isBytecode(input.bytes) ? "" : input.bytes))
    add(list, std::to_string(list.line), input.name);
  for (const Source &library : libraries)
    for (const NumberList &list : numbersInScript(isBytecode(library.bytes) ? "" : library.bytes))
      add(list, formatText("{0}:{1}", llvm::sys::path::filename(library.name), list.line),
          library.name);
  for (const NumberList &list : numbersInPipeline(pipeline))
    add(list, list.owner);
  if (const Preset *preset = blockedPreset(pipeline)) {
    llvm::cantFail(findKnob(preset->name + ":block-factors"));
    if (preset->hasTiles)
      llvm::cantFail(findKnob(preset->name + ":tile-sizes"));
  }
}

void SweepSpace::add(NumberList list, std::string place, std::string file) {
  std::string name = place + ":" + list.key;
  for (int copy = 2; std::ranges::count(knobs, name, &Knob::name); ++copy)
    name = formatText("{0}#{1}:{2}", place, copy, list.key);
  knobs.push_back({std::move(list), std::move(name), std::move(file)});
}

bool SweepSpace::isBlockedPreset() const { return blockedPreset(pipeline) != nullptr; }

const Source &SweepSpace::script(llvm::StringRef file) const {
  auto found = std::ranges::find(libraries, file.str(), &Source::name);
  return found == libraries.end() ? input : *found;
}

llvm::Expected<size_t> SweepSpace::findKnob(llvm::StringRef name) {
  std::vector<std::string> matching;
  size_t found = 0;
  for (auto [index, knob] : llvm::enumerate(knobs)) {
    if (knob.name == name)
      return index;
    if (llvm::StringRef(":" + knob.name + ":").contains(":" + name.str() + ":")) {
      matching.push_back(knob.name);
      found = index;
    }
  }
  if (matching.size() == 1)
    return found;
  if (!matching.empty())
    return makeError("'{0}' may be {1}; give the whole name", name, llvm::join(matching, " or "));

  auto [pass, option] = name.split(':');
  auto inName = [](char c) { return llvm::isAlnum(c) || c == '-' || c == '_'; };
  if (option.empty() || !llvm::all_of(option, inName) ||
      !std::ranges::count(passesOf(pipeline), pass.str(), &PassSpec::name)) {
    std::string known;
    for (const Knob &knob : knobs)
      known += knob.name + (&knob == &knobs.back() ? ", or " : ", ");
    return makeError(
        "there is no number called '{0}'; give {1}PASS:OPTION for a pass of the pipeline", name,
        known);
  }
  add({pass.str(), option.str()}, pass.str());
  return knobs.size() - 1;
}

llvm::Expected<KnobPart> SweepSpace::find(llvm::StringRef name) {
  auto [stem, suffix] = name.rsplit('.');
  size_t number = 0;
  bool isWhole = suffix.getAsInteger(10, number);
  llvm::Expected<size_t> knob = findKnob(isWhole ? name : stem);
  if (!knob)
    return knob.takeError();
  if (isWhole)
    return KnobPart{*knob};
  if (size_t count = knobs[*knob].numbers.size(); number < 1 || number > count)
    return makeError("there is no number {0} in {1}: {2} are written, and they count from 1",
                     number, knobs[*knob].name, count);
  return KnobPart{*knob, number - 1};
}

std::optional<KnobPart> SweepSpace::leaderOf(size_t knob, size_t position) const {
  auto follows = [](const Knob &each) {
    return llvm::StringRef(each.key).ends_with("vector_sizes") || each.key == "pad_to_multiple_of";
  };
  const Knob &follower = knobs[knob];
  if (!follows(follower))
    return std::nullopt;
  for (size_t index = knob; index-- > 0;) {
    const Knob &earlier = knobs[index];
    if (earlier.file != follower.file)
      break;
    // A tile size of 0 leaves that dimension as an earlier tiling made it.
    if (follows(earlier) || !llvm::StringRef(earlier.key).ends_with("sizes") ||
        position >= earlier.numbers.size() || earlier.numbers[position].text == "0")
      continue;
    if (earlier.numbers[position].text != follower.numbers[position].text)
      break;
    return KnobPart{index, position};
  }
  return std::nullopt;
}

} // namespace tilescope
