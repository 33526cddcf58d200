#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/Terminal.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

llvm::json::Value toJson(const Diagnostic &diagnostic) {
  llvm::json::Array notes;
  for (const std::string &note : diagnostic.notes)
    notes.push_back(jsonText(note));
  return llvm::json::Object{{"severity", severityName(diagnostic.severity)},
                            {"message", jsonText(diagnostic.message)},
                            {"line", diagnostic.position.line},
                            {"column", diagnostic.position.column},
                            {"notes", std::move(notes)}};
}

llvm::json::Value toJson(const Trace &trace) {
  llvm::json::Array steps;
  for (auto [index, step] : llvm::enumerate(trace.steps)) {
    llvm::json::Array diagnostics;
    for (const Diagnostic &diagnostic : step.diagnostics)
      diagnostics.push_back(toJson(diagnostic));
    steps.push_back(
        llvm::json::Object{{"index", index},
                           {"name", jsonText(step.name)},
                           {"pass", jsonText(index ? trace.program.passes[index - 1].text() : "")},
                           {"changed", step.changed},
                           {"ops", step.ops},
                           {"seconds", step.seconds},
                           {"status", statusName(step.status)},
                           {"diagnostics", std::move(diagnostics)}});
  }
  return llvm::json::Object{{"pipeline", jsonText(trace.choice.text)},
                            {"chosen", trace.choice.reason},
                            {"steps", std::move(steps)}};
}

void printTable(const Trace &trace) {
  size_t nameWidth = 4;
  for (const Step &step : trace.steps)
    nameWidth = std::max(nameWidth, step.name.size());
  auto row = [&](auto index, llvm::StringRef name, auto ops, auto change, auto time, auto status) {
    return formatText("{0,4}  {1}{2}  {3,7} {4,7} {5,10}  {6}", index, name,
                      std::string(nameWidth - name.size(), ' '), ops, change, time, status);
  };
  llvm::outs() << tinted(Tint::Bold, row("step", "pass", "ops", "change", "time", "status"))
               << "\n";

  for (auto [index, step] : llvm::enumerate(trace.steps)) {
    std::string change;
    if (step.changed) {
      auto delta = static_cast<int64_t>(step.ops - trace.steps[index - 1].ops);
      change = formatText("{0}{1}", delta < 0 ? "" : "+", delta);
    }
    bool idle = index > 0 && step.status == StepStatus::Ok && !step.changed;
    Tint tint = step.broke() ? Tint::Red : idle || !step.ir ? Tint::Dim : Tint::Plain;
    llvm::outs() << tinted(tint,
                           row(index, step.name, step.ir ? std::to_string(step.ops) : "", change,
                               step.seconds > 0 ? formatText("{0:f1} ms", step.seconds * 1e3) : "",
                               idle ? "unchanged" : statusName(step.status)))
                 << "\n";
    std::string details;
    for (const Diagnostic &diagnostic : step.diagnostics)
      details += render(diagnostic) + "\n";
    details += step.output;
    if (!details.empty())
      for (llvm::StringRef line : llvm::split(llvm::StringRef(details).rtrim(), '\n'))
        llvm::outs() << "        " << line << "\n";
  }
}

class StepsCommand : public Command {
  void declare(Flags &flags) override { input.declare(flags); }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<Run &> run = input.open("last");
    if (!run)
      return run.takeError();
    const Trace &trace = run->trace();
    if (input.json)
      printJson(toJson(trace));
    else
      printTable(trace);
    bool broke = llvm::any_of(trace.steps, [](const Step &step) { return step.broke(); });
    return broke ? ExitStatus::Finding : ExitStatus::Clean;
  }

  InputFlags input;
};

CommandRegistration<StepsCommand> registration("steps", "List each pass with what it changed");

} // namespace
} // namespace tilescope
