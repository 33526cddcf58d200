#include "core/engine/reduce/Symptom.h"

#include "core/base/Stopwatch.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/inside/causes/Causes.h"
#include "core/engine/targets/TargetHooks.h"
#include "core/numerics/Compare.h"
#include "core/text/SideEffects.h"

#include <cmath>

namespace tilescope {
namespace {

const std::vector<std::string> genericForm{"--mlir-print-op-generic"};

/// How long a tool may take that has no cause to hang, and one that is looked at for a hang.
constexpr double ampleSeconds = 300, leastHangSeconds = 0.2;

/// Whether `seen` is the symptom. The first thing that is seen becomes it.
bool matches(Symptom &symptom, const std::string &seen) {
  if (symptom.gists.empty())
    symptom.gists.push_back(seen);
  return llvm::is_contained(symptom.gists, seen);
}

/// Other numbers, values that are undefined, and each way to break are findings of their own.
std::string kindOf(const Verdict &verdict) {
  for (const Comparison &comparison : verdict.comparisons)
    if (comparison.first &&
        llvm::is_contained({"poison", "an undefined value"}, comparison.first->actual))
      return "undefined";
  return verdict.comparisons.empty() ? gistOf(verdict.reason) : "numbers";
}

} // namespace

llvm::Error Examiner::checkTrust(const Specimen &specimen, llvm::StringRef text) const {
  if (request.trust == Trust::File)
    return llvm::Error::success();
  for (const PassSpec &pass : specimen.passes) {
    bool isAsGiven = llvm::is_contained(engine.program.passes, pass) ||
                     llvm::is_contained(request.toolPasses, pass);
    bool isVouchedFor = request.trust == Trust::Pipeline && isAsGiven;
    if (pass.loadsScripts())
      return makeError("the scripts of {0} would run unseen; pass --trust", pass.name);
    if (llvm::Error error = isVouchedFor ? checkLoadsNoUnseenScripts(pass) : checkHarmless(pass))
      return error;
  }
  return checkScriptsHarmless(text);
}

std::optional<Sighting> Examiner::lookForCrash(const Specimen &specimen, const std::string &text,
                                               Symptom &symptom) {
  // One crash may be luck, and the next specimen would then crash still more rarely.
  constexpr uint32_t sure = 2;
  uint32_t crashes = 0;
  for (uint32_t left = symptom.runs; left > 0; --left) {
    ToolRun run = tool.run(text, specimen.passes, symptom.limitSeconds);
    if (!run.signal() || !matches(symptom, crashSite(run)))
      continue;
    if (++crashes == sure)
      return Sighting{describe(run.outcome, "it"), crashExcerpt(run)};
    left += symptom.runs;
  }
  return std::nullopt;
}

std::optional<std::string> Examiner::textBeforeLast(const Specimen &specimen,
                                                    const std::string &text,
                                                    const Symptom &symptom) const {
  if (specimen.passes.size() < 2)
    return text;
  ToolRun run = tool.run(text, llvm::ArrayRef(specimen.passes).drop_back(), symptom.limitSeconds,
                         genericForm);
  return run.succeeded() ? std::optional(run.out) : std::nullopt;
}

std::optional<Sighting> Examiner::lookForWrongNumbers(const Specimen &specimen,
                                                      const std::string &text, Symptom &symptom,
                                                      const std::string &output, bool onlyData) {
  std::string message;
  auto wanted = [&](const Verdict &verdict) {
    if (symptom.kind == FindingKind::Wrong) {
      message = verdict.reason;
      return verdict.kind >= symptom.gravity && matches(symptom, kindOf(verdict));
    }
    return llvm::any_of(verdict.hazards, [&](const Hazard &hazard) {
      message = hazard.message;
      return matches(symptom, gistOf(message));
    });
  };
  Stopwatch checking;
  // The passes before the last are sound, so the last is held to what it was given.
  std::optional<std::string> before = textBeforeLast(specimen, text, symptom);
  if (!before)
    return std::nullopt;
  std::optional<Witness> witness = comparer.findWitness(
      {*before, output, specimen.failing, onlyData, symptom.checkSeconds}, wanted);
  if (!witness)
    return std::nullopt;
  bool corrupts = llvm::any_of(witness->expected.hazards, std::mem_fn(&Hazard::corruptsMemory));
  bool undefined = holdsUndefined(witness->expected) || (corrupts && !specimen.passes.empty());
  if (undefined && symptom.defined)
    return std::nullopt;
  symptom.defined = !undefined;
  return Sighting{message, "", std::move(witness), output, checking.seconds()};
}

std::optional<Sighting> Examiner::lookInOutput(const Symptom &symptom, const std::string &output) {
  std::optional<LoadedModule> loaded =
      llvm::expectedToOptional(loadModule(comparer.context(), {"step 1", output}));
  if (!loaded)
    return std::nullopt;
  std::optional<Sighting> sighting;
  if (symptom.kind == FindingKind::Unlowered) {
    loaded->module->walk([&](mlir::Operation *op) {
      if (op->getName().getStringRef() == request.complaint.which)
        sighting = {request.complaint.which + " is left unlowered"};
    });
    return sighting;
  }
  for (const TargetHooks &target : allTargetHooks())
    for (const Conflict &conflict :
         target.findConflicts ? target.findConflicts(*loaded->module) : std::vector<Conflict>())
      if (sortOf(conflict) == request.complaint.which)
        return Sighting{.message = conflict.message, .output = output};
  return std::nullopt;
}

std::optional<Sighting> Examiner::look(const Specimen &specimen, const std::string &text,
                                       Symptom &symptom, const std::string *output) {
  if (symptom.kind == FindingKind::Crash)
    return lookForCrash(specimen, text, symptom);
  if (output)
    return lookForWrongNumbers(specimen, text, symptom, *output, /*onlyData=*/true);
  bool readsOutput = llvm::is_contained(
      {FindingKind::Wrong, FindingKind::Hazard, FindingKind::Conflict, FindingKind::Unlowered},
      symptom.kind);
  ToolRun run = tool.run(text, specimen.passes, symptom.limitSeconds,
                         readsOutput ? llvm::ArrayRef(genericForm) : llvm::ArrayRef<std::string>());
  if (readsOutput && !run.succeeded())
    return std::nullopt;
  switch (symptom.kind) {
  case FindingKind::Wrong:
  case FindingKind::Hazard:
    return lookForWrongNumbers(specimen, text, symptom, run.out, /*onlyData=*/false);
  case FindingKind::Conflict:
  case FindingKind::Unlowered:
    return lookInOutput(symptom, run.out);
  case FindingKind::Hang:
    return run.timedOut() ? std::optional(Sighting{"it does not end"}) : std::nullopt;
  case FindingKind::Diagnostic:
    for (const char *severity : {"warning", "remark"})
      for (const std::string &message : run.messages(severity))
        if (run.succeeded() && matches(symptom, gistOf(message)))
          return Sighting{message};
    return std::nullopt;
  default:
    std::vector<std::string> errors = run.messages("error");
    std::string first = errors.empty() ? "it fails without a message" : errors.front();
    if (run.exitCode() == 0 || !matches(symptom, gistOf(first)))
      return std::nullopt;
    return Sighting{first};
  }
}

std::unique_ptr<Replay> Examiner::replayOf(const Specimen &specimen, const std::string &text) {
  Program program = engine.program;
  program.source = {"specimen", text};
  program.passes = specimen.passes;
  return llvm::expectedToOptional(
             Replay::load(llvm::cantFail(engine.makeContext()), program, comparer.silentClient()))
      .value_or(nullptr);
}

std::string Examiner::replayedCause(const Specimen &specimen, const std::string &text) {
  std::unique_ptr<Replay> replay = replayOf(specimen, text);
  if (!replay)
    return "";
  auto last = static_cast<uint32_t>(specimen.passes.size());
  auto found = llvm::expectedToOptional(findCauses(*replay, {.through = last, .from = last}));
  for (const RootCause &cause : found.value_or(CausesRequest::Answer()).causes)
    if (cause.fatal)
      return gistOf(cause.verdict + ": " + cause.reason);
  return "";
}

std::string Examiner::replayedCulprit(const Specimen &specimen, const std::string &text,
                                      const Symptom &symptom) {
  std::unique_ptr<Replay> replay = replayOf(specimen, text);
  if (!replay)
    return "";
  auto last = static_cast<uint32_t>(specimen.passes.size());
  if (symptom.kind == FindingKind::Wrong) {
    auto inside = llvm::expectedToOptional(listChildren(*replay, {last}));
    auto isCulprit = [&](const Child &child) { return child.name == symptom.culprit; };
    return inside && llvm::any_of(inside->children, isCulprit) ? symptom.culprit : "";
  }
  double patience = symptom.kind == FindingKind::Hang ? leastHangSeconds : 0;
  auto fault = llvm::expectedToOptional(findFault(*replay, {last, patience}));
  return fault ? fault->culprit : "";
}

std::optional<Sighting> Examiner::examine(const Specimen &specimen, const std::string &text,
                                          const Symptom &symptom, const std::string *output) {
  if (llvm::errorToBool(checkTrust(specimen, text)))
    return std::nullopt;
  Symptom sought = symptom;
  std::optional<Sighting> sighting = look(specimen, text, sought, output);
  if (!sighting || output)
    return sighting;
  if (!sighting->witness) {
    // A tool that does not know the input is no fault of a pass.
    if (tool.own && !tool.run(text, {}, symptom.limitSeconds).succeeded())
      return std::nullopt;
    if (symptom.defined && comparer.isUndefined(text))
      return std::nullopt;
  }
  if (!symptom.culprit.empty() && replayedCulprit(specimen, text, symptom) != symptom.culprit)
    return std::nullopt;
  if (!symptom.cause.empty() && replayedCause(specimen, text) != symptom.cause)
    return std::nullopt;
  return sighting;
}

std::optional<std::pair<Symptom, Sighting>> Examiner::diagnose(const Specimen &specimen) {
  const Complaint &complaint = request.complaint;
  std::string text = specimen.text();
  ToolRun loading = tool.run(text, {}, ampleSeconds);
  if (!loading.succeeded())
    return std::nullopt;
  Symptom symptom{complaint.kind, {}, complaint.culprit, "", complaint.gravity, /*defined=*/false};
  if (!complaint.which.empty())
    symptom.gists = {gistOf(complaint.which)};
  if (complaint.kind == FindingKind::Hang) {
    symptom.limitSeconds = leastHangSeconds + 4 * loading.cpuSeconds;
  } else {
    double usual = tool.run(text, specimen.passes, ampleSeconds).cpuSeconds;
    symptom.limitSeconds = 1 + 5 * usual;
  }

  if (complaint.kind == FindingKind::Crash) {
    constexpr uint32_t fewRuns = 3, manyRuns = 40;
    uint32_t runs = 0, crashes = 0;
    // Where nobody has seen a crash yet, a long pipeline is not worth many runs.
    constexpr double huntSeconds = 3;
    double spent = 0;
    while (runs < (crashes == runs && symptom.gists.size() < 2 ? fewRuns : manyRuns) &&
           (crashes > 0 || complaint.step > 0 || spent < huntSeconds)) {
      ToolRun run = tool.run(text, specimen.passes, symptom.limitSeconds);
      spent += run.cpuSeconds;
      ++runs;
      crashes += run.signal() != 0;
      if (run.signal() && !matches(symptom, crashSite(run)))
        symptom.gists.push_back(crashSite(run));
    }
    if (crashes == 0)
      return std::nullopt;
    symptom.runs = runsToBeSure(crashes, runs);
  }
  // A first look that misses a rare crash says nothing.
  symptom.checkSeconds = request.check.settings.timeoutSeconds > 0
                             ? request.check.settings.timeoutSeconds
                             : ampleSeconds;
  Symptom patient = symptom;
  patient.runs *= 4;
  std::optional<Sighting> sighting = look(specimen, text, patient, nullptr);
  if (!sighting)
    return std::nullopt;
  symptom.gists = patient.gists;
  symptom.defined = sighting->witness ? patient.defined : !comparer.isUndefined(text);
  if (complaint.kind == FindingKind::Failure) {
    ToolRun unverified =
        tool.run(text, specimen.passes, symptom.limitSeconds, {"--verify-each=false"});
    if (unverified.succeeded() || unverified.signal())
      symptom.kind = FindingKind::Invalid;
  }
  // A crash's stack has its pattern, and another tool's patterns cannot be watched.
  bool canReplay =
      !tool.own && engine.program.has(Capability::Passes) && complaint.kind != FindingKind::Crash;
  if (!canReplay || symptom.culprit.empty() ||
      replayedCulprit(specimen, text, symptom) != symptom.culprit)
    symptom.culprit.clear();
  if (canReplay && symptom.kind == FindingKind::Failure)
    symptom.cause = replayedCause(specimen, text);
  return std::pair(symptom, *sighting);
}

uint32_t runsToBeSure(uint32_t crashes, uint32_t runs) {
  constexpr double missed = 0.02;
  double quiet = 1 - static_cast<double>(crashes) / runs;
  return crashes == runs ? 1 : static_cast<uint32_t>(std::ceil(std::log(missed) / std::log(quiet)));
}

} // namespace tilescope
