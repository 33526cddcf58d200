// The readers of IR as text, against MLIR's own parser and printer.
#include "core/text/Scanner.h"

#include "core/text/Lexer.h"
#include "core/text/TextStructure.h"
#include "core/text/logs/ModuleText.h"
#include "test/support/Cli.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

std::string randomText(std::mt19937 &random, llvm::ArrayRef<const char *> parts) {
  std::string text;
  for (unsigned count = 1 + random() % 5; count > 0; --count)
    text += parts[random() % parts.size()];
  return text;
}

std::string oddBytes(std::mt19937 &random) {
  return randomText(random, {"a", "Z", "0", "_", "$", ".", "-", " ", "\"", "\\", "#", "%", "@", "(",
                             "{", "//", "é", "\033", "^"});
}

struct Mlir {
  Mlir() { context.allowUnregisteredDialects(); }
  mlir::OwningOpRef<mlir::ModuleOp> parse(llvm::StringRef source) {
    return mlir::parseSourceString<mlir::ModuleOp>(source, &context);
  }
  std::string printedSymbol(llvm::StringRef name) {
    return llvm::formatv("{0}", mlir::Attribute(mlir::FlatSymbolRefAttr::get(&context, name)));
  }
  std::string printedString(llvm::StringRef bytes) {
    return llvm::formatv("{0}", mlir::Attribute(mlir::StringAttr::get(&context, bytes)));
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::ScopedDiagnosticHandler quiet{&context, [](mlir::Diagnostic &) {}};
};

} // namespace

TEST_CASE("scanner: a text is one name just where MLIR's parser takes it for one") {
  using Case = std::pair<std::string, std::string>;
  auto [sigil, source] = GENERATE(Case{"%", R"(NAME = "a.b"() : () -> i1)"},
                                  Case{"^", R"("a.b"() ({ NAME: "a.c"() : () -> () }) : () -> ())"},
                                  Case{"@", R"("a.b"() {x = [NAME]} : () -> ())"},
                                  Case{"#", "NAME = 1"}, Case{"!", "NAME = i1"});
  Mlir mlir;
  std::mt19937 random(15);
  int accepted = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string name = sigil + randomText(random, {"a", "Z", "0", "7", "_", "$", "-", "-", "+", "é",
                                                   sigil == "#" || sigil == "!" ? "b" : "."});
    std::string text = source;
    bool parses = bool(mlir.parse(text.replace(text.find("NAME"), 4, name)));
    INFO(text);
    REQUIRE((nameAt(name + " x") == name) == parses);
    accepted += parses;
  }
  CHECK((accepted > 100 && accepted < 900));
}

TEST_CASE("scanner: every reader finds the symbols and strings that MLIR prints") {
  Mlir mlir;
  std::mt19937 random(16);
  for (int round = 0; round < 1000; ++round) {
    std::string bytes = oddBytes(random), symbol = mlir.printedSymbol(bytes);
    std::string string = mlir.printedString(oddBytes(random));
    std::string use = "a.call " + string + ", " + symbol + "(%0#1)";
    std::string definition = "a.func " + symbol + "(%x: i1) {";
    INFO(use);
    REQUIRE(stringAt(string + "\"").str() == string);
    REQUIRE(lexLine(use)[3].text.str() == symbol);
    REQUIRE(functionNameOn(definition).str() == symbol);
    REQUIRE(symbolsIn(use) == std::vector{unitOf(definition).symbol});
    REQUIRE(unitOf("\"a.func\"() <{sym_name = " + mlir.printedString(bytes) + "}> ({").symbol ==
            unitOf(definition).symbol);
    Mentions mentions = mentionsOf(Snapshot(definition + "\n  " + use + "\n}\n"), 2, symbol);
    REQUIRE((mentions.definition == 1 && mentions.uses == std::vector<uint32_t>{2}));
  }
}

TEST_CASE("scanner: values under the names that MLIR's printer gives them are followed") {
  Mlir mlir;
  std::mt19937 random(17);
  auto location = [&] { return " loc(" + mlir.printedString(oddBytes(random)) + ")\n"; };
  for (int round = 0; round < 300; ++round) {
    std::string source = "%a = \"a.b\"() : () -> i1" + location();
    source += "%b:2 = \"a.c\"() : () -> (i1, i1)" + location();
    source += "\"a.d\"(%b#1) : (i1) -> ()\n\"a.e\"(%a, %b#0) : (i1, i1) -> ()";
    std::string printed;
    llvm::raw_string_ostream out(printed);
    mlir.parse(source)->print(out, mlir::OpPrintingFlags().printNameLocAsPrefix());
    INFO(printed);
    Snapshot text(printed);
    Mentions first = mentionsOf(text, 5, mainValueOn(text.line(5)));
    Mentions second = mentionsOf(text, 4, mainValueOn(text.line(4)));
    REQUIRE((first.definition == 2 && first.uses == std::vector<uint32_t>{5}));
    REQUIRE((second.definition == 3 && second.uses == std::vector<uint32_t>{4, 5}));
  }
}

TEST_CASE("scanner: odd names in a list of results, in aliases and before a mark") {
  std::string source = R"(%p, %a$b.c-d, %q- = "a.b"() {x = #a.b<"%q-">} : () -> (i1, i1, i1)
"a.c"(%p, %a$b.c-d, %q-) : (i1, i1, i1) -> ())";
  REQUIRE(bool(Mlir().parse(source)));
  for (const char *name : {"%p", "%a$b.c-d", "%q-"}) {
    Mentions mentions = mentionsOf(Snapshot(source), 2, name);
    CHECK((mentions.definition == 1 && mentions.uses == std::vector<uint32_t>{2}));
  }
  CHECK(nameAt("#a.b<1>") == "#a.b");
  CHECK(nameAt("%0#1") == "%0");
  CHECK(nameAt("#-}").empty());
  CHECK(stringAt("\"open\\\n\"") == "\"open\\");
}

TEST_CASE("scanner: a log's change to a function with an odd name is seen") {
  Mlir mlir;
  std::string symbol = mlir.printedSymbol(GENERATE("x y", "größe", "a\"b", "a\\", "a-b#1"));
  std::string source = "func.func " + symbol + "() {\n%0 = arith.constant 1 : i32\nreturn\n}\n" +
                       "func.func @other() {\nreturn\n}";
  std::vector<std::string> command{"mlir-opt",
                                   "--pass-pipeline=builtin.module(symbol-dce,func.func(cse))",
                                   "--mlir-print-ir-after-all", "--mlir-disable-threading"};
  if (GENERATE(false, true))
    command.emplace_back("--mlir-print-ir-module-scope");
  Result tool = run(command, source);
  REQUIRE(tool.status == 0);
  INFO(tool.err);
  CHECK(llvm::StringRef(outputOf({"tilescope", "show", "-"}, tool.err)).rtrim().str() ==
        llvm::StringRef(tool.out).rtrim().str());
}
