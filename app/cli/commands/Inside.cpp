// The commands that go below a step: `inside` and `break`.
#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/Terminal.h"
#include "core/protocol/requests/InsideRequest.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

void printChild(const Child &child, uint32_t step) {
  std::string indent(2 * (child.path.size() - 1), ' ');
  bool isTransform = child.kind == ChildKind::Transform;
  llvm::outs() << indent
               << tinted(Tint::Dim, formatText("{0,-8}", StepRef{step, child.path}.text())) << " "
               << (isTransform ? tinted(Tint::Bold, child.op.text())
                               : tinted(Tint::Bold, child.name) + " on " + child.op.text());
  if (!child.created.empty())
    llvm::outs() << " -> " << llvm::join(child.created, ", ");
  if (child.undone)
    llvm::outs() << tinted(Tint::Red, isTransform ? "  failed" : "  rolled back");
  llvm::outs() << "\n";
  for (const Handle &handle : child.handles)
    llvm::outs() << indent << "           " << tinted(Tint::Dim, handle.text()) << "\n";
}

class InsideCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    declareStep(flags, stepName);
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<RunAtStep> opened = openAtStep(input, stepName, "0");
    if (!opened)
      return opened.takeError();
    const StepRef &step = opened->step;
    llvm::Expected<InsideRequest::Answer> inside = opened->run.answerTo(InsideRequest{step.index});
    if (!inside)
      return inside.takeError();
    std::erase_if(inside->children, [&](const Child &child) {
      return llvm::ArrayRef(child.path).take_front(step.children.size()) !=
             llvm::ArrayRef(step.children);
    });
    if (inside->children.empty() && !step.children.empty())
      return makeError("there is no step {0}", step.text());

    if (input.json) {
      llvm::json::Array children;
      for (const Child &child : inside->children)
        children.push_back(jsonFields(child, {{"step", StepRef{step.index, child.path}}}));
      printJson(jsonObject({{"children", std::move(children)}, {"cut_short", inside->cutShort}}));
    } else {
      for (const Child &child : inside->children)
        printChild(child, step.index);
      if (inside->children.empty())
        llvm::outs() << "No pattern fired and no transform op ran in this step.\n";
      if (!inside->cutShort.empty())
        printNote(inside->cutShort);
    }
    return inside->cutShort.empty() ? ExitStatus::Clean : ExitStatus::Finding;
  }

  InputFlags input;
  std::string stepName = "last";
};

class BreakCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    flags.option("--after", after, "Search from this step on; by default from the input");
    flags.option("--appears", conditions[0], "An op of this name is made");
    flags.option("--disappears", conditions[1], "The last op of this name is gone");
    flags.option("--pattern", conditions[2], "A pattern whose name holds this text fires");
    flags.option("--text", conditions[3], "The IR comes to match this regular expression");
  }

  llvm::Expected<ExitStatus> execute() override {
    auto isGiven = [](const std::string &text) { return !text.empty(); };
    if (llvm::count_if(conditions, isGiven) != 1)
      return makeError("give one of --appears, --disappears, --pattern and --text");
    llvm::Expected<RunAtStep> opened = openAtStep(input, after, "0");
    if (!opened)
      return opened.takeError();
    auto *given = llvm::find_if(conditions, isGiven);
    llvm::Expected<std::optional<StepRef>> found = opened->run.answerTo(BreakRequest{
        static_cast<BreakRequest::When>(given - conditions.begin()), *given, opened->step});
    if (!found)
      return found.takeError();

    std::string pass = *found ? opened->run.trace().steps[(*found)->index].name : "";
    if (input.json)
      printJson(jsonObject({{"step", *found}, {"name", pass}}));
    else
      llvm::outs() << (*found ? formatText("{0}  {1}\n", (*found)->text(), pass) : "never\n");
    return ExitStatus::Clean;
  }

  InputFlags input;
  std::string after = "0";
  /// In the order of `BreakRequest::When`.
  std::array<std::string, 4> conditions;
};

CommandRegistration<InsideCommand> inside("inside",
                                          "List the rewrites and transform ops of a step");
CommandRegistration<BreakCommand> breakOn("break",
                                          "Find the first step or rewrite where something happens");

} // namespace
} // namespace tilescope
