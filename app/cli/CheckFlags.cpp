#include "app/cli/CheckFlags.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

static llvm::Expected<std::vector<uint32_t>> parseLengths(llvm::StringRef text) {
  const std::vector<uint32_t> all{128, 256, 512, 1024, 2048};
  if (text == "all")
    return all;
  std::vector<uint32_t> lengths;
  if (!text.empty())
    for (llvm::StringRef part : llvm::split(text, ','))
      if (part.getAsInteger(10, lengths.emplace_back()) || !llvm::is_contained(all, lengths.back()))
        return makeError(
            "--sweep-svl takes all, or lengths from 128, 256, 512, 1024 and 2048; not '{0}'", part);
  return lengths;
}

void CheckFlags::declare(Flags &flags) {
  running.declare(flags);
  flags.option("--sweep-svl", lengths,
               "Check at several vector lengths: all, or a list such as 128,512");
  flags.flag("--no-narrow", wholeSteps,
             "Do not look for the rewrite at fault within the first wrong step");
}

llvm::Expected<CheckRequest> CheckFlags::requestFor(const InputFlags &input, const Run &run) const {
  CheckRequest request{
      .tolerance = running.tolerance, .through = run.trace().lastGoodStep(), .narrow = !wholeSteps};
  if (llvm::Error error = parseLengths(lengths).moveInto(request.lengths))
    return error;
  if (llvm::Error error = running.settingsFor(input, run).moveInto(request.settings))
    return error;
  return request;
}

} // namespace tilescope
