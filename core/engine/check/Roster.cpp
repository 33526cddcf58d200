#include "core/engine/check/Roster.h"

#include "core/engine/check/Hints.h"
#include "core/engine/execute/Entry.h"
#include "core/numerics/Inputs.h"

namespace tilescope {
namespace {

std::vector<CallableFunction> functionsFor(mlir::ModuleOp input, const CheckRequest &request) {
  const ExecutionSettings &settings = request.settings;
  if (!settings.entry.empty())
    return {{settings.entry}};
  if (!settings.inputs.empty() || !(settings.grid + settings.block).empty())
    return {{request.mainEntry}};
  std::vector<CallableFunction> functions = callableFunctions(input);
  if (functions.empty() || !request.mainEntry.empty()) {
    llvm::erase_if(functions,
                   [&](const CallableFunction &each) { return each.name == request.mainEntry; });
    functions.insert(functions.begin(), {request.mainEntry});
  }
  return functions;
}

bool isLong(mlir::ModuleOp module) {
  constexpr size_t manyOps = 1000;
  size_t ops = 0;
  module.walk([&](mlir::Operation *) { ++ops; });
  return ops > manyOps;
}

/// The steps of a whole model are not worth making twice.
DataHints hintsOfSteps(Replay &replay, mlir::ModuleOp input, const CheckRequest &request,
                       int64_t vscale) {
  DataHints hints;
  readConstants(input, vscale, hints);
  bool inputRulesOutSpecials = hints.rulesOutSpecials;
  for (uint32_t step = 0, end = isLong(input) ? 0 : request.through + 1; step < end; ++step)
    if (std::optional<mlir::ModuleOp> module = llvm::expectedToOptional(replay.viewAt(step)))
      readConstants(*module, vscale, hints);
  hints.rulesOutSpecials = inputRulesOutSpecials;
  return hints;
}

} // namespace

llvm::Expected<Roster> makeRoster(Replay &replay, mlir::ModuleOp input,
                                  const CheckRequest &request) {
  Target target = replay.program().target;
  std::vector<uint32_t> lengths =
      request.lengths.empty() ? std::vector{target.svlBits} : request.lengths;
  std::vector<CallableFunction> functions = functionsFor(input, request);
  ExecutionSettings settings = request.settings;
  settings.data.reset();
  Roster roster;
  for (uint32_t length : lengths) {
    target.svlBits = length;
    std::optional<DataHints> ofSteps;
    for (const CallableFunction &function : functions) {
      settings.entry = function.name;
      llvm::Expected<Setup> setup = makeSetupOf(input, replay, settings, target, request.through);
      if (!setup) {
        std::string problem = llvm::toString(setup.takeError());
        if (!function.called && length == lengths.front())
          roster.leftOut.push_back({function.name, problem});
        continue;
      }
      constexpr double manyOperations = 2e9;
      roster.holdsModel |= setup->experiment.workload.operations > manyOperations && isLong(input);
      addSideEffects(*setup, input);
      const Signature &signature = setup->experiment.signature;
      DataHints hints;
      if (signature.arguments.empty())
        readConstants(input, length / 128, hints);
      else
        hints = ofSteps ? *ofSteps
                        : ofSteps.emplace(hintsOfSteps(replay, input, request, length / 128));
      readArgumentUses(findFunction(input, signature.entry), hints);

      // A few functions get the whole effort each, and many share it.
      constexpr double fullEfforts = 4;
      Subject::Scope scope{.hints = hints,
                           .share = std::min(fullEfforts / functions.size(), 1.0),
                           .mayCompile = !function.called};
      for (const FailingData &kept : request.kept)
        if (kept.entry == signature.entry && !llvm::errorToBool(checkFits(kept.data, signature)))
          scope.kept.push_back(kept.data);
      roster.candidates.push_back(
          {Subject(std::move(*setup), request.tolerance), std::move(scope), function.called});
    }
  }
  if (llvm::all_of(roster.candidates, std::mem_fn(&Candidate::optional)))
    return makeError("{0}", roster.leftOut.empty() ? "the input defines no function to run"
                                                   : roster.leftOut.front().problem);
  return roster;
}

} // namespace tilescope
