#include "core/text/logs/EmbeddedIr.h"

#include "core/text/OpCount.h"
#include "core/text/PipelineText.h"
#include "core/text/Scanner.h"
#include "core/text/logs/Chatter.h"
#include "core/text/logs/LinePrefix.h"
#include "core/text/logs/PastedText.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

constexpr size_t npos = llvm::StringRef::npos;

static llvm::StringRef firstCodeLine(llvm::StringRef text) {
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (line = line.trim(); !line.empty() && !line.starts_with("//"))
      return line;
  return "";
}

static bool startsWithIr(llvm::StringRef text) {
  llvm::StringRef line = firstCodeLine(text);
  return isAlias(line) || line.starts_with("{-#") ||
         (opensIr(line) && line.find_first_of("{(@=") != npos);
}

/// `part` of `text`, after as many empty lines as stand before it.
static std::string inPlace(llvm::StringRef text, llvm::StringRef part) {
  return std::string(text.take_front(part.begin() - text.begin()).count('\n'), '\n') + part.str();
}

std::optional<FencedIr> findFencedIr(llvm::StringRef text) {
  if (!text.contains('`') && !text.contains('~'))
    return std::nullopt;
  std::vector<llvm::StringRef> fences;
  llvm::copy_if(llvm::split(text, '\n'), std::back_inserter(fences), isFence);
  if (fences.empty())
    return std::nullopt;
  // A paste may lack its first fence or its last.
  if (startsWithIr(text.take_front(fences.front().begin() - text.begin())))
    fences.insert(fences.begin(), text.take_front(0));
  fences.push_back(text.take_back(0));

  FencedIr found;
  for (size_t index = 0; index + 1 < fences.size(); index += 2) {
    llvm::StringRef block(fences[index].end(), fences[index + 1].begin() - fences[index].end());
    if ((fences[index].trim("`~ \t\r") == "mlir" || startsWithIr(block)) && found.blocks++ == 0)
      found.ir = inPlace(text, block);
  }
  return found.blocks ? std::optional(found) : std::nullopt;
}

/// Where the last module in `text` starts, with its aliases, or `npos`.
static size_t startOfLastModule(llvm::StringRef text) {
  size_t start = npos;
  std::optional<size_t> aliases;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    size_t at = line.begin() - text.begin();
    if (line.starts_with("\"builtin.module\"") ||
        (line.starts_with("module ") && line.rtrim().ends_with("{")))
      start = aliases.value_or(at);
    aliases = isAlias(line) ? std::optional(aliases.value_or(at)) : std::nullopt;
  }
  return start;
}

std::optional<CrashOutput> findCrashOutput(llvm::StringRef text) {
  size_t resource = text.find("mlir_reproducer:");
  size_t opener = resource == npos ? npos : text.take_front(resource).rfind("{-#");
  if (opener == npos)
    return std::nullopt;
  llvm::StringRef lead = text.slice(text.take_front(opener).rfind('\n') + 1, opener);
  if (lead.contains("// "))
    return std::nullopt;
  std::string bare = LinePrefix(withoutTerminalCodes(lead)).removeFrom(withoutTerminalCodes(text));
  text = bare;
  resource = text.find("mlir_reproducer:");
  size_t start = startOfLastModule(text.take_front(resource)), closer = text.find("#-}", resource);
  if (start == npos || closer == npos)
    return std::nullopt;

  auto isMessages = [](llvm::StringRef part) {
    return !firstCodeLine(part).empty() && !startsWithIr(part);
  };
  llvm::StringRef above = text.take_front(start), below = text.substr(closer + 3);
  if (!isMessages(above) && !isMessages(below) && lead.trim().empty())
    return std::nullopt;
  if (startsWithIr(above) && !isMessages(below))
    return std::nullopt;
  if (!isMessages(above))
    above = above.take_front(0);
  return CrashOutput{inPlace(text, text.slice(above.size(), closer + 3)) + "\n",
                     (above + below.ltrim()).str()};
}

/// The step whose flag spells the pass that the messages blame, where just one does.
static Step *blamedStep(Trace &trace, llvm::StringRef messages) {
  auto letters = [](llvm::StringRef name) {
    std::string kept = name.lower();
    llvm::erase(kept, '-');
    return kept;
  };
  llvm::StringRef blamed = messages.split("Pipeline failed while executing").second;
  blamed = blamed.split('`').second.split('`').first;
  blamed.consume_back("Pass");
  auto matches = llvm::make_filter_range(llvm::drop_begin(trace.steps), [&](const Step &step) {
    return letters(step.name) == letters(blamed);
  });
  return llvm::hasSingleElement(matches) ? &*matches.begin() : nullptr;
}

Trace importCrashOutput(const CrashOutput &output, llvm::StringRef name) {
  auto [module, resources] = llvm::StringRef(output.ir).rsplit("{-#");
  llvm::StringRef quoted = resources.split("pipeline:").second.split('\n').first;
  Trace trace;
  trace.program.source.name = name;
  trace.program.capabilities.clear();
  trace.choice.text = unescaped(quoted.split('"').second.rsplit('"').first);
  trace.choice.reason = "from the file's reproducer";
  // The block may also hold the data of constants.
  std::string ir = resources.contains("dialect_resources") ? output.ir : module.trim().str() + "\n";
  trace.steps.push_back({.name = "input",
                         .status = StepStatus::Ok,
                         .ops = countOps(ir),
                         .ir = std::make_shared<Snapshot>(ir)});
  if (llvm::Error error = splitPipeline(trace.choice.text).moveInto(trace.program.passes))
    trace.choice.notes.push_back(llvm::toString(std::move(error)));
  for (const PassSpec &pass : trace.program.passes)
    trace.steps.push_back({pass.name, StepStatus::Skipped});

  Step *broken = blamedStep(trace, output.messages);
  if (!broken) {
    trace.program.passes.push_back({{}, "unknown pass"});
    broken = &trace.steps.emplace_back(Step{"unknown pass"});
  }
  bool crashed = attachChatter(*broken, output.messages);
  broken->status = crashed ? StepStatus::Crashed : StepStatus::Failed;
  broken->diagnostics.push_back(
      {Severity::Error, "the compiler that printed this stopped in " + broken->name});
  return trace;
}

} // namespace tilescope
