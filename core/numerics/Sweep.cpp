#include "core/numerics/Sweep.h"

#include "core/model/Layout.h"
#include "core/model/TargetDescriptor.h"
#include "core/text/PipelineText.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

/// Sets one option of `preset` to `sizes`, and adds that to `label`. Empty sizes change nothing.
static llvm::Error setSizes(PassSpec &preset, std::string &label, llvm::StringRef option,
                            size_t count, llvm::StringRef sizes) {
  if (sizes.empty())
    return llvm::Error::success();
  llvm::StringRef kind = option.split('-').first;
  std::optional<Indices> numbers = parseIndices(sizes);
  if (!numbers || numbers->size() != count || llvm::is_contained(*numbers, 0))
    return makeError("a {0} has {1} sizes above 0, with x between them; not '{2}'", kind, count,
                     sizes);
  std::vector<std::string> options;
  for (const auto &[name, value] : splitOptions(preset.options))
    if (name != option)
      options.push_back(value.empty() ? name : name + "=" + value);
  options.push_back(formatText("{0}={1:$[,]}", option, llvm::iterator_range(*numbers)));
  preset.options = llvm::join(options, " ");
  label += formatText("{0}{1} {2}", label.empty() ? "" : ", ", kind, shapeText(*numbers));
  return llvm::Error::success();
}

static llvm::Error refuseSweep() {
  std::vector<std::string> names;
  for (const Preset &preset : allPresets())
    if (preset.hasBlocks)
      names.push_back(preset.name);
  return makeError(
      "a sweep varies the sizes of the presets {0} and {1}, and the pipeline is none of them",
      llvm::join(llvm::drop_end(names), ", "), names.back());
}

llvm::Expected<std::vector<SweepRequest::Candidate>>
sweepCandidates(llvm::StringRef pipeline, std::vector<std::string> tiles,
                std::vector<std::string> blocks) {
  std::optional<std::vector<PassSpec>> passes = llvm::expectedToOptional(splitPipeline(pipeline));
  const Preset *swept = passes && passes->size() == 1 ? findPreset(passes->front().name) : nullptr;
  if (!swept || !swept->hasBlocks)
    return refuseSweep();

  std::vector<std::pair<std::string, std::string>> pairs;
  if (tiles.empty() && blocks.empty()) {
    if (swept->hasTiles)
      for (const char *tile : {"8x8", "4x16", "6x16", "3x24", "4x24", "3x32", "8x32", "12x32",
                               "8x48", "6x64", "5x80", "4x96"})
        pairs.emplace_back(tile, "");
    for (const char *block : {"32x32x32", "32x64x64", "64x64x64", "64x64x256", "128x128x128"})
      pairs.emplace_back("", block);
  } else {
    tiles.resize(std::max<size_t>(tiles.size(), 1));
    blocks.resize(std::max<size_t>(blocks.size(), 1));
    for (const std::string &block : blocks)
      for (const std::string &tile : tiles)
        pairs.emplace_back(tile, block);
  }

  std::vector<SweepRequest::Candidate> candidates{{"as it is", passes->front().text()}};
  for (const auto &[tile, block] : pairs) {
    PassSpec preset = passes->front();
    std::string label;
    if (llvm::Error error = setSizes(preset, label, "block-factors", 3, block))
      return error;
    if (llvm::Error error = setSizes(preset, label, "tile-sizes", 2, tile))
      return error;
    candidates.push_back({label, preset.text()});
  }
  return candidates;
}

const SweepRequest::Answer *fastest(llvm::ArrayRef<SweepRequest::Answer> answers) {
  const SweepRequest::Answer *best = nullptr;
  for (const SweepRequest::Answer &answer : answers)
    if (answer.problem.empty() && (!best || answer.seconds < best->seconds))
      best = &answer;
  // Timings vary by about this much, so less is no reason to change the sizes.
  constexpr double noise = 1.02;
  const SweepRequest::Answer *present = answers.begin();
  return best && present->problem.empty() && present->seconds <= noise * best->seconds ? present
                                                                                       : best;
}

} // namespace tilescope
