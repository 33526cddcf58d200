#include "core/session/queries/Sweeps.h"

#include "core/session/InputFiles.h"
#include "core/session/SourceFiles.h"

namespace tilescope {

SweepSpace sweepSpaceOf(const Run &run) {
  const Program &program = run.trace().program;
  bool runsScript = llvm::any_of(program.passes, [](const PassSpec &pass) {
    return llvm::StringRef(pass.text()).contains("transform-interpreter") ||
           pass.name == "tile-apply-script";
  });
  std::vector<Source> libraries;
  for (const std::string &path : scriptsReadBy(run))
    if (std::optional<std::string> text = llvm::expectedToOptional(readTextFile(path)))
      libraries.push_back({path, std::move(*text)});
  return {run.trace().choice.text, runsScript ? program.source : Source(), std::move(libraries)};
}

llvm::Expected<SweepRequest> sweepRequest(const Run &run, const RunSettings &settings,
                                          const SweepSpace &space, const SweepChoice &choice) {
  if (!run.trace().program.has(Capability::Passes) && !space.isBlockedPreset())
    return makeError("a sweep runs the passes again. {0}", explainLackOf(Capability::Passes));
  auto candidates = sweepCandidates(space, choice);
  if (!candidates)
    return candidates.takeError();
  return SweepRequest{executeRequest(run, settings, {}, {}).settings, checkRequest(run, settings),
                      std::move(*candidates), space.input, space.libraries};
}

std::vector<Source> scriptsToChange(const SweepSpace &swept,
                                    const SweepRequest::Candidate &candidate,
                                    const SweepSpace &now) {
  std::vector<Source> scripts = swept.libraries;
  scripts.push_back(swept.input);
  for (Source &script : scripts)
    script = withNumbersOf(candidate, std::move(script));
  std::erase_if(scripts, [&](const Source &script) { return script == now.script(script.name); });
  return scripts;
}

llvm::Expected<FilePatch> candidatePatch(const Run &run, const SweepSpace &swept,
                                         const SweepRequest::Candidate &candidate) {
  SweepSpace now = sweepSpaceOf(run);
  std::vector<Source> scripts = scriptsToChange(swept, candidate, now);
  if (scripts.size() != 1)
    return makeError("a patch changes one script, and '{0}' changes {1}", candidate.label,
                     scripts.size());
  llvm::Expected<FilePatch> patch =
      textPatch(run, now.script(scripts.front().name), std::move(scripts.front().bytes));
  if (!patch)
    return patch;
  patch->summary = candidate.changes.empty()
                       ? "The schedule gets its numbers back."
                       : formatText("The schedule gets {0}.", candidate.label);
  if (candidate.pipeline != now.pipeline) {
    patch->reopen.pipeline = candidate.pipeline;
    patch->reopen.runLine.reset();
  }
  return patch;
}

} // namespace tilescope
