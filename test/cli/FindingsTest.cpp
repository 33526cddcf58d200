#include "test/cli/Findings.h"

#include "core/base/Wire.h"
#include "core/protocol/TraceFile.h"
#include "core/protocol/TraceFinding.h"
#include "test/cli/web/Browser.h"

#include "llvm/Support/Base64.h"

using namespace tilescope;
using namespace tilescope::test;

static Result invoke(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "tilescope");
  return run(arguments);
}

static Trace traceIn(llvm::StringRef bytes) {
  return unwrap(readTrace(llvm::MemoryBuffer::getMemBufferCopy(bytes, "a.trace")));
}

TEST_CASE("findings: --against holds step 0 to another file, in each command") {
  Scratch scratch;
  std::string original = scratch.write("a.mlir", difference),
              edit = scratch.write("b.mlir", swapped);
  CHECK(invoke({"check", edit, "-p", "cse"}).status == 0);
  Result checked = invoke({"check", edit, "-p", "cse", "--against", original, "--json"});
  CHECK(checked.status == 1);
  CHECK(jsonAt(checked, "first_wrong_step") == "0");
  CHECK(invoke({"check", original, "-p", "none", "--against", original}).status == 0);

  for (auto [command, name] : {std::pair("report", "a.html"), {"inspect", "a.svg"}})
    CHECK(invoke({command, edit, "-p", "none", "--against", original, "-o", scratch.path(name)})
              .status == 1);
  CHECK_HOLDS(invoke({"run", edit, "-p", "none", "--against", original}).err,
              "differ from the original's");
  for (const char *command : {"check", "report"})
    CHECK_HOLDS(invoke({command, edit, "-p", "none", "--against", original, "-o", original}).err,
                "would replace the input");
  CHECK(readFile(original) == difference);
}

TEST_CASE("findings: --against is read as any input is") {
  Scratch scratch;
  std::string edit = scratch.write("b.mlir", swapped);
  auto check = [&](llvm::StringRef name, llvm::StringRef bytes) {
    return invoke({"check", edit, "-p", "none", "--against", scratch.write(name, bytes)});
  };
  std::string windows = "\xEF\xBB\xBF" + llvm::join(llvm::split(difference, '\n'), "\r\n");
  CHECK_HOLDS(check("a.mlir.gz", run({"gzip"}, windows).out).out, "The first wrong step is 0");
  Result broken = check("broken.mlir", "func.func @f(");
  CHECK(broken.status == 2);
  CHECK_HOLDS(broken.err, "--against");

  std::string chunks = scratch.write("chunks.mlir", swapped + "// -----\n" + difference);
  auto chunk = [&](const char *number, const std::string &against) {
    return invoke({"check", chunks, "-p", "none", "--split", number, "--against", against}).status;
  };
  CHECK(chunk("2", chunks) == 0);
  CHECK(chunk("2", edit) == 1);
}

TEST_CASE("findings: --against gives a log the input that it lacks") {
  Scratch scratch;
  std::string log =
      scratch.write("a.log", run({"mlir-opt", "--cse", "--mlir-print-ir-after-all"}, swapped).err);
  CHECK(invoke({"check", log, "--against", scratch.write("same.mlir", swapped)}).status == 0);
  Result other = invoke({"check", log, "--against", scratch.write("a.mlir", difference), "--json"});
  CHECK(jsonAt(other, "first_wrong_step") == "1");
}

TEST_CASE("findings: a trace keeps data that no check would draw") {
  // Only one value tells these apart, and it is no constant of either.
  auto source = [](llvm::StringRef result) {
    return formatText(R"(func.func @f(%a: i32) -> i1 {{
  %square = arith.muli %a, %a : i32
  %key = arith.constant 152399025 : i32
  %found = arith.cmpi eq, %square, %key : i32
  %never = arith.constant false
  return {0} : i1
})",
                      result);
  };
  Scratch scratch;
  std::string original = scratch.write("a.mlir", source("%found")),
              edit = scratch.write("b.mlir", source("%never")), trace = scratch.path("a.trace"),
              copy = scratch.path("b.trace");
  REQUIRE(invoke({"check", edit, "-p", "cse", "--against", original}).status == 0);
  REQUIRE(
      invoke({"check", edit, "-p", "cse", "--against", original, "--input", "12345", "-o", trace})
          .status == 1);
  REQUIRE(invoke({"record", trace, "-o", copy}).status == 0);
  CHECK(invoke({"check", copy, "--seed", "7", "--save-inputs", scratch.path("in")}).status == 1);
  CHECK(loadNpy(scratch.path("in/arg0.npy")).at(0) == 12345);
  CHECK(invoke({"check", copy, "-p", "canonicalize"}).status == 1);
  CHECK(invoke({"run", copy, "--compare"}).status == 1);
  CHECK(invoke({"run", copy, "--compare", "--input", "3"}).status == 0);
  CHECK(invoke({"check", copy, "--input", "3"}).status == 0);
  CHECK(invoke({"check", copy, "--against", edit}).status == 0);

  // Without its original, the edit must not become its own reference.
  std::string damaged = readFile(trace);
  damaged[damaged.find("\"record\":\"against\"")] = '?';
  Result result = invoke({"check", scratch.write("damaged.trace", damaged)});
  CHECK(result.status == 2);
  CHECK_HOLDS(result.err, "the trace is damaged");
}

TEST_CASE("findings: a trace fails at the vector length at which it was found to") {
  Scratch scratch;
  std::string trace = scratch.path("a.trace");
  REQUIRE(
      invoke({"check", sourcePath("samples/sme_lost_mask.mlir"), "--sweep-svl", "256", "-o", trace})
          .status == 1);
  CHECK(traceIn(readFile(trace)).program.target.svlBits == 256);
  CHECK_HOLDS(invoke({"run", trace, "--compare"}).err, "that of the trace's finding");
  CHECK_HOLDS(invoke({"check", trace, "--svl", "1024", "--json"}).out, "bits");
}

TEST_CASE("findings: a finding's record is read back whole, or not at all") {
  Tensor matrix = Tensor::zeros(ElementType::BF16, {2, 3});
  for (int64_t offset = 0; offset < matrix.size(); ++offset)
    matrix.set(offset, offset - 2.5);
  FailingData finding{"f",
                      256,
                      {.title = "fractions",
                       .ordinary = false,
                       .inputs = {matrix, Tensor::zeros(ElementType::I1, {}), matrix},
                       .gaps = true,
                       .shared = std::pair(0U, 2U),
                       .calls = 2,
                       .denormals = true}};
  Trace trace{.steps = {{"input"}}, .against = Source{"a.mlir", difference}, .findings = {finding}};
  Trace again = traceIn(TraceWriter().finish(trace));
  CHECK(again.against == trace.against);
  CHECK((encode(again.findings) == encode(trace.findings)));

  std::string json = formatText("{0}", llvm::json::Value(findingFields(finding)));
  CHECK(json == R"({"arguments":[{"shape":[2,3],"type":"bf16"},{"shape":[],"type":"i1"},)"
                R"({"shape":[2,3],"type":"bf16"}],"calls":2,"denormals":true,"entry":"f",)"
                R"("gaps":true,"ordinary":false,"shared":[0,2],"svl":256,"title":"fractions"})");
  std::string bytes = findingBytes(finding);
  auto reads = [&](llvm::StringRef from, llvm::StringRef to) {
    std::string spoilt = json;
    llvm::json::Value fields =
        unwrap(llvm::json::parse(spoilt.replace(spoilt.find(from), from.size(), to)));
    return readFinding(*fields.getAsObject(), bytes.size(), [&] { return bytes; }).has_value();
  };
  CHECK(reads("fractions", "others"));
  for (auto [from, to] : {std::pair("[]", "[2]"),
                          {"[]", "[-1,-1]"},
                          {"[]", "[4294967296,4294967296]"},
                          {"i1", "i7"},
                          {"[0,2]", "[0,3]"},
                          {"[0,2]", "[0,1]"},
                          {"256", "100"},
                          {"\"calls\":2", "\"calls\":0"}}) {
    INFO(to);
    CHECK(!reads(from, to));
  }
  bytes[matrix.bytes.size()] = 2;
  CHECK(!reads("fractions", "others"));
}

TEST_CASE("findings: a report holds the data that failed, and exits as check does") {
  Scratch scratch;
  std::string original = scratch.write("a.mlir", maximum),
              edit = scratch.write("b.mlir", maximumNumber);
  Result report = invoke({"report", edit, "-p", "none", "--against", original, "-o", "-"});
  CHECK(report.status == 1);
  std::string page = unpacked(report.out);
  for (const char *part : {"badge warning'>edge", "Checked @f on",
                           "arith.maxnumf (<a class=line href='#line-2'>line 2</a>)",
                           "The data that failed", "result 0 on the data that failed", " of 5 off"})
    CHECK_HOLDS(page, part);
  CHECK(!llvm::StringRef(page).contains(scratch.path()));
  invoke({"check", edit, "-p", "none", "--against", original, "--save-inputs", scratch.path("in")});
  CHECK_HOLDS(report.out, llvm::encodeBase64(readFile(scratch.path("in/arg1.npy"))));
  CHECK(invoke({"report", edit, "-p", "none", "--against", original, "-o", "-", "--allow", "edge"})
            .status == 0);

  std::string log =
      scratch.write("a.log", run({"mlir-opt", "--cse", "--mlir-print-ir-after-all"}, swapped).err);
  CHECK(invoke({"report", log, "--check", "-o", "-"}).status == 3);
  std::string foreign = scratch.write("c.mlir", maximum + "func.func private @outside()\n");
  CHECK_HOLDS(invoke({"report", edit, "-p", "none", "--against", foreign, "-o", "-"}).out,
              "The steps were not run");
}

/// Runs a command on `file` in a terminal, and types Ctrl-C once that shows `awaited`.
static Result interruptOnTerminal(const char *command, const std::string &file,
                                  const char *awaited) {
  Scratch scratch;
  const char *typeCtrlC = R"sh(
    (until grep -qs "$4" "$3"; do sleep 0.1; done; printf '\003') |
      TERM=xterm NO_COLOR=1 script -qefc "exec '$0' $1 '$2'" "$3")sh";
  return run({"sh", "-c", typeCtrlC, findProgram("tilescope"), command, file, scratch.path("seen"),
              awaited});
}

TEST_CASE("findings: on a terminal a check shows its progress, and Ctrl-C leaves its verdicts") {
  SKIP_UNLESS(!findProgram("script").empty(), "needs script");
  Scratch scratch;
  std::string log = scratch.write("a.log", endlessLog);
  Result result = interruptOnTerminal("check", log, "Checking: 1 of 2");
  CHECK(result.status == 130);
  llvm::StringRef afterClearing = llvm::StringRef(result.out).rsplit("\r\033[K").second;
  CHECK_HOLDS(afterClearing, "0  input  same");
  CHECK_HOLDS(afterClearing, "The check stopped");
  CHECK(!afterClearing.contains("Checking"));

  Result piped = invoke({"check", log, "--timeout", "2"});
  CHECK_HOLDS(piped.out, "0  input  same");
  CHECK(!llvm::StringRef(piped.err).contains("Checking"));
}

TEST_CASE("findings: on a terminal a ladder shows its progress, and Ctrl-C leaves its rungs") {
  SKIP_UNLESS(!findProgram("script").empty(), "needs script");
  Scratch scratch;
  std::string log = scratch.write("a.log", endlessLog);
  Result result = interruptOnTerminal("ladder", log, "timing step 1");
  CHECK(result.status == 130);
  CHECK_HOLDS(result.out, "0  input");
  CHECK_HOLDS(result.out, "the rungs so far");
}
