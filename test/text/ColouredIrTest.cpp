#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope;
using namespace tilescope::test;

static std::string shown(llvm::StringRef source) {
  return outputOf({"tilescope", "show", "-", "-p", "none", "--allow-unregistered-dialect"}, source);
}

static std::string printed(llvm::StringRef source) {
  return outputOf({"mlir-opt", "--allow-unregistered-dialect"}, source);
}

TEST_CASE("colours: codes and returns within the strings of valid IR reach MLIR") {
  std::string inside = GENERATE("\033[31mred\033[0m", "a\rb", "\\\"\033[1m", "// \033]0;t\a",
                                "\\\\\", y = \"\033[m");
  std::string op = "\"a.op\"() {x = \"" + inside + "\", z = #a.b<\"\033[K\">} : () -> ()";
  for (const std::string &source : {op, op + "\r\n", "// it's \"\033[1m\n" + op + " // \033[0m\n"})
    CHECK(shown(source) == printed(source));
}

TEST_CASE("colours: those of a highlighter make no difference, within strings too") {
  std::string plain = "\"a.op\"() {x = \"two words\"} : () -> ()\n";
  std::string eachByte;
  for (char byte : plain)
    eachByte += std::string("\033[38;5;12m") + byte + "\033(B\033[m";
  CHECK(shown(eachByte) == printed(plain));
  CHECK(shown("\033]0;title\a" + plain) == printed(plain));
  CHECK(shown("\"a.op\"() {\033]8;;file:a\033\\x\033]8;;\033\\ = \"two words\"} : () -> ()\n") ==
        printed(plain));
}

TEST_CASE("colours: a match that grep marks in a RUN line or in a log's string is plain text") {
  std::string source = "// RUN: mlir-opt %s --\033[01;31mcse\033[m\nmodule {}\n";
  CHECK(tilescopeJson({"steps", "-"}, 0, source)["pipeline"].text() == "cse");
  std::string log = "// -----// IR Dump After CSE (cse) //----- //\n"
                    "module attributes {a.b = \"\033[01;31mword\033[m\"} {\n}\n";
  CHECK_HOLDS(outputOf({"tilescope", "show", "-"}, log), "\"word\"");
}
