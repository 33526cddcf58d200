#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/Terminal.h"
#include "core/protocol/requests/ConflictsRequest.h"
#include "core/text/PipelineText.h"
#include "core/text/RepairedPipeline.h"

namespace tilescope {
namespace {

namespace json = llvm::json;

class ConflictsCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    declareStep(flags, stepName);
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

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<Run &> run = input.open("0");
    if (!run)
      return run.takeError();
    program = &run->trace().program;
    if (llvm::Error error = resolveStep(stepName, program->passes).moveInto(step))
      return error;
    llvm::Expected<ConflictsAtStep> answer = run->answerTo(ConflictsRequest{{step}});
    if (!answer)
      return answer.takeError();

    json::Array conflicts, notes;
    for (const Conflict &conflict : answer->found)
      (conflict.note ? notes : conflicts).push_back(conflictJson(conflict));
    bool clean = conflicts.empty();
    if (input.json) {
      printJson(jsonObject({{"step", step}, {"conflicts", conflicts}, {"notes", notes}}));
    } else {
      for (const Conflict &conflict : answer->found)
        print(conflict);
      if (clean)
        llvm::outs() << "no layout conflicts at step " << step.text() << "\n";
    }
    return clean ? ExitStatus::Clean : ExitStatus::Finding;
  }

  InputFlags input;
  std::string stepName = "0";
  StepRef step;
  const Program *program = nullptr;
};

CommandRegistration<ConflictsCommand>
    registration("conflicts", "List the places where layouts disagree, with their repairs");

} // namespace
} // namespace tilescope
