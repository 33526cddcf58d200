#include "core/session/queries/Names.h"

#include "core/protocol/requests/NamesRequest.h"
#include "core/text/Lexer.h"
#include "core/text/LoadFailure.h"
#include "core/text/LocationsInText.h"
#include "core/text/TextStructure.h"

namespace tilescope {

/// For IR that no worker can make again, the text is all there is.
static NamedStep fromText(const Run &run, const StepRef &step,
                          const std::shared_ptr<const Snapshot> &plain) {
  SourceLinks links = linksInText(*plain);
  links.files.front() = run.trace().program.source.name;
  // An input that does not load is shown as it was written, unless it is another compiler's
  // output, whose lines are those of its locations.
  bool isOutput = run.trace().choice.reason == readAsTextReason && !links.links.empty();
  if (step == StepRef() && !isOutput && plain->text() == run.trace().program.source.bytes) {
    for (uint32_t line = 1; line <= plain->lineCount(); ++line)
      links.links.push_back({line, SourceLinks::input, line, line});
    std::ranges::stable_sort(links.links, {}, &SourceLink::printedLine);
  }
  return {plain, plain, std::make_shared<std::vector<Alias>>(),
          std::make_shared<SourceLinks>(std::move(links)), true};
}

static NamedStep ask(Run &run, const StepRef &step) {
  Run::Printed printed = run.irAt(step);
  if (!printed.ir)
    return {.settled = printed.progress.done()};
  const Trace &trace = run.trace();
  if (!trace.program.has(Capability::Passes) ||
      (step.children.empty() && trace.steps[step.index].broke()))
    return fromText(run, step, printed.ir);

  NamesRequest request{step};
  const Reply<NamesRequest::Answer> &reply = run.ask(request);
  if (!reply.done())
    return {printed.ir, printed.ir};
  const NamesRequest::Answer *answer = reply.answer();
  auto text = answer ? std::make_shared<const Snapshot>(answer->text) : nullptr;
  // A pass need not do the same twice, and a saved trace may come from another version.
  NamedStep named =
      text && text->lineCount() == printed.ir->lineCount()
          ? NamedStep{printed.ir, text->text() == printed.ir->text() ? printed.ir : text,
                      std::make_shared<std::vector<Alias>>(answer->aliases),
                      std::make_shared<SourceLinks>(answer->links), true}
          : fromText(run, step, printed.ir);
  run.forget(request);
  return named;
}

NamedStep NameCache::at(Run &run, StepRef step) {
  constexpr size_t kept = 16;
  const std::vector<Step> &steps = run.trace().steps;
  while (step.children.empty() && step.index > 0 && step.index < steps.size() &&
         steps[step.index].status == StepStatus::Ok && steps[step.index].ir &&
         steps[step.index].ir == steps[step.index - 1].ir)
    --step.index;
  auto found = llvm::find_if(
      entries, [&](const Entry &entry) { return entry.run == run.id() && entry.step == step; });
  if (found != entries.end() && found->named.plain == run.irAt(step).ir) {
    entries.splice(entries.begin(), entries, found);
    return found->named;
  }
  if (found != entries.end())
    entries.erase(found);
  NamedStep named = ask(run, step);
  if (named.links)
    entries.push_front({run.id(), step, named});
  if (entries.size() > kept)
    entries.pop_back();
  return named;
}

std::shared_ptr<const Snapshot> sourceText(const Run &run) {
  const std::string &bytes = run.trace().program.source.bytes;
  return bytes.empty() || isBytecode(bytes) ? nullptr : std::make_shared<Snapshot>(bytes);
}

namespace {
/// The values on a line: the results in front of its ` = `, and the rest.
struct Values {
  explicit Values(llvm::StringRef line) {
    bool inResults = line.ltrim().starts_with("%");
    for (const Token &token : lexLine(line.take_front(10000))) {
      inResults &= token.text != "=";
      if (token.kind == TokenKind::Value)
        (inResults ? results : others).push_back(token.text);
    }
  }
  llvm::SmallVector<llvm::StringRef> results, others;
};
} // namespace

std::string sameValueOn(llvm::StringRef fromLine, llvm::StringRef name, llvm::StringRef toLine) {
  Values from(fromLine), to(toLine);
  size_t result = llvm::find(from.results, baseName(name)) - from.results.begin();
  if (result < from.results.size() && !to.results.empty()) {
    llvm::StringRef number = name.drop_front(baseName(name).size());
    if (from.results.size() == to.results.size())
      return (to.results[result] + number).str();
    // One line has `%a, %b` where the other has `%5:2`.
    if (to.results.size() == 1)
      return formatText("{0}#{1}", to.results.front(), result);
    number.consume_front("#");
    number.getAsInteger(10, result);
    return to.results[std::min(result, to.results.size() - 1)].str();
  }
  size_t other = llvm::find(from.others, name) - from.others.begin();
  return (other < std::min(from.others.size(), to.others.size()) ? to.others[other] : name).str();
}

std::vector<uint32_t> opsFrom(const SourceLinks &links, uint32_t file, uint32_t line) {
  std::vector<uint32_t> lines;
  for (const SourceLink &link : links.links)
    if (link.covers(file, line) && (lines.empty() || lines.back() != link.printedLine))
      lines.push_back(link.printedLine);
  return lines;
}

uint32_t mainOpFrom(const SourceLinks &links, uint32_t file, uint32_t line) {
  const SourceLink *best = nullptr;
  for (const SourceLink &link : links.links)
    if (link.covers(file, line) && (!best || link.weight > best->weight))
      best = &link;
  return best ? best->printedLine : 0;
}

} // namespace tilescope
