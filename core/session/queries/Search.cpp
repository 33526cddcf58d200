#include "core/session/queries/Search.h"

#include "core/text/Lexer.h"
#include "core/text/Scanner.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Threading.h"

#include <thread>

namespace tilescope {
namespace {

/// What one text holds.
struct Found {
  uint32_t lineCount = 0;
  /// For each distinct match: on how many lines it stands, and the last of them.
  llvm::StringMap<std::pair<uint32_t, uint32_t>> hits;
  std::shared_ptr<std::vector<FoundLine>> lines = std::make_shared<std::vector<FoundLine>>();
  std::shared_ptr<std::string> listing = std::make_shared<std::string>();
  /// The latest hit, which the next mostly repeats.
  llvm::StringMapEntry<std::pair<uint32_t, uint32_t>> *latest = nullptr;

  void count(const LinePattern::Line &line) {
    ++lineCount;
    for (llvm::StringRef part : line.parts) {
      if (!latest || latest->first() != part)
        latest = &*hits.try_emplace(part).first;
      auto &[lines, last] = latest->second;
      lines += std::exchange(last, line.number) != line.number;
    }
  }
};

/// Each thread has a pattern of its own.
void onEveryCore(size_t count, const LinePattern &pattern,
                 llvm::function_ref<void(size_t, const LinePattern &)> work) {
  std::atomic<size_t> next = 0;
  auto takeTurns = [&](const LinePattern &own) {
    for (size_t index = next++; index < count; index = next++)
      work(index, own);
  };
  size_t cores = llvm::hardware_concurrency().compute_thread_count();
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(cores, count))
    helpers.emplace_back([&] { takeTurns(pattern.unshared()); });
  takeTurns(pattern);
}

bool touchesName(const LinePattern::Line &line) {
  return llvm::any_of(lexLine(line.text.take_front(10000)), [&](const Token &token) {
    bool isName = llvm::StringRef("%#!").contains(token.text.front()) && !token.text.contains('.');
    return isName && llvm::any_of(line.parts, [&](llvm::StringRef part) {
             return part.begin() < token.text.end() && token.text.begin() < part.end();
           });
  });
}

/// `#loc3` for the line `#loc3 = loc(...)`, and otherwise empty.
llvm::StringRef locationDefinedOn(llvm::StringRef line) {
  auto [name, value] = line.split('=');
  bool defines = name.ltrim().starts_with("#") && value.ltrim().starts_with("loc(");
  return defines ? name.trim() : "";
}

bool usesAnyOf(llvm::StringRef line, const llvm::StringSet<> &aliases) {
  for (llvm::StringRef name; !(name = takeName<'#'>(line)).empty();)
    if (aliases.contains(name))
      return true;
  return false;
}

std::string titleOf(uint32_t step, const Trace &trace) {
  return formatText("step {0} ({1})", step, trace.steps[step].name);
}

} // namespace

FoundLine FoundLine::of(const LinePattern::Line &line) {
  FoundLine found{line.number, line.text.str()};
  for (llvm::StringRef part : line.parts)
    found.parts.emplace_back(part.begin() - line.text.begin(), part.size());
  return found;
}

StepTexts tracedTexts(const Trace &trace) {
  StepTexts texts;
  for (const Step &step : trace.steps)
    texts.push_back(step.ir);
  return texts;
}

bool speaksOfNames(const LinePattern &pattern, const Trace &trace) {
  llvm::StringRef source = trace.program.source.bytes;
  if (source.empty() || isBytecode(source))
    return false;
  bool speaks = pattern.regex().contains('%');
  pattern.scan(source, [&](const LinePattern::Line &line) {
    speaks = speaks || touchesName(line);
    return !speaks;
  });
  return speaks;
}

bool reprintsForSearch(const Trace &trace) {
  constexpr uint64_t mostOps = 50'000;
  uint64_t ops = 0;
  for (const Step &step : trace.steps)
    ops += step.stitched ? step.ops : 0;
  return ops <= mostOps;
}

std::shared_ptr<const Snapshot> textForSearch(Run &run, const StepRef &step, NameCache *names) {
  if (!names)
    return run.irAt(step).ir;
  NamedStep named = names->at(run, step);
  return named.settled ? named.text : nullptr;
}

const StepTexts *SearchedTexts::update(Run &run, NameCache *names) {
  if (std::pair now(run.id(), names != nullptr); std::exchange(of, now) != now)
    texts.clear();
  if (!run.feed().done())
    return nullptr;
  const std::vector<Step> &steps = run.trace().steps;
  bool reprints = texts.size() < steps.size() && reprintsForSearch(run.trace());
  for (uint32_t index = texts.size(); index < steps.size(); ++index) {
    std::shared_ptr<const Snapshot> text = steps[index].ir;
    if (index > 0 && text == steps[index - 1].ir) {
      text = texts.back();
    } else if (text && (names || (steps[index].stitched && reprints))) {
      text = textForSearch(run, {index}, names);
      if (!text)
        return nullptr;
    }
    texts.push_back(std::move(text));
  }
  return &texts;
}

SearchResult searchSteps(const StepTexts &texts, const LinePattern &pattern, bool withLines,
                         const std::atomic<bool> &cancelled, LineWriter write) {
  auto isNew = [&](size_t step) { return step == 0 || texts[step] != texts[step - 1]; };
  std::vector<Found> found(texts.size());
  onEveryCore(texts.size(), pattern, [&](size_t step, const LinePattern &own) {
    if (!texts[step] || !isNew(step) || cancelled)
      return;
    texts[step]->readOnce([&](llvm::StringRef text) {
      own.scan(text.rtrim('\n'), [&](const LinePattern::Line &line) {
        found[step].count(line);
        if (withLines)
          found[step].lines->push_back(FoundLine::of(line));
        if (write)
          write(line, *found[step].listing);
        return !cancelled;
      });
    });
  });

  SearchResult result;
  Lifetimes hits;
  for (uint32_t step = 0, searched = 0; step < texts.size() && !cancelled; ++step) {
    searched = isNew(step) ? step : searched;
    const Found &here = found[searched];
    result.lines.push_back(here.lines);
    result.listings.push_back(here.listing);
    if (here.lineCount)
      result.all.counts.push_back({step, here.lineCount});
    for (const auto &[text, seen] : here.hits)
      hits.add(text.str(), step, seen.first);
  }
  result.hits = hits.take();
  return result;
}

std::vector<FoundLine> searchSource(const Trace &trace, const LinePattern &pattern) {
  llvm::StringRef source = trace.program.source.bytes;
  if (isBytecode(source))
    return {};
  std::map<uint32_t, FoundLine> found;
  llvm::StringSet<> locations;
  pattern.scan(source, [&](const LinePattern::Line &line) {
    if (llvm::StringRef alias = locationDefinedOn(line.text); !alias.empty())
      locations.insert(alias);
    else
      found[line.number] = FoundLine::of(line);
    return true;
  });
  // An alias is defined before the aliases that use it, but maybe after the ops that do.
  for (llvm::StringRef line : llvm::split(source, '\n'))
    if (llvm::StringRef alias = locationDefinedOn(line);
        !alias.empty() && usesAnyOf(line, locations))
      locations.insert(alias);
  uint32_t number = 0;
  for (llvm::StringRef line : llvm::split(source, '\n')) {
    ++number;
    if (!locations.empty() && locationDefinedOn(line).empty() && usesAnyOf(line, locations))
      found.try_emplace(number, FoundLine{number, line.str()});
  }
  auto lines = llvm::make_second_range(found);
  return {lines.begin(), lines.end()};
}

std::optional<uint32_t> stepThatRemoves(const Lifetime &lifetime, const Trace &trace) {
  for (uint32_t step = lifetime.lastStep() + 1; step < trace.steps.size(); ++step)
    if (trace.steps[step].ir)
      return step;
  return std::nullopt;
}

std::string describeLifetime(const Lifetime &lifetime, const Trace &trace) {
  std::optional<uint32_t> remover = stepThatRemoves(lifetime, trace);
  return formatText("first in {0}, last in {1}{2}", titleOf(lifetime.firstStep(), trace),
                    titleOf(lifetime.lastStep(), trace),
                    remover ? ", gone in " + titleOf(*remover, trace) : "");
}

} // namespace tilescope
