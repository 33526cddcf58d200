#include "core/session/queries/Place.h"

#include "core/text/Lexer.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

llvm::StringRef startOfLine(llvm::StringRef line) {
  constexpr size_t longest = 1000;
  return line.trim().take_front(longest).take_while([](char c) { return llvm::isASCII(c); });
}

static std::string withoutNames(llvm::StringRef line) {
  std::string shape;
  for (const Token &token : lexLine(line))
    shape += token.kind == TokenKind::Value || token.kind == TokenKind::Block
                 ? token.text.take_front()
                 : token.text;
  return shape;
}

/// The number from `least` to `most` that is nearest to `from` and `fits`.
static std::optional<uint32_t> nearest(uint32_t from, uint32_t least, uint32_t most,
                                       llvm::function_ref<bool(uint32_t)> fits) {
  if (least > most)
    return std::nullopt;
  from = std::clamp(from, least, most);
  for (uint32_t away = 0; away <= std::max(from - least, most - from); ++away) {
    if (away <= most - from && fits(from + away))
      return from + away;
    if (away > 0 && away <= from - least && fits(from - away))
      return from - away;
  }
  return std::nullopt;
}

Place placeOf(Run &run, const Selection &selection) {
  const std::vector<Step> &steps = run.trace().steps;
  Place place{{selection.step.index, selection.step.children}};
  if (selection.step.index < steps.size())
    place.pass = steps[selection.step.index].name;
  if (std::shared_ptr<const Snapshot> ir = selection.line ? run.irAt(selection.step).ir : nullptr) {
    place.printedLine = selection.line;
    place.text = startOfLine(ir->line(selection.line));
    place.value = selection.value;
  }
  return place;
}

std::optional<StepRef> locateStep(const Place &place, const Trace &trace) {
  if (trace.steps.empty())
    return std::nullopt;
  std::optional<uint32_t> index =
      nearest(place.step.index, 0, trace.steps.size() - 1,
              [&](uint32_t step) { return trace.steps[step].name == place.pass; });
  if (!index)
    return std::nullopt;
  bool hasChildren = index == place.step.index && trace.program.has(Capability::Rewrites);
  return hasChildren ? place.step : StepRef{*index};
}

bool readsTheSame(const Place &place, llvm::StringRef line) {
  return startOfLine(line) == place.text;
}

uint32_t locateLine(const Place &place, const Snapshot &ir) {
  if (!place.printedLine)
    return 0;
  auto find = [&](llvm::function_ref<bool(llvm::StringRef)> fits) {
    return nearest(place.printedLine, 1, ir.lineCount(),
                   [&](uint32_t line) { return fits(ir.line(line)); });
  };
  if (auto same = find([&](llvm::StringRef line) { return readsTheSame(place, line); }))
    return *same;
  std::string shape = withoutNames(place.text);
  llvm::StringRef op = opNameOn(place.text);
  return find([&](llvm::StringRef line) {
           return line.contains(op) && withoutNames(startOfLine(line)) == shape;
         })
      .value_or(0);
}

} // namespace tilescope
