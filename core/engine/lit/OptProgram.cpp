#include "core/engine/lit/OptProgram.h"

#include "core/base/Error.h"
#include "core/engine/OptStandIn.h"
#include "core/text/Scanner.h"
#include "core/text/SideEffects.h"

#include "llvm/Support/Program.h"
#include "mlir/Pass/PassRegistry.h"

namespace tilescope {

llvm::Expected<ToolRun> runCommand(std::vector<std::string> command, llvm::StringRef input,
                                   bool mergesErrors) {
  ToolRun run = runTool(std::move(command), input, INFINITY, mergesErrors);
  if (std::holds_alternative<Failed>(run.outcome))
    return toError(run.outcome, "");
  return run;
}

llvm::Expected<OptProgram> OptProgram::find(llvm::StringRef userTool, bool trusted) {
  OptProgram program;
  program.trusted = trusted;
  if (userTool.empty())
    return program;
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(userTool);
  if (!path)
    return makeError("--opt: {0} is not a program that can be run", userTool);
  program.path = *path;
  ToolRun help = runTool({*path, "--help"}, "");
  program.catalog = ToolCatalog(help.out + help.err);
  return program;
}

llvm::Error OptProgram::checkPass(const PassSpec &pass, bool asFlag) const {
  bool known = isStandIn()
                   ? mlir::PassInfo::lookup(pass.name) || mlir::PassPipelineInfo::lookup(pass.name)
                   : catalog.lists(pass.name);
  // A plugin's passes can be named only within a pipeline, which the tool itself checks.
  if (asFlag && !known)
    return makeError("--{0} is no pass or flag that is known here", pass.name);
  if (isStandIn() || trusted)
    return llvm::Error::success();
  if (pass.loadsScripts())
    return llvm::make_error<NeedsTrust>(refusalOf(pass, "loads scripts"));
  return checkHarmless(pass);
}

/// Another program's passes cannot be watched as they start. An escape could hide the op's name.
static bool mayRunPassesByName(llvm::StringRef ir) {
  if (ir.contains("apply_registered_pass"))
    return true;
  for (size_t at; (at = ir.find_first_of("\"/")) != llvm::StringRef::npos;) {
    llvm::StringRef skipped = commentOrStringAt(ir.substr(at));
    ir = ir.substr(at + std::max<size_t>(skipped.size(), 1));
    bool mayNameOp = ir.ltrim().starts_with("(") || ir.ltrim().starts_with("/");
    if (skipped.starts_with("\"") && skipped.contains('\\') && mayNameOp)
      return true;
  }
  return false;
}

/// The line in which the stand-in says that it lacks something that another build may have.
static llvm::StringRef lackIn(llvm::StringRef messages) {
  for (llvm::StringRef line : llvm::split(messages, '\n'))
    for (const char *words :
         {"does not refer to a registered pass", "Unknown command line argument",
          "unknown pass or pass pipeline", "custom op 'transform.test"})
      if (line.contains(words))
        return line.take_front(300);
  return {};
}

llvm::Expected<ToolRun> OptProgram::run(llvm::ArrayRef<std::string> arguments, llvm::StringRef ir,
                                        llvm::StringRef input, bool mergesErrors) const {
  const PassSpec script{{}, "a transform script", ""};
  if (!isStandIn() && !trusted && mayRunPassesByName(ir))
    return llvm::make_error<NeedsTrust>(refusalOf(script, "may run any pass"));
  std::vector<std::string> command = isStandIn() ? standInCommand(trusted) : std::vector{path};
  llvm::append_range(command, arguments);
  llvm::Expected<ToolRun> result = runCommand(std::move(command), input, mergesErrors);
  if (!result || !isStandIn() || result->succeeded())
    return result;
  if (result->exitCode() == standInRefusalStatus)
    return llvm::make_error<NeedsTrust>(
        refusalOf({{}, "a pass", ""}, "starts programs or writes files"));
  if (llvm::StringRef lack = lackIn(mergesErrors ? result->out : result->err); !lack.empty())
    return makeError("it needs another build of the tool, which --opt can name: {0}", lack);
  return result;
}

} // namespace tilescope
