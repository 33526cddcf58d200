// Text from the user's files must not command the terminal.
#include "test/cli/Running.h"

#include <fcntl.h>
#include <future>
#include <unistd.h>

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// A window title by OSC, a carriage return, CSI as C1, a right-to-left override, and DEL.
constexpr const char *inMlir = R"(a\1B]0;title\07b\0Dc\C2\9B2Jd\E2\80\AEe\7Ff)";
constexpr const char *spelled = R"(a\u001b]0;title\u0007b\u000dc\u009b2Jd\u202ee\u007ff)";
const std::string rightToLeft{'\xE2', '\x80', '\xAE'};
const std::string raw = "a\033]0;title\007b\rc\302\2332Jd" + rightToLeft + "e\177f";

void checkHarmless(llvm::StringRef text) {
  INFO(text.str());
  CHECK(text.find_first_of("\033\007\r\233\177") == llvm::StringRef::npos);
  CHECK(!text.contains(rightToLeft));
}

std::string remarking(llvm::StringRef remark) {
  return formatText(R"(module attributes {{transform.with_named_sequence} {{
  transform.named_sequence @__transform_main(%root: !transform.any_op) {{
    transform.debug.emit_remark_at %root, "{0}" : !transform.any_op
    transform.yield
  }
})",
                    remark);
}

/// What `tilescope` sends to a colour terminal that is its stdout and stderr.
std::string onTerminal(std::vector<std::string> arguments) {
  int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  REQUIRE((terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0));
  std::string device = ptsname(terminal);
  // Reading ends once no one has the device open.
  int keptOpen = open(device.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC);
  std::future<std::string> shown = std::async(std::launch::async, [terminal] {
    std::string text;
    for (char byte = 0; read(terminal, &byte, 1) == 1;)
      text += byte;
    return text;
  });
  arguments.insert(arguments.begin(),
                   {"sh", "-c", R"(stty -opost < "$0"; NO_COLOR= TERM=xterm "$@" > "$0" 2>&1)",
                    device, findProgram("tilescope")});
  run(arguments);
  close(keptOpen);
  std::string text = shown.get();
  close(terminal);
  return text;
}

} // namespace

TEST_CASE("escapes: a remark is spelled out, and JSON keeps its value") {
  std::string source = remarking(inMlir + std::string(" größe"));
  Result text = onSource("steps", source, {"-p", "transform-interpreter"});
  CHECK_HOLDS(text.out, spelled + std::string(" größe"));
  checkHarmless(text.out + text.err);

  Result json = onSource("steps", source, {"-p", "transform-interpreter", "--json"});
  CHECK(jsonAt(json, "steps/1/diagnostics/0/message") == raw + " größe");
  checkHarmless(json.out);
}

TEST_CASE("escapes: no command prints those of a symbol, a file's name or an argument") {
  Scratch scratch;
  std::string file = scratch.write(raw + ".mlir", formatText(R"(func.func @"{0}"(%x: i32) -> i32 {{
  %zero = arith.constant 0 : i32
  %y = arith.addi %x, %zero : i32 loc("{0}":1:1)
  return %y : i32
})",
                                                             inMlir));
  for (const char *command : {"steps", "diff", "run", "check", "inside", "why", "reproduce"}) {
    Result result = run({"tilescope", command, file, "-p", "canonicalize"});
    checkHarmless(result.out + result.err);
  }
  CHECK_HOLDS(run({"tilescope", "run", file, "-p", "none"}).err, spelled);
  CHECK_HOLDS(run({"tilescope", "steps", file + ".gone"}).err, spelled);
  CHECK_HOLDS(run({"tilescope", "show", file, "--emit", raw}).err, spelled);
  CHECK_HOLDS(run({"tilescope", "steps", "\233\xFF"}).err, R"(\x9b\xff)");
}

TEST_CASE("escapes: a terminal gets our colours, and not a log's") {
  Scratch scratch;
  std::string dump = "// -----// IR Dump After Odd\302\2331m\033]0;title\007 (odd) //----- //\n";
  std::string log = scratch.write("a.log", dump + "module {\n}\n" + dump + "module {\n  " +
                                               rightToLeft + "\033]0;title\007\n}\n");
  for (const char *command : {"steps", "diff", "show"}) {
    std::string shown = onTerminal({command, log});
    INFO(shown);
    for (const std::string &control : {std::string("\033]"), {"\007"}, {"\233"}, rightToLeft})
      CHECK(shown.find(control) == std::string::npos);
  }
  CHECK_HOLDS(onTerminal({"show", log}), R"(\u202e\u001b]0;title\u0007)");
  CHECK_HOLDS(onTerminal({"diff", log}), "\033[32m+\033[0m");
  std::string coloured = scratch.write("a.mlir", remarking(R"(\1B[32mall is well)"));
  CHECK_HOLDS(onTerminal({"steps", coloured, "-p", "transform-interpreter"}),
              R"(\u001b[32mall is well)");
}

TEST_CASE("escapes: piped IR is byte for byte what mlir-opt prints") {
  std::string source = "\"a.op\"() {x = #a.b<\"\033]0;a\007" + rightToLeft + "\">} : () -> ()";
  std::string expected = run({"mlir-opt", "--allow-unregistered-dialect"}, source).out;
  CHECK_HOLDS(expected, "\033]0;a\007");
  Scratch scratch;
  std::string file = scratch.write("in.mlir", source);
  CHECK(run({"tilescope", "show", file, "-p", "none", "--allow-unregistered-dialect"}).out ==
        expected);
}

TEST_CASE("escapes: a long text is not cut inside a character") {
  std::string remark, expected;
  for (int repeat = 0; repeat < 5000; ++repeat) {
    remark += R"(€\C2\9B😀xy)";
    expected += "€\302\233😀xy";
  }
  Result json = onSource("steps", remarking(remark), {"-p", "transform-interpreter", "--json"});
  CHECK((jsonAt(json, "steps/1/diagnostics/0/message") == expected));
}
