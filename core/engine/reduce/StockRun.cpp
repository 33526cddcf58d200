#include "core/engine/reduce/StockRun.h"

#include "core/engine/Loading.h"
#include "core/engine/Pipelines.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Jit.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/lit/FileChecker.h"
#include "core/text/OptCommand.h"
#include "passes/version/Transform.h"

#include <csignal>

namespace tilescope {
namespace {

/// The ops that only the transform dialect lowers, and how.
const std::array<std::pair<const char *, std::string>, 3> scriptedOps{{
    {"linalg.pack",
     "%p:3 = transform.structured.lower_pack %pack : (!transform.op<\"linalg.pack\">) -> "
     "(!transform.op<\"tensor.pad\">, !transform.op<\"tensor.expand_shape\">, "
     "!transform.op<\"linalg.transpose\">)"},
    {"linalg.unpack", version::unpackLowering()},
    {"linalg.softmax", "%s = transform.structured.decompose_interface %softmax : "
                       "(!transform.op<\"linalg.softmax\">) -> !transform.any_op"},
}};

std::string scriptFor(mlir::ModuleOp module) {
  std::string body;
  for (const auto &[op, lowering] : scriptedOps)
    if (holdsOps(module, {op}))
      body += formatText("    %{0} = transform.structured.match ops{{[\"{1}\"]} in %root : "
                         "(!transform.any_op) -> !transform.op<\"{1}\">\n    {2}\n",
                         llvm::StringRef(op).split('.').second, op, lowering);
  if (body.empty())
    return "";
  return "\nmodule attributes {transform.with_named_sequence} {\n"
         "  transform.named_sequence @lower(%root: !transform.any_op {transform.readonly}) {\n" +
         body + "    transform.yield\n  }\n}\n";
}

/// Moves what `other` defines into `module`, under names of its own.
void absorb(mlir::ModuleOp module, mlir::ModuleOp other) {
  mlir::SymbolTable ours(module), theirs(other);
  for (mlir::Operation &op : other.getOps())
    if (auto symbol = mlir::dyn_cast<mlir::SymbolOpInterface>(op);
        symbol && symbol.getNameAttr() && ours.lookup(symbol.getName()))
      std::ignore = theirs.renameToUnique(&op, {&ours});
  module.getBody()->getOperations().splice(module.getBody()->end(),
                                           other.getBody()->getOperations());
}

bool checksHold(llvm::StringRef test, llvm::StringRef printed) {
  llvm::FileCheckRequest options;
  options.MatchFullLines = true;
  return runFileCheck(options, {"test", test.str()}, printed).passed;
}

llvm::Error failureOf(const ToolRun &run, llvm::StringRef what) {
  std::vector<std::string> errors = run.messages("error");
  return makeError("{0}", errors.empty() ? describe(run.outcome, what)
                                         : formatText("{0} fails: {1}", what, errors.front()));
}

std::string runnerLibraries() {
  return mlirLibrary("mlir_runner_utils") + "," + mlirLibrary("mlir_c_runner_utils");
}

} // namespace

llvm::Expected<StockRun::Result> StockRun::run(llvm::StringRef program,
                                               llvm::ArrayRef<PassSpec> passes) const {
  std::string runner = stockProgram("mlir-runner");
  if (runner.empty())
    return makeError("mlir-runner is not installed");
  ToolRun changed = tool.run(program, passes, limitSeconds);
  if (!changed.succeeded())
    return failureOf(changed, "the pass");
  ToolRun lowered = tool.run(changed.out, lowering, 5 * limitSeconds);
  if (!lowered.succeeded())
    return failureOf(lowered, "their lowering");
  ToolRun ran = runTool(
      {runner, "-e", "main", "-entry-point-result=void", "-shared-libs=" + runnerLibraries()},
      lowered.out, 5 * limitSeconds);
  if (ran.succeeded())
    return Result{ran.out, checksHold(program, ran.out)};
  // LLVM aborts on an instruction that it cannot select for this machine.
  bool isProgramsFault = ran.timedOut() || (ran.signal() && ran.signal() != SIGILL &&
                                            !llvm::StringRef(ran.err).contains("LLVM ERROR"));
  if (!isProgramsFault)
    return failureOf(ran, "on this machine, mlir-runner");
  return Result{ran.out + describe(ran.outcome, "the program")};
}

bool StockRun::uses(llvm::StringRef pass) const {
  // This one runs the patterns of all the other conversions.
  bool convertsToLlvm = pass.ends_with("-to-llvm");
  return convertsToLlvm ||
         llvm::any_of(lowering, [&](const PassSpec &each) { return each.name == pass; });
}

std::string StockRun::restOfCommand() const {
  constexpr size_t width = 90;
  std::string text, line = "  | " + optToolFor(lowering, tool.dialects, tool.own.name);
  for (const std::string &flag : passFlags(lowering, tool.dialects)) {
    if (line.size() + flag.size() > width)
      text += " \\\n" + std::exchange(line, "     ");
    line += shellFlags(flag);
  }
  return text + " \\\n" + line + " \\\n  | mlir-runner -e main -entry-point-result=void \\\n" +
         "      -shared-libs=" + runnerLibrariesInShell.str();
}

llvm::Expected<StockRun> planStockRun(mlir::MLIRContext &context, llvm::StringRef program,
                                      llvm::ArrayRef<PassSpec> passes, const OptTool &tool,
                                      double limitSeconds) {
  ToolRun changed = tool.run(program, passes, limitSeconds, {"--mlir-print-op-generic"});
  if (!changed.succeeded())
    return failureOf(changed, "with a `main`, the pass");
  llvm::Expected<LoadedModule> both = loadModule(context, {"after", changed.out});
  if (!both)
    return both.takeError();
  llvm::Expected<LoadedModule> before = loadModule(context, {"before", program.str()});
  if (!before)
    return before.takeError();
  bool hasScript = holdsOps(*both->module, {"transform."});
  eraseSchedules(*both->module);
  eraseSchedules(*before->module);
  absorb(*both->module, *before->module);

  StockRun stock{tool, limitSeconds, {}, scriptFor(*both->module)};
  std::vector<std::string> route;
  if (!stock.script.empty()) {
    route.emplace_back("transform-interpreter{entry-point=lower}");
    // The parser takes a module that stands alone for the whole.
    LoadedModule script = llvm::cantFail(loadModule(context, {"script", stock.script}));
    both->module->push_back(script.module.release());
  }
  if (hasScript || !stock.script.empty())
    route.emplace_back("test-transform-dialect-erase-schedule");
  if (llvm::Error error = runPasses(*both->module, route))
    return error;
  llvm::Expected<std::vector<std::string>> rest = lowerWithStockPasses(*both->module);
  if (!rest)
    return makeError("no stock passes lower it: {0}", llvm::toString(rest.takeError()));
  llvm::append_range(route, *rest);
  if (llvm::Error error = expandPipeline(llvm::join(route, ","), {}).moveInto(stock.lowering))
    return error;
  return stock;
}

} // namespace tilescope
