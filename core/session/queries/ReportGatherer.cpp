#include "core/session/queries/ReportGatherer.h"

#include "core/model/figures/LoopFigure.h"
#include "core/protocol/requests/CatalogRequest.h"
#include "core/protocol/requests/ConversionsRequest.h"
#include "core/protocol/requests/FigureRequest.h"
#include "core/protocol/requests/NamesRequest.h"
#include "core/session/queries/ConflictFinder.h"
#include "core/session/queries/Findings.h"
#include "core/session/queries/Headline.h"
#include "core/session/queries/Names.h"
#include "core/session/queries/Reasons.h"
#include "core/session/queries/Verdicts.h"
#include "core/text/Lexer.h"
#include "core/text/targets/TextTarget.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace tilescope {

template <class Request, class Take>
void ReportGatherer::queue(uint32_t step, const char *subject, Request request, Take take) {
  pending.emplace_back([=, this, request = std::move(request)] {
    const auto &reply = run.ask(request);
    if (reply.answer())
      take(*reply.answer(), gathered.steps[step]);
    else if (reply.done())
      gathered.steps[step].gaps.push_back(formatText("No {0}: {1}", subject, reply.problem()));
    return reply.done();
  });
}

using Facts = Report::StepFacts;

void ReportGatherer::queueReasons(uint32_t step) {
  const Trace &trace = run.trace();
  const Step &traced = trace.steps[step];
  bool hasReasons = step > 0 && trace.program.has(Capability::Reasons);
  if (hasReasons && (traced.status == StepStatus::Ok || traced.status == StepStatus::Failed))
    queue(step, "reasons", whyRequest(trace, step), [step](WhyRequest::Answer ops, Facts &facts) {
      for (TriedOp &op : ops)
        llvm::erase_if(op.attempts, [&](const Attempt &attempt) {
          return attempt.reason.empty() || !llvm::is_contained(attempt.steps, step);
        });
      llvm::erase_if(ops, [](const TriedOp &op) { return op.attempts.empty(); });
      facts.reasons = std::move(ops);
    });
}

void ReportGatherer::queueLayouts(uint32_t step) {
  const Step &traced = run.trace().steps[step];
  if (!traced.ir || (step > 0 && (traced.status != StepStatus::Ok || !traced.changed)))
    return;
  queue(step, "layouts", FigureRequest{.step = {step}, .mayCompile = false},
        [this, step](const std::vector<Figure> &figures, Facts &facts) {
          facts.figures = figures;
          if (std::erase_if(facts.figures, needsCode) > 0)
            lastWithCode = step;
        });
  // The pictures use the user's names, so the IR beside them must too.
  if (run.trace().program.has(Capability::Passes) && !traced.broke())
    queue(step, "names", NamesRequest{{step}},
          [lines = traced.ir->lineCount()](const NamesRequest::Answer &answer, Facts &facts) {
            if (auto named = std::make_shared<Snapshot>(answer.text); named->lineCount() == lines)
              std::tie(facts.named, facts.aliases) = std::tie(named, answer.aliases);
          });
}

void ReportGatherer::queueLoopCards() {
  if (lastWithCode)
    queue(*lastWithCode, "loops", FigureRequest{{*lastWithCode}},
          [](const std::vector<Figure> &figures, Facts &facts) { facts.figures = figures; });
}

void ReportGatherer::queueProblems() {
  for (const StepRef &step : conflictsRequest(run.trace()).steps)
    queue(step.index, "conflicts", ConflictsRequest{{step}},
          [](const ConflictsAtStep &at, Facts &facts) {
            facts.conflicts = at.found;
            facts.conflictMark = conflictMark(at.found);
          });
  if (std::optional<FaultRequest> request = faultRequest(run))
    queue(request->step, "explanation", *request,
          [](const FaultRequest::Answer &fault, Facts &facts) { facts.fault = fault.explanation; });
  if (std::optional<UnloweredRequest> request = unloweredRequest(run))
    queue(request->step, "list of unlowered ops", *request,
          [](const std::vector<OpOrigin> &ops, Facts &facts) {
            llvm::append_range(facts.unlowered, llvm::map_range(ops, describeUnlowered));
          });
}

void ReportGatherer::queueBanks(uint32_t step) {
  constexpr size_t mostPictures = 3;
  std::vector<uint32_t> lines;
  for (const Conflict &note : gathered.steps[step].conflicts)
    if (note.cause == ConflictCause::Banks && lines.size() < mostPictures)
      lines.push_back(note.printedLine);
  for (uint32_t line : llvm::reverse(lines))
    queue(step, "picture of the banks", FigureRequest{{step}, line},
          [](const std::vector<Figure> &found, Facts &facts) {
            for (const Figure &banks : llvm::ArrayRef(found).take_front()) {
              std::erase_if(facts.figures,
                            [&](const Figure &each) { return each.data == banks.data; });
              facts.figures.insert(facts.figures.begin(), banks);
            }
          });
}

/// What the verdicts depend on, for a reader who did not see it chosen.
static std::string describeSettings(const CheckRequest &check) {
  const ExecutionSettings &settings = check.settings;
  std::vector<std::string> parts;
  auto add = [&](llvm::StringRef name, const std::string &value) {
    if (!value.empty())
      parts.push_back(formatText("{0} {1}", name, value));
  };
  auto figure = [](std::optional<double> value) {
    return value ? formatText("{0}", llvm::format("%g", *value)) : "";
  };
  std::vector<std::string> inputs = settings.inputs;
  std::ranges::replace(inputs, "", "random");
  if (settings.against)
    add("results held to", llvm::sys::path::filename(settings.against->name).str());
  add("entry", settings.entry);
  add("inputs", llvm::join(inputs, ", "));
  add("seed", std::to_string(settings.seed));
  add("relative tolerance", figure(check.tolerance.relative));
  add("absolute tolerance", figure(check.tolerance.absolute));
  add("back end", settings.backend.name);
  add("vector lengths", formatText("{0}", llvm::iterator_range(check.lengths)));
  add("grid", settings.grid);
  add("block", settings.block);
  add("libraries", llvm::join(settings.sharedLibraries, ", "));
  return formatText("Checked with {0}.", llvm::join(parts, "; "));
}

ReportGatherer::ReportGatherer(Run &run, std::optional<CheckRequest> check,
                               std::string whyUnchecked)
    : run(run) {
  const Trace &trace = run.trace();
  gathered.steps.resize(trace.steps.size());
  gathered.source = sourceText(run);
  if (trace.steps.empty())
    return;
  queue(0, "descriptions", CatalogRequest{}, [this, &trace](const auto &passes, auto &) {
    for (auto [step, facts] : llvm::drop_begin(llvm::zip(trace.steps, gathered.steps)))
      if (auto found = std::ranges::find(passes, step.name, &PassEntry::name);
          found != passes.end())
        facts.description = found->description;
  });
  for (uint32_t step = 0; step < trace.steps.size(); ++step)
    queueLayouts(step);
  pending.emplace_back([this] {
    queueLoopCards();
    return true;
  });
  queueProblems();
  if (!whyNotRun(trace).empty())
    queue(0, "conversions", ConversionsRequest{trace.lastGoodStep()},
          [this, &trace](const ConversionsRequest::Answer &steps, Facts &) {
            if (steps.empty())
              return;
            uint32_t step = steps.back().step;
            while (step > 0 && !trace.steps[step].changed)
              --step;
            gathered.lastLayouts = step;
            queueBanks(step);
          });
  pending.emplace_back([this] { return takeLitVerdict(); });
  // The worker's one recording up to the last step also answers for the earlier ones.
  for (uint32_t step = trace.steps.size(); step-- > 0;)
    queueReasons(step);
  if (check)
    pending.emplace_back([this, request = *check] { return takeCheck(request); });
  else
    gathered.conclusion = {std::move(whyUnchecked)};
}

bool ReportGatherer::takeLitVerdict() {
  const LitVerdict *verdict = lit.verdict(run);
  if (!verdict)
    return !lit.isWaiting();
  // A report goes to other people, and so names no folder.
  std::string detail = llvm::join(llvm::split(detailOf(*verdict), verdict->file),
                                  llvm::sys::path::filename(verdict->file));
  gathered.lit = {toneOf(verdict->status), headlineOf(*verdict, run), detail};
  return true;
}

bool ReportGatherer::takeCheck(const CheckRequest &request) {
  const Reply<CheckRequest::Answer> &reply = run.ask(request);
  if (!reply.done())
    return false;
  CheckReport checked(reply.answers, run.trace(), /*complete=*/true);
  for (auto [step, facts] : llvm::enumerate(gathered.steps)) {
    facts.verdict = checked.steps[step];
    facts.verdictMark = verdictMark(checked, run.trace(), step);
  }
  // A report goes to other people, and so names no folder.
  Trace shared = run.trace();
  if (shared.against)
    shared.against->name = llvm::sys::path::filename(shared.against->name).str();
  Conclusion conclusion = conclusionOf(checked, reply, shared);
  gathered.conclusion = std::move(conclusion.lines);
  gathered.tone = conclusion.tone;
  gathered.evidence = std::move(conclusion.evidence);
  gathered.undecided = !reply.succeeded() || !checked.decided();
  for (const std::string &note : checked.notes)
    gathered.conclusion.push_back(formatText("Note: {0}.", llvm::StringRef(note).rtrim('.')));
  gathered.settings = describeSettings(request);
  if (checked.failing && checked.firstFinding())
    queueFailure(request, checked);
  return true;
}

void ReportGatherer::queueFailure(const CheckRequest &request, const CheckReport &checked) {
  uint32_t step = *checked.firstFinding();
  const FailingData &failing = *checked.failing;
  gathered.failure = {step, failing, checked.cause ? describe(*checked.cause) : ""};
  if (failing.svlBits != run.trace().program.target.svlBits) {
    gathered.steps[step].gaps.push_back(
        formatText("No picture of the errors: it needs --svl {0}", failing.svlBits));
    return;
  }
  ExecuteRequest again{.step = {step},
                       .settings = request.settings,
                       .compare = true,
                       .tolerance = request.tolerance};
  useData(again, failing);
  queue(step, "picture of the errors", again,
        [this](const ExecuteRequest::Answer &answer, Facts &) { gathered.failure->run = answer; });
}

bool ReportGatherer::advance() {
  while (!pending.empty() && pending.front()())
    pending.pop_front();
  if (pending.empty())
    gathered.headline = headlineOf(run.trace(), gathered);
  return pending.empty();
}

static bool declaresPrinter(llvm::StringRef line) {
  static const llvm::Regex printer(
      R"(^ *func\.func private @(print[A-Z][A-Za-z0-9]*|rtclock|setArmS?VLBits)\()");
  return printer.match(line);
}

/// For IR as it was written, where any private function may be a declaration unless its line shows
/// that it is none.
static bool sourceMayReachOutside(llvm::StringRef source) {
  return isBytecode(source) || llvm::any_of(llvm::split(source, '\n'), [](llvm::StringRef line) {
           if (line.ltrim().starts_with("//"))
             return false;
           if (line.contains("llvm.") || line.contains("library_call") ||
               line.contains("\"func.func\""))
             return true;
           size_t functions = line.count("func.func");
           bool harmless = functions == 1 && (line.rtrim().ends_with("{") || declaresPrinter(line));
           return functions && (line.contains("private") || line.contains("nested")) && !harmless;
         });
}

bool mayReachOutside(const Trace &trace) {
  if (!trace.program.has(Capability::Passes) || trace.steps.empty() || !trace.steps.front().ir)
    return true;
  const Snapshot &input = *trace.steps.front().ir;
  for (uint32_t number = 1; number <= input.lineCount(); ++number) {
    llvm::StringRef line = input.line(number), op = opNameOn(line);
    if (op.starts_with("llvm.") || line.contains("library_call") ||
        (op == "func.func" && !line.ends_with("{") && !declaresPrinter(line)))
      return true;
  }
  return trace.against && sourceMayReachOutside(trace.against->bytes);
}

} // namespace tilescope
