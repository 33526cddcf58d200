#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/Terminal.h"
#include "core/session/queries/Search.h"

namespace tilescope {
namespace {

void writeLine(const LinePattern::Line &line, std::string &listing) {
  static const bool colours = llvm::outs().is_displayed();
  std::string number = std::to_string(line.number);
  listing.append(6 - std::min<size_t>(number.size(), 6), ' ').append(number).append("  ");
  const char *done = line.text.begin();
  for (llvm::StringRef part : line.parts.take_front(colours ? SIZE_MAX : 0)) {
    listing.append(done, part.begin()).append(tinted(Tint::Yellow, part));
    done = part.end();
  }
  listing.append(done, line.text.end() - done).push_back('\n');
}

void printLine(const FoundLine &line) {
  std::vector<llvm::StringRef> parts;
  for (auto [start, length] : line.parts)
    parts.push_back(llvm::StringRef(line.text).substr(start, length));
  std::string text;
  writeLine({line.printedLine, line.text, parts}, text);
  llvm::outs() << text;
}

void printLines(const SearchResult &result, const Trace &trace) {
  uint32_t printedLast = 0;
  for (auto [step, count] : result.all.counts) {
    llvm::outs() << tinted(Tint::Bold, formatText("step {0} ({1})", step, trace.steps[step].name));
    if (step > 0 && result.lines[step] == result.lines[step - 1]) {
      llvm::outs() << tinted(Tint::Dim, formatText(": as step {0}", printedLast)) << "\n";
      continue;
    }
    printedLast = step;
    llvm::outs() << "\n" << *result.listings[step];
  }
  llvm::outs() << "\n";
}

void printHits(const SearchResult &result, const Trace &trace) {
  for (const Lifetime &hit : result.hits)
    llvm::outs() << tinted(Tint::Yellow, hit.name) << ": " << describeLifetime(hit, trace) << "\n";
}

void printSourceLines(llvm::ArrayRef<FoundLine> lines, const Trace &trace) {
  if (!lines.empty())
    llvm::outs() << tinted(Tint::Bold, "only in " + trace.program.source.name) << "\n";
  llvm::for_each(lines, printLine);
}

/// It is written as it goes, since a large log can have millions of matches.
void printAsJson(const SearchResult &result, llvm::ArrayRef<FoundLine> inSource, bool withNames) {
  llvm::json::OStream json(llvm::outs());
  auto printSteps = [&](const Lifetime &lifetime) {
    bool any = !lifetime.counts.empty();
    json.attribute("first_step", any ? toJson(lifetime.firstStep()) : nullptr);
    json.attribute("last_step", any ? toJson(lifetime.lastStep()) : nullptr);
  };
  json.object([&] {
    printSteps(result.all);
    json.attribute("names", withNames);
    json.attributeArray("hits", [&] {
      for (const Lifetime &hit : result.hits)
        json.object([&] {
          json.attribute("text", toJson(hit.name));
          printSteps(hit);
        });
    });
    json.attributeArray("matches", [&] {
      for (uint32_t step = 0; step < result.lines.size(); ++step)
        for (const FoundLine &line : *result.lines[step])
          json.object([&] {
            json.attribute("step", step);
            json.attribute("printed_line", line.printedLine);
            json.attribute("text", toJson(line.text));
          });
    });
    json.attributeArray("only_in_file", [&] {
      for (const FoundLine &line : inSource)
        json.value(jsonObject({{"line", line.printedLine}, {"text", line.text}}));
    });
  });
  llvm::outs() << "\n";
}

class FindCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    flags.option("REGEX", regex, "A regular expression, in RE2's syntax", /*required=*/true);
    flags.flag("-i,--ignore-case", ignoreCase, "Take capitals and small letters as the same");
    flags.flag("--summary", summary, "Print only where each hit first appears and last survives");
    flags.flag("--no-names", noNames, "Search the names that mlir-opt prints, not the file's");
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<LinePattern> pattern = LinePattern::create(regex, ignoreCase);
    if (!pattern)
      return pattern.takeError();
    llvm::Expected<Run &> run = input.open("last");
    if (!run)
      return run.takeError();
    const Trace &trace = run->trace();
    bool withNames = !noNames && speaksOfNames(*pattern, trace);
    NameCache names;
    SearchedTexts searched;
    const StepTexts *texts = nullptr;
    run->waitUntil(
        [&] { return (texts = searched.update(*run, withNames ? &names : nullptr)) != nullptr; });
    SearchResult result = searchSteps(*texts, *pattern, !summary && input.json, false,
                                      summary || input.json ? LineWriter() : writeLine);
    std::vector<FoundLine> inSource;
    if (result.all.counts.empty())
      inSource = searchSource(trace, *pattern);

    llvm::outs().SetBufferSize(1 << 16);
    if (input.json) {
      printAsJson(result, inSource, withNames);
    } else {
      if (!summary && !result.all.counts.empty())
        printLines(result, trace);
      printHits(result, trace);
      printSourceLines(inSource, trace);
    }
    llvm::outs().flush();
    if (result.all.counts.empty())
      printNote(withNames ? "no step matches with the file's names; --no-names takes mlir-opt's"
                          : "no step matches");
    else if (!reprintsForSearch(trace))
      printNote("steps that the log has as single functions were searched as it has them; show "
                "adds their aliases, and so has later lines");
    if (llvm::Error fault = pipelineFault(trace, trace.steps.size()))
      return fault;
    return ExitStatus::Clean;
  }

  InputFlags input;
  std::string regex;
  bool ignoreCase = false, summary = false, noNames = false;
};

CommandRegistration<FindCommand>
    registration("find", "Search every step, and say where each hit appears and goes");

} // namespace
} // namespace tilescope
