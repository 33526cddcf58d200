#include "core/engine/lit/Tools.h"

#include "core/base/Error.h"
#include "core/base/Process.h"
#include "core/engine/OptStandIn.h"
#include "core/text/Scanner.h"
#include "core/text/SideEffects.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "mlir/Pass/PassRegistry.h"

#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>

namespace tilescope {

constexpr size_t writtenBytesLimit = 256 << 20;

std::string MemoryFile::path() const {
  return formatText("/proc/{0}/fd/{1}", getpid(), int(descriptor));
}

llvm::Expected<std::string> MemoryFile::read() const {
  auto buffer = llvm::MemoryBuffer::getFile(path());
  if (!buffer)
    return makeError("cannot read a tool's output: {0}", buffer.getError().message());
  if ((*buffer)->getBufferSize() >= writtenBytesLimit)
    return makeError("a tool writes more than {0} MiB", writtenBytesLimit >> 20);
  return (*buffer)->getBuffer().str();
}

llvm::Error MemoryFile::write(llvm::StringRef bytes) const {
  if (ftruncate(descriptor, 0) != 0 ||
      pwrite(descriptor, bytes.data(), bytes.size(), 0) != ssize_t(bytes.size()))
    return makeError("cannot keep a tool's output: {0}", llvm::sys::StrError());
  return llvm::Error::success();
}

llvm::Expected<ToolResult> runTool(std::vector<std::string> command, llvm::StringRef input,
                                   bool mergesErrors) {
  MemoryFile in(input), out, errors;
  llvm::Expected<Process> process =
      Process::start({std::move(command),
                      {{STDIN_FILENO, in.descriptor},
                       {STDOUT_FILENO, out.descriptor},
                       {STDERR_FILENO, mergesErrors ? out.descriptor : errors.descriptor}}});
  if (!process)
    return process.takeError();
  rlimit size{writtenBytesLimit, writtenBytesLimit};
  prlimit(process->id(), RLIMIT_FSIZE, &size, nullptr);
  int ending = process->wait();

  ToolResult result{WIFEXITED(ending) ? WEXITSTATUS(ending) : 0,
                    WIFSIGNALED(ending) ? WTERMSIG(ending) : 0};
  if (result.signal == SIGKILL || result.signal == SIGXFSZ)
    return makeError("a tool was killed, or wrote more than {0} MiB", writtenBytesLimit >> 20);
  if (llvm::Error error = llvm::joinErrors(out.read().moveInto(result.output),
                                           errors.read().moveInto(result.errors)))
    return error;
  return result;
}

llvm::Expected<std::string> findLlvmTool(llvm::StringRef name) {
  std::string versioned = formatText("{0}-{1}", name, LLVM_VERSION_MAJOR);
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(versioned);
  if (!path)
    return makeError("{0} is not installed", versioned);
  return *path;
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
  llvm::Expected<ToolResult> help = runTool({*path, "--help"}, "", true);
  if (!help)
    return help.takeError();
  program.catalog = ToolCatalog(help->output);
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

llvm::Expected<ToolResult> OptProgram::run(llvm::ArrayRef<std::string> arguments,
                                           llvm::StringRef ir, llvm::StringRef input,
                                           bool mergesErrors) const {
  const PassSpec script{{}, "a transform script", ""};
  if (!isStandIn() && !trusted && mayRunPassesByName(ir))
    return llvm::make_error<NeedsTrust>(refusalOf(script, "may run any pass"));
  std::vector<std::string> command = isStandIn() ? standInCommand(trusted) : std::vector{path};
  llvm::append_range(command, arguments);
  llvm::Expected<ToolResult> result = runTool(std::move(command), input, mergesErrors);
  if (!result || !isStandIn() || result->succeeded())
    return result;
  if (result->status == standInRefusalStatus)
    return llvm::make_error<NeedsTrust>(
        refusalOf({{}, "a pass", ""}, "starts programs or writes files"));
  if (llvm::StringRef lack = lackIn(mergesErrors ? result->output : result->errors); !lack.empty())
    return makeError("it needs another build of the tool, which --opt can name: {0}", lack);
  return result;
}

} // namespace tilescope
