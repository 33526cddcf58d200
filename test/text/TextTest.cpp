#include "core/text/Glossary.h"
#include "core/text/LineLayout.h"
#include "core/text/TextStructure.h"
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

namespace tilescope::test {
namespace {

std::string tokensOf(llvm::StringRef line, TokenKind kind, Language language = Language::Mlir) {
  std::vector<llvm::StringRef> texts;
  for (const Token &token : lexLine(line, language))
    if (token.kind == kind)
      texts.push_back(token.text);
  return llvm::join(texts, " ");
}

std::string meaningOf(llvm::StringRef line, llvm::StringRef word) {
  for (const Token &token : lexLine(line))
    if (token.text == word)
      return explainToken(line, token);
  return "no such token";
}

const Snapshot twoLoops(std::string(R"(#map = affine_map<(d0) -> (d0)>
module {
  func.func @f(%arg0: index, %arg1: f32) {
    %0:2 = scf.for %arg2 = %arg0 to %arg0 step %arg0 iter_args(%a = %arg1, %b = %arg1) {
      %1 = other.op %arg2, %a {map = #map}
      scf.yield %1, %b
    }
    scf.forall (%arg2, %arg3) in (4, 4) {
      %1 = other.op %arg2, %0#1
      call @g(%1)
    }
  }
  func.func @g(%arg0: f32) {
    cf.br ^bb1
  ^bb1:  // pred: ^bb0
    other.use %arg0 : f32
  }
})"));

using Lines = std::vector<uint32_t>;

} // namespace

TEST_CASE("text: tokens of any dialect") {
  llvm::StringRef line =
      R"(%a, %b:2 = "my.op"(%c#1, %-x) {s = "a \" %q", n = 1.0e-05} : (tensor<4x?xbf16>) -> !my.t // %z)";
  CHECK(opNameOn(line) == "my.op");
  CHECK(tokensOf(line, TokenKind::Value) == "%a %b %c#1 %-x");
  CHECK(tokensOf(line, TokenKind::String) == R"("a \" %q")");
  CHECK(tokensOf(line, TokenKind::Number) == "2 1.0e-05");
  CHECK(tokensOf(line, TokenKind::Type) == "tensor 4x xbf16 !my.t");
  CHECK(opNameOn("   outs(%c : f32)").empty());
  CHECK(opNameOn("#map = affine_map<() -> ()>").empty());
  CHECK(tokensOf("\tvdpbf16ps\t%zmm1, %zmm2 # note", TokenKind::Op, Language::Assembly) ==
        "vdpbf16ps");
  CHECK(tokensOf("  %3 = fadd float %1, %2 ; x", TokenKind::Op, Language::LlvmIr) == "fadd");
}

TEST_CASE("text: wrapping any bytes loses none and passes no edge") {
  std::mt19937 random(3);
  const char *parts[] = {" ",  "\"", "\\", "%", "#",  "é", "\xFF",
                         "//", "ab", "1e", "-", "\t", "@", "("};
  for (int round = 0; round < 2000; ++round) {
    std::string line, joined;
    for (unsigned count = random() % 60; count > 0; --count)
      line += parts[random() % std::size(parts)];
    int columns = 8 + random() % 30;
    LineLayout layout = layOutLine(line, static_cast<Language>(round % 4), columns, 1000);
    bool inside = true;
    for (const LineLayout::Piece &piece : layout.pieces) {
      joined += piece.text;
      inside &= piece.column + piece.width <= columns && piece.row < layout.rows;
    }
    std::erase_if(line, llvm::isSpace);
    std::erase_if(joined, llvm::isSpace);
    REQUIRE((inside && !layout.cut && joined == line));
  }
  std::string huge(1 << 20, 'x');
  LineLayout cut = layOutLine(huge, Language::Mlir, 80, 3);
  CHECK((cut.cut && cut.rows == 3));
}

TEST_CASE("text: definitions and uses keep sibling regions and functions apart") {
  auto check = [](uint32_t line, const char *name, uint32_t definition, const Lines &uses) {
    INFO(name << " on line " << line);
    Mentions mentions = mentionsOf(twoLoops, line, name);
    CHECK(mentions.definition == definition);
    CHECK(mentions.uses == uses);
  };
  check(6, "%1", 5, {6});
  check(10, "%1", 9, {10});
  check(5, "%arg2", 4, {5});
  check(9, "%arg2", 8, {9});
  check(9, "%0#1", 4, {9});
  check(4, "%arg1", 3, {4});
  check(6, "%b", 4, {6});
  check(16, "%arg0", 13, {16});
  check(14, "^bb1", 15, {14});
  check(10, "@g", 13, {10});
  check(5, "#map", 1, {5});
  check(5, "%missing", 0, {});
}

TEST_CASE("text: regions and functions") {
  CHECK(functionLines(twoLoops) == Lines{3, 13});
  CHECK(functionNameOn(R"("func.func"() <{function_type = () -> (), sym_name = "k"}> ({)") == "k");
  CHECK(functionNameOn("gpu.launch_func @kernels::@k").empty());
  CHECK(regionEnd(twoLoops, 4) == 7);
  CHECK(regionEnd(twoLoops, 13) == 17);
  CHECK(regionEnd(twoLoops, 5) == 0);
  CHECK(regionStart(twoLoops, 8) == 3);
  CHECK(regionStart(twoLoops, 15) == 13);
  Snapshot written(std::string("// note\n%x = other.op\n\n%y = other.op\n"));
  CHECK(printedLineOf(written, 4, twoLoops) == 9);
}

TEST_CASE("text: ops, attributes and layout fields are explained") {
  llvm::StringRef line =
      "%0 = xegpu.load_nd %t <{packed}> : #xegpu.layout<sg_data = [8]> -> vector<8xbf16>";
  CHECK_HOLDS(meaningOf(line, "xegpu.load_nd"), "Loads a block");
  CHECK_HOLDS(meaningOf(line, "packed"), "VNNI");
  CHECK_HOLDS(meaningOf(line, "sg_data"), "round-robin, and if");
  CHECK_HOLDS(meaningOf(line, "8xbf16"), "range of f32");
  CHECK_HOLDS(meaningOf("llvm.intr.smax(%a)", "llvm.intr.smax"), "intrinsic");
  CHECK(meaningOf("my.op {packed}", "packed").empty());
}

TEST_CASE("text: each stock pass of each preset has two plain sentences") {
  for (const char *preset : {"host", "host{threads=2}", "pack", "vnni", "amx", "sme", "xegpu"}) {
    llvm::json::Value steps =
        run({"tilescope", "steps", "-", "-p", preset, "--json"}, "module {}").json();
    REQUIRE(steps.getAsObject());
    for (const llvm::json::Value &step :
         llvm::drop_begin(*steps.getAsObject()->getArray("steps"))) {
      llvm::StringRef name = *step.getAsObject()->getString("name");
      INFO(name.str());
      CHECK((name.starts_with("tile-") || explainPass(name).count(". ") == 1));
    }
  }
}

} // namespace tilescope::test
