#include "core/engine/reduce/BugTest.h"

#include "core/engine/reduce/Driver.h"
#include "core/engine/reduce/StockRun.h"
#include "core/text/OpCount.h"
#include "core/text/OptCommand.h"

#include "llvm/Support/Regex.h"

namespace tilescope {
namespace {

/// One line of a comment, in which neither lit nor FileCheck finds a directive.
std::string commentLine(llvm::StringRef sentence) {
  static const llvm::Regex directive("(RUN|CHECK[-A-Z0-9{}]*|XFAIL|REQUIRES|UNSUPPORTED|DEFINE):");
  std::string text = sentence.split('\n').first.take_front(400).str();
  while (directive.match(text))
    text = directive.sub("\\1 :", text);
  return "// " + text + "\n";
}

constexpr llvm::StringLiteral fileName("small.mlir");

std::string replaced(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
  return llvm::join(llvm::split(text, from), to);
}

/// A shell command on `fileName`, as a test has it.
std::string runLinesOf(llvm::StringRef command) {
  std::string text = replaced(command, "%", "%%");
  text = replaced(text, " " + fileName.str(), " %s");
  text = replaced(text, runnerLibrariesInShell, "%mlir_runner_utils,%mlir_c_runner_utils");
  return "// RUN: " + replaced(text, "\n", "\n// RUN: ") + "\n";
}

/// A message counts the lines of a text that the test no longer is.
std::string withoutLines(std::string message) {
  static const llvm::Regex mention(
      " \\((printed )?line [0-9]+\\)| (at|on) (printed )?line [0-9]+|^line [0-9]+: ");
  while (mention.match(message))
    message = mention.sub("", message);
  return message;
}

/// A tool's own syntax is easier to read, where it says the same as the generic form.
std::string readableText(const Specimen &specimen, const OptTool &tool, double limitSeconds) {
  std::string text = specimen.text();
  if (!specimen.generic)
    return text;
  auto inGenericForm = [&](llvm::StringRef ir) {
    return tool.run(ir, {}, limitSeconds, {"--mlir-print-op-generic"}).out;
  };
  std::string own = tool.run(text, {}, limitSeconds).out;
  return inGenericForm(own) == inGenericForm(text) ? llvm::StringRef(own).rtrim().str() + "\n"
                                                   : text;
}

class TestWriter {
public:
  TestWriter(Exhibit &exhibit, const Complaint &complaint, const OptTool &tool)
      : specimen(exhibit.specimen), symptom(exhibit.symptom), sighting(exhibit.sighting),
        tool(tool), program(readableText(specimen, tool, symptom.limitSeconds)),
        result{symptom.kind} {
    result.opsAfter = countOps(program);
    if (!specimen.passes.empty()) {
      result.pass = specimen.passes.back().name;
      result.pipeline = pipelineText(specimen.passes);
    }
    result.culprit = complaint.culprit;
    result.command = tool.command(fileName, specimen.passes);
    subject = result.pass.empty() ? "The program" : result.pass;
    sighting.message = withoutLines(sighting.message);
  }

  void describeCrash() {
    constexpr uint32_t fewRuns = 4, manyRuns = 40;
    uint32_t runs = 0, crashes = 0;
    for (; runs < (crashes == runs && symptom.runs == 1 ? fewRuns : manyRuns); ++runs)
      crashes += tool.run(program, specimen.passes, symptom.limitSeconds).signal() != 0;
    result.summary = subject + llvm::StringRef(sighting.message).drop_front(2).str();
    if (crashes == 0)
      result.doubt = formatText("the crash did not come again in {0} runs", runs);
    else if (crashes < runs)
      result.summary += formatText(", in {0} of {1} runs", crashes, runs);
    repeats = crashes > 0 ? runsToBeSure(crashes, runs) : 1;
    result.expected = "no crash";
    result.got = sighting.detail.empty() ? sighting.message : sighting.detail;
  }

  void describeHang(double seconds) {
    result.summary = subject + " does not end";
    result.expected = "the pass ends";
    result.got = formatText("it is still at work after {0:F1} s", seconds);
    if (!tool.run(program, specimen.passes, seconds).timedOut())
      result.doubt = formatText("the pass is slow, but ends within {0:F1} s", seconds);
  }

  void describeError() {
    bool isInvalid = symptom.kind == FindingKind::Invalid;
    result.summary = subject + (isInvalid ? " leaves invalid IR: " : " fails: ") + sighting.message;
    result.expected = isInvalid ? "valid IR" : "no error";
    constexpr size_t mostBytes = 2000;
    std::string printed = tool.run(finish().test, specimen.passes, symptom.limitSeconds).err;
    result.got = replaced(llvm::StringRef(printed).take_front(mostBytes), "<stdin>", fileName);
  }

  void describeDiagnostic() {
    // With this flag, any diagnostic that no comment foretells fails the run.
    result.command += " --verify-diagnostics";
    result.summary = subject + " says: " + sighting.message;
    result.expected = "no diagnostic";
    result.got = sighting.message;
  }

  void describeUnlowered(llvm::StringRef op) {
    result.command += " --mlir-print-op-generic";
    checker = " | FileCheck " + fileName.str();
    program += formatText("\n// CHECK-NOT: \"{0}\"\n", op);
    result.summary = sighting.message;
    result.expected = formatText("no {0} in the output", op);
    result.got = sighting.message;
  }

  void describeConflict() {
    result.summary = "Layouts conflict" + (result.pass.empty() ? "" : " after " + result.pass) +
                     ": " + sighting.message;
    result.expected = "layouts that agree";
    result.got = sighting.message;
    result.doubt = "no stock tool looks for layout conflicts; `tilescope conflicts` shows this one";
  }

  void describeWrongNumbers(Comparer &comparer) {
    // A check calls a buffer by its place.
    for (auto [index, name] : llvm::enumerate(specimen.namesOf(specimen.arguments)))
      if (std::string place = formatText("%arg{0} ", index); sighting.message.starts_with(place))
        sighting.message.replace(0, place.size() - 1, name);
    result.summary = symptom.kind == FindingKind::Wrong
                         ? subject + " changes the results: " + sighting.message
                         : subject + " meets a hazard: " + sighting.message;
    result.expected = "the results that the program has without the pass";
    result.got = sighting.message;
    result.doubt = llvm::toString(addMain(comparer));
    if (!checker.empty())
      return;
    // A RUN line that passes would say that the fault is gone.
    std::string pipeline = shellWord(result.pipeline.empty() ? "none" : result.pipeline);
    result.command = formatText("tilescope check {0} -p {1}{2}", fileName, pipeline,
                                shellFlags(dialectFlags(tool.dialects)));
    if (tool.own)
      result.command += " --opt " + shellWord(tool.own.name);
    if (uint32_t bits = sighting.witness->failing.svlBits; bits != Target().svlBits)
      result.command += formatText(" --svl {0}", bits);
  }

  Reduction finish() {
    result.test.clear();
    for (uint32_t run = 0; run < repeats; ++run)
      result.test += runLinesOf(result.command + checker);
    result.test += commentLine(result.summary + ".");
    if (!result.culprit.empty())
      result.test += commentLine("At fault: " + result.culprit + ".");
    if (!result.doubt.empty())
      result.test += commentLine("Not seen to fail with stock tools: " + result.doubt + ".");
    result.test += "\n" + program;
    return result;
  }

private:
  /// The error says why stock tools are not known to show the fault. Where they may, on other
  /// hardware, the RUN line is theirs all the same.
  llvm::Error addMain(Comparer &comparer) {
    llvm::Expected<Driver> driver = makeDriver(specimen, *sighting.witness, comparer.target());
    if (!driver)
      return driver.takeError();
    std::string plain = program;
    program = specimen.textWith(driver->text);
    llvm::Expected<StockRun> stock =
        planStockRun(comparer.context(), program, specimen.passes, tool, symptom.limitSeconds);
    if (!stock) {
      program = plain;
      return stock.takeError();
    }
    program = specimen.textWith(driver->text + stock->script);
    llvm::Expected<StockRun::Result> with = stock->run(program, specimen.passes);
    if (with && with->passes)
      return makeError("their runner happens to print the right values");
    checker = formatText(" \\\n  | FileCheck {0} --match-full-lines", fileName);
    result.command += stock->restOfCommand();
    result.expected = llvm::StringRef(driver->expected).rtrim();
    if (!with)
      return with.takeError();
    result.got = llvm::StringRef(with->printed).rtrim();
    if (stock->uses(result.pass))
      return llvm::Error::success();
    llvm::Expected<StockRun::Result> without =
        stock->run(program, llvm::ArrayRef(specimen.passes).drop_back());
    if (!without)
      return without.takeError();
    return without->passes ? llvm::Error::success()
                           : makeError("their runner prints other values without the pass too");
  }

  Specimen &specimen;
  const Symptom &symptom;
  Sighting &sighting;
  const OptTool &tool;
  std::string program, subject;
  /// What a RUN line has after the command, and how many such lines there are.
  std::string checker;
  uint32_t repeats = 1;
  Reduction result;
};

} // namespace

Reduction writeBugTest(Exhibit &exhibit, const Complaint &complaint, const OptTool &tool,
                       Comparer &comparer, double hangSeconds) {
  TestWriter writer(exhibit, complaint, tool);
  switch (exhibit.symptom.kind) {
  case FindingKind::Crash:
    writer.describeCrash();
    break;
  case FindingKind::Hang:
    writer.describeHang(hangSeconds);
    break;
  case FindingKind::Failure:
  case FindingKind::Invalid:
    writer.describeError();
    break;
  case FindingKind::Wrong:
  case FindingKind::Hazard:
    writer.describeWrongNumbers(comparer);
    break;
  case FindingKind::Conflict:
    writer.describeConflict();
    break;
  case FindingKind::Diagnostic:
    writer.describeDiagnostic();
    break;
  case FindingKind::Unlowered:
    writer.describeUnlowered(complaint.which);
    break;
  }
  return writer.finish();
}

} // namespace tilescope
