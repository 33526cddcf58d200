#include "core/text/Diff.h"

#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/Terminal.h"
#include "core/text/PipelineText.h"

namespace tilescope {
namespace {

const Snapshot &textOf(const DiffedTexts &texts, DiffSide side) {
  return side == DiffSide::Before ? texts.before : texts.after;
}

void printChanged(const DiffedTexts &texts, DiffSide side, uint32_t start, uint32_t end) {
  static const bool colour = !tinted(Tint::Red, "-").starts_with('-');
  bool removed = side == DiffSide::Before;
  Tint tint = removed ? Tint::Red : Tint::Green;
  for (uint32_t number = start; number < end; ++number) {
    llvm::StringRef rest = textOf(texts, side).line(number);
    llvm::outs() << tinted(tint, removed ? "-" : "+");
    if (colour)
      for (llvm::StringRef token : texts.changedTokens(side, number)) {
        llvm::outs() << tinted(tint, rest.take_front(token.begin() - rest.begin()))
                     << tinted(removed ? Tint::RedMark : Tint::GreenMark, token);
        rest = rest.drop_front(token.end() - rest.begin());
      }
    llvm::outs() << tinted(tint, rest) << "\n";
  }
}

void printUnified(const DiffedTexts &texts, uint32_t context) {
  for (llvm::ArrayRef<Hunk> group : groupHunks(texts.diff, context)) {
    const Hunk &first = group.front(), &last = group.back();
    uint32_t lead = std::min(context, first.afterStart - 1);
    uint32_t trail = std::min(context, texts.after.lineCount() + 1 - last.afterEnd());
    auto range = [&](uint32_t start, uint32_t end) {
      uint32_t count = end - start + lead + trail;
      return formatText("{0},{1}", start - lead - (count == 0), count);
    };
    llvm::outs() << tinted(Tint::Cyan,
                           formatText("@@ -{0} +{1} @@", range(first.beforeStart, last.beforeEnd()),
                                      range(first.afterStart, last.afterEnd())))
                 << "\n";
    uint32_t next = first.afterStart - lead;
    auto printUpTo = [&](uint32_t end) {
      for (; next < end; ++next)
        llvm::outs() << ' ' << texts.after.line(next) << '\n';
    };
    for (const Hunk &hunk : group) {
      printUpTo(hunk.afterStart);
      printChanged(texts, DiffSide::Before, hunk.beforeStart, hunk.beforeEnd());
      printChanged(texts, DiffSide::After, hunk.afterStart, hunk.afterEnd());
      next = hunk.afterEnd();
    }
    printUpTo(last.afterEnd() + trail);
  }
}

struct ChangedLine {
  uint32_t printedLine;
  llvm::StringRef text;
  std::vector<llvm::StringRef> changedTokens;
  TILESCOPE_FIELDS(printedLine, text, changedTokens)
};

struct ChangedLines {
  std::vector<ChangedLine> removed, added;
  TILESCOPE_FIELDS(removed, added)
};

struct DiffReport {
  StepRef step, against;
  uint64_t removed, added;
  std::vector<ChangedLines> hunks;
  TILESCOPE_FIELDS(step, against, removed, added, hunks)
};

std::vector<ChangedLine> linesOf(const DiffedTexts &texts, DiffSide side, uint32_t start,
                                 uint32_t end) {
  std::vector<ChangedLine> lines;
  for (uint32_t number = start; number < end; ++number)
    lines.push_back({number, textOf(texts, side).line(number), texts.changedTokens(side, number)});
  return lines;
}

DiffReport reportOf(const DiffedTexts &texts, const StepRef &step, const StepRef &against) {
  DiffReport report{step, against, texts.diff.removed, texts.diff.added};
  for (const Hunk &hunk : texts.diff.hunks)
    report.hunks.push_back({linesOf(texts, DiffSide::Before, hunk.beforeStart, hunk.beforeEnd()),
                            linesOf(texts, DiffSide::After, hunk.afterStart, hunk.afterEnd())});
  return report;
}

std::string titleOf(const Trace &trace, const StepRef &step) {
  return formatText("{0}{1} ({2})", step.atStart ? "" : "step ", step.text(),
                    trace.steps[step.index].name);
}

class DiffCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    declareStep(flags, stepName);
    flags.option("--against", againstName, "The step to compare with; by default the one before");
    flags.option("-U,--context", context, "Unchanged lines around each change; by default 3");
  }

  llvm::Error print(Run &run, const StepRef &step, const StepRef &against) const {
    std::shared_ptr<const Snapshot> before, after;
    if (llvm::Error error = awaitIr(run, against).moveInto(before))
      return error;
    if (llvm::Error error = awaitIr(run, step).moveInto(after))
      return error;
    LineDiff diff = diffLines(*before, *after);
    DiffedTexts texts{*before, *after, diff};
    std::string from = titleOf(run.trace(), against), to = titleOf(run.trace(), step);
    if (input.json) {
      printJson(toJson(reportOf(texts, step, against)));
    } else if (diff.hunks.empty()) {
      printNote(formatText("{0} is the same as {1}{2}", to, from,
                           before->text() == after->text() ? "" : ", but for names"));
    } else {
      llvm::outs() << tinted(Tint::Bold, formatText("--- {0}\n+++ {1}", from, to)) << "\n";
      printUnified(texts, context);
    }
    return llvm::Error::success();
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<Run &> run = input.open(againstName ? "last" : stepName);
    if (!run)
      return run.takeError();
    llvm::ArrayRef<PassSpec> passes = run->trace().program.passes;
    llvm::Expected<StepRef> step = resolveStep(stepName, passes);
    if (!step)
      return step.takeError();
    llvm::Expected<StepRef> against =
        againstName ? resolveStep(*againstName, passes) : step->before();
    if (!against)
      return against.takeError();
    if (llvm::Error error = print(*run, *step, *against))
      return error;
    if (llvm::Error fault = pipelineFault(run->trace(), step->index - !step->children.empty()))
      return fault;
    return ExitStatus::Clean;
  }

  InputFlags input;
  std::string stepName = "last";
  std::optional<std::string> againstName;
  uint32_t context = 3;
};

CommandRegistration<DiffCommand> registration("diff", "Show what a step changed");

} // namespace
} // namespace tilescope
