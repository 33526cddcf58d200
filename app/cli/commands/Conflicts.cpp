#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/SafeStreams.h"
#include "app/cli/Terminal.h"
#include "core/model/TargetDescriptor.h"
#include "core/protocol/requests/ConversionsRequest.h"
#include "core/session/queries/ConflictFinder.h"
#include "core/session/queries/Patches.h"
#include "core/text/PipelineText.h"
#include "core/text/RepairedPipeline.h"

namespace tilescope {
namespace {

namespace json = llvm::json;

class ConflictsCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    flags.option("--step", stepName,
                 "A step's number, a child such as 4.2, last, or a pass name; by default 0, or in "
                 "another compiler's log the last before its tiles are lowered");
    flags.option("--patch", patchName,
                 "Print repair R of conflict C, given as C.R, as a patch to the input");
  }

  json::Value conflictJson(const Conflict &conflict) const {
    json::Array repairs;
    for (const ConflictRepair &repair : conflict.repairs)
      repairs.push_back(jsonFields(repair, {{"pipeline", pipelineFor(repair)}}));
    json::Object result = jsonFields(conflict, {{"repairs", repairs}});
    for (auto [key, side] : llvm::zip(std::array{"has", "wants"}, conflict.sides))
      result[key] = toJson(side);
    return result;
  }

  std::string pipelineFor(const ConflictRepair &repair) const {
    return step.children.empty() ? repairedPipeline(program->passes, step.index, repair) : "";
  }

  void print(const Conflict &conflict) const {
    llvm::raw_ostream &out = llvm::outs();
    const std::string &file = conflict.file.empty() ? program->source.name : conflict.file;
    out << tinted(Tint::Bold, formatText("{0}:{1}: ", file, conflict.line))
        << (conflict.note ? tinted(Tint::Cyan, "note: ")
                          : tinted(Tint::Red, conflict.level + " conflict: "))
        << conflict.message << "\n";
    if (!conflict.sides.empty() && !conflict.name.empty())
      out << formatText("  {0,-7} {1}\n", "value", conflict.name);
    for (const ConflictSide &side : conflict.sides)
      out << formatText("  {0,-7} {1}\n", llvm::StringRef(side.role).lower(), side.definition());
    if (!conflict.note)
      for (const ConflictRepair &repair : conflict.repairs)
        out << formatText("  {0,-7} {1} ({2})\n", "repair", repair.title, repair.cost);
  }

  llvm::Expected<ExitStatus> printPatch(Run &run, llvm::ArrayRef<Conflict> found) const {
    auto [first, second] = llvm::StringRef(patchName).split('.');
    size_t conflict = 0, repair = 1;
    if (first.getAsInteger(10, conflict) || (!second.empty() && second.getAsInteger(10, repair)))
      return makeError("--patch takes a conflict and a repair, as in 1.2, not '{0}'", patchName);
    if (step != StepRef())
      return makeError("--patch changes the input, so it takes the conflicts of step 0");
    if (conflict < 1 || conflict > found.size())
      return makeError("there is no conflict {0}: the input has {1}", conflict, found.size());
    const std::vector<ConflictRepair> &repairs = found[conflict - 1].repairs;
    if (repair < 1 || repair > repairs.size())
      return makeError("there is no repair {0}: this conflict has {1}", repair, repairs.size());
    llvm::Expected<PatchRequest::Answer> repaired =
        run.answerTo(PatchRequest{{repairs[repair - 1].pass}});
    llvm::Expected<FilePatch> patch = repaired ? repairPatch(run, *repaired) : repaired.takeError();
    if (!patch)
      return patch.takeError();
    if (input.json) {
      printJson(jsonObject({{"patch", patch->unified()}, {"left", repaired->conflictsAfter}}));
    } else {
      printData(patch->unified());
      printNote(patch->summary);
    }
    return ExitStatus::Clean;
  }

  /// The input, but in another compiler's log the step that `conversions` lists: its first steps
  /// have no layouts, or not yet those that it will use.
  llvm::Expected<StepRef> chooseStep(Run &run) const {
    if (!stepName.empty())
      return resolveStep(stepName, program->passes);
    if (program->has(Capability::Passes) || program->passes.empty() || !patchName.empty())
      return StepRef();
    auto steps = run.answerTo(ConversionsRequest{run.trace().lastGoodStep()});
    if (!steps)
      return steps.takeError();
    return steps->empty() ? StepRef() : StepRef{steps->back().step};
  }

  /// For a step at which no layouts disagree.
  llvm::Expected<std::string> summaryOf(Run &run, llvm::ArrayRef<Conflict> notes) const {
    std::string costs = costsText(notes);
    if (llvm::any_of(notes, withholdsAllClear))
      return formatText("step {0} has {1}", step.text(), costs);
    if (notes.empty()) {
      llvm::Expected<std::shared_ptr<const Snapshot>> ir = awaitIr(run, step);
      if (!ir)
        return ir.takeError();
      if (!mayHaveConflicts((*ir)->text()))
        return formatText("step {0} has no layouts to examine{1}", step.text(),
                          program->passes.empty() ? "" : "; choose another with --step");
    }
    return formatText("no layout conflicts at step {0}{1}", step.text(),
                      costs.empty() ? "" : "; it has " + costs);
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<Run &> run = input.open(stepName.empty() ? "0" : stepName);
    if (!run)
      return run.takeError();
    program = &run->trace().program;
    if (llvm::Error error = chooseStep(*run).moveInto(step))
      return error;
    llvm::Expected<ConflictsAtStep> answer = run->answerTo(ConflictsRequest{{step}});
    if (!answer)
      return answer.takeError();
    if (!patchName.empty())
      return printPatch(*run, answer->found);

    json::Array conflicts, notes;
    for (const Conflict &conflict : answer->found)
      (conflict.note ? notes : conflicts).push_back(conflictJson(conflict));
    bool clean = conflicts.empty();
    if (input.json) {
      printJson(jsonObject({{"step", step}, {"conflicts", conflicts}, {"notes", notes}}));
    } else {
      for (const Conflict &conflict : answer->found)
        print(conflict);
      if (clean) {
        llvm::Expected<std::string> summary = summaryOf(*run, answer->found);
        if (!summary)
          return summary.takeError();
        llvm::outs() << *summary << "\n";
      }
    }
    return clean ? ExitStatus::Clean : ExitStatus::Finding;
  }

  InputFlags input;
  std::string stepName, patchName;
  StepRef step;
  const Program *program = nullptr;
};

CommandRegistration<ConflictsCommand>
    registration("conflicts", "List the places where layouts disagree, with their repairs");

} // namespace
} // namespace tilescope
