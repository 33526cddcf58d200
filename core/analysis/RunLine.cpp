#include "core/analysis/RunLine.h"

#include "core/analysis/PipelineText.h"
#include "core/model/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

namespace tilescope {

static std::string firstCommand(llvm::StringRef source) {
  std::string command;
  for (size_t at = source.find("// RUN:"); at != llvm::StringRef::npos;
       at = source.find("// RUN:", at + 1)) {
    llvm::StringRef line = source.substr(at + strlen("// RUN:")).split('\n').first.rtrim();
    bool continued = line.consume_back("\\");
    command += line;
    if (!continued)
      break;
  }
  return command;
}

llvm::Expected<std::optional<RunLine>> readRunLine(llvm::StringRef source) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(firstCommand(source), saver, words);
  if (words.empty())
    return std::nullopt;
  if (!llvm::sys::path::filename(words.front()).contains("-opt"))
    return makeError("it runs {0}, which is not an opt tool", words.front());

  RunLine run;
  std::vector<PassSpec> passes;
  for (llvm::StringRef word : llvm::drop_begin(words)) {
    if (word == "|")
      break;
    if (!word.starts_with("-"))
      continue;
    auto [flag, value] = word.ltrim('-').split('=');
    if (flag == "allow-unregistered-dialect") {
      run.allowUnregistered = true;
    } else if (flag == "pass-pipeline") {
      llvm::Expected<std::vector<PassSpec>> more = splitPipeline(value);
      if (!more)
        return more.takeError();
      llvm::append_range(passes, *more);
    } else if (flag != "split-input-file" && flag != "verify-diagnostics" && flag != "o") {
      passes.push_back({{}, flag.str(), value.str()});
    }
  }
  run.pipeline = pipelineText(passes);
  return run;
}

} // namespace tilescope
