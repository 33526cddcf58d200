#include "core/session/queries/Focus.h"

#include "core/text/TextStructure.h"

namespace tilescope {

LineageRequest focusRequest(const Run &run, uint32_t step, const Snapshot &ir, uint32_t line) {
  uint32_t last = line;
  // The line that closes a region may open the next, as `} else {` does.
  while (uint32_t end = regionEnd(ir, last))
    last = end;
  return {step, line, run.trace().lastGoodStep(), last};
}

std::vector<uint32_t> linesInFocus(const Snapshot &ir, llvm::ArrayRef<Relative> relatives) {
  std::vector<bool> stays(ir.lineCount() + 1);
  for (const Relative &relative : relatives)
    if (relative.printedLine < stays.size())
      stays[relative.printedLine] = true;

  struct Region {
    size_t indent;
    /// The line that opens it, those between its op's regions, and the label of the current block.
    llvm::SmallVector<uint32_t, 2> frame;
    uint32_t label = 0;
  };
  std::vector<Region> open;
  auto keepFrames = [&] {
    for (const Region &region : open) {
      stays[region.label] = true;
      for (uint32_t line : region.frame)
        stays[line] = true;
    }
  };
  for (uint32_t line = 1; line <= ir.lineCount(); ++line) {
    llvm::StringRef text = ir.line(line), code = text.ltrim();
    size_t indent = text.size() - code.size();
    if (stays[line])
      keepFrames();
    if (!open.empty() && code.starts_with("^")) {
      open.back().label = line;
    } else if (!open.empty() && code.starts_with("}") && indent <= open.back().indent) {
      stays[line] = stays[open.back().frame.front()];
      open.back().frame.push_back(line);
      open.back().label = 0;
      if (!opensRegion(text))
        open.pop_back();
    } else if (opensRegion(text)) {
      open.push_back({indent, {line}});
    }
  }

  std::vector<uint32_t> lines;
  for (uint32_t line = 1; line < stays.size(); ++line)
    if (stays[line])
      lines.push_back(line);
  return lines;
}

std::vector<Lifetime> outlineOf(const LineageRequest::Answer &lineage) {
  Lifetimes kinds;
  for (auto [step, relatives] : llvm::enumerate(lineage))
    for (const RelativeGroup &group : groupByName(relatives))
      kinds.add(group.first.op.name, step, group.count);
  return kinds.take();
}

} // namespace tilescope
