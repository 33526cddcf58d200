#include "core/text/structure/Following.h"
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

constexpr const char *foreign = R"ir(#map = #my.map<"(a) -> (b)", // not the end >
  3>
my.func @f(%x: !my.ref<4> {my.name = "}"} loc("x"), %n: index) attributes {my.entry} {
  %pair:2 = my.declare %x(%n) {flag} : (!my.ref<4>, index) -> (!my.ref<4>, f32) loc("k.py":3:1)
  %sum = my.loop (%n)[%i] -> (%r) in #map
      iter_args(%acc = %pair#1) -> (f32) {
    %v = my.load<%pair#0 : !my.ref<4>>[%i, %r]
    connect %acc, %v
    my.yield %v : f32
  } loc("k.py":4:1)
  my.split(%sum)
  default { my.yield }
  partition0(%p: f32) { my.use %p }
  my.br ^later
^early:
  return %late
^later:
  %late = my.make {%n}
  my.br ^early
}
)ir";

/// `name(operands)`, with a dot for each op around it.
std::string outlineOf(const Structure &ir) {
  std::string text;
  for (const Structure::Op &op : llvm::drop_begin(ir.ops)) {
    for (Structure::Id around = op.parent; around != 0; around = ir.ops[around].parent)
      text += ".";
    std::vector<llvm::StringRef> operands;
    for (Structure::Id operand : op.operands)
      operands.push_back(ir.values[operand].name);
    text += op.name.str() + "(" + llvm::join(operands, " ") + ") ";
  }
  return text;
}

/// What the op on `line` of `before` leads to: `name@line`, with `?` for a guess.
std::string follow(llvm::StringRef before, llvm::StringRef after, uint32_t line) {
  Structure first = readStructure(before), second = readStructure(after);
  KeyedOps from(first), to(second);
  Trail trail(from, first.opAt(line), first.opAt(line) + 1);
  trail.advance(from, to);
  if (trail.kin.empty())
    return "gone";
  const Structure::Op &lead = second.ops[trail.lead];
  return lead.name.str() + "@" + std::to_string(lead.line) + (trail.kin[trail.lead] ? "?" : "");
}

} // namespace

TEST_CASE("structure: an unknown dialect's own syntax gives ops, regions and values") {
  std::string text = foreign;
  if (GENERATE(false, true))
    text = llvm::join(llvm::split(text, '\n'), "\r\n");
  Structure ir = readStructure(text);
  INFO(ir.flaw);
  CHECK(ir.flaw.empty());
  CHECK(outlineOf(ir) ==
        "my.func() .my.declare(%x %n) .my.loop(%n %pair#1) ..my.load(%pair#0 %i %r) "
        "..my.connect(%acc %v) ..my.yield(%v) .my.split(%sum) ..my.yield() "
        "..my.use(%p) .my.br() .my.return(%late) .my.make(%n) .my.br() ");
  const Structure::Op &declare = ir.ops[ir.opAt(4)], &loop = ir.ops[ir.opAt(6)];
  CHECK(ir.ops[1].role == Structure::Role::Function);
  CHECK(ir.values[declare.operands[0]].type == "!my.ref<4>");
  CHECK(ir.values[declare.results[1]].type == "f32");
  CHECK(declare.hasAttribute("flag"));
  CHECK(loop.location == "\"k.py\":4:1");
  CHECK(ir.values[ir.blocks[loop.blocks[0]].arguments.back()].carried);
  CHECK(ir.aliases["#map"].ends_with("3>"));
}

TEST_CASE("structure: text that no dialect could make valid has a flaw") {
  CHECK_HOLDS(readStructure("a.b {\n %0 = a.c %1\n}").flaw, "line 2 uses %1");
  CHECK_HOLDS(readStructure("%0:2 = a.b\na.c %0#2").flaw, "line 2 uses %0");
  CHECK_HOLDS(readStructure("a.b {\n %0 = a.c\n}\na.d %0").flaw, "line 4 uses %0");
  CHECK_HOLDS(readStructure("a.b {\n a.c\n").flaw, "never closed");
  CHECK_HOLDS(readStructure("a.b (]").flaw, "not open");
  CHECK_HOLDS(readStructure("this is no IR").flaw, "starts no op");
  CHECK_HOLDS(readStructure("%0:4000000000 = a.b").flaw, "more results");
  std::string deep;
  for (int level = 0; level < 100'000; ++level)
    deep += "a.b {\n";
  CHECK_HOLDS(readStructure(deep).flaw, "deeper than the limit");
}

TEST_CASE("structure: damaged text is read, and followed, without a fault") {
  std::mt19937 random(22);
  for (int round = 0; round < 3000; ++round) {
    std::string text = foreign;
    for (int edit = 0; edit < 4; ++edit)
      text[random() % text.size()] = "{}()<>[]%^#!\"=:,\n/ 1"[random() % 20];
    text.resize(round % 5 ? text.size() : random() % text.size());
    Structure ir = readStructure(text);
    REQUIRE(llvm::all_of(ir.ops, [&](const Structure::Op &op) {
      return op.end <= ir.ops.size() && llvm::all_of(op.operands, [&](Structure::Id value) {
               return value < ir.values.size();
             });
    }));
    follow(foreign, text, 7);
  }
}

TEST_CASE("following in text: locations lead, and anything less is a guess") {
  const char *before = R"(#a = loc("k.py":1:1)
%0 = a.load : i32 loc(#a)
%1 = tt.dot %0 : i32 loc("k.py":2:1)
%2 = a.load : i32 loc("k.py":3:1)
%3 = a.idle %2 : i32 loc("k.py":4:1)
a.store %1, %3 loc("k.py":5:1)
a.dead loc("k.py":6:1))";
  const char *after = R"(%7 = a.load : i64 loc("k.py":3:1)
%8 = a.load : i64 loc(callsite(#z at "k.py":9:1))
%9 = b.cast %8 loc("k.py":2:1)
%10 = b.asm "mma.sync" %9 loc("k.py":2:1)
%11 = b.extractvalue %10 loc("k.py":2:1)
a.store %11, %7 loc("k.py":5:1)
#z = loc("k.py":1:1))";
  CHECK(follow(before, after, 2) == "a.load@2");
  CHECK(follow(before, after, 3) == "b.asm@4");
  CHECK(follow(before, after, 4) == "a.load@1");
  CHECK(follow(before, after, 5) == "a.load@1?");
  CHECK(follow(before, after, 7) == "gone");
  CHECK(follow(after, before, 5) == "tt.dot@3");

  const char *plain =
      "%0 = a.in {n = 1}\n%1 = a.in {n = 2}\n%2 = a.neg %0\n%3 = a.neg %1\na.out %2, %3";
  const char *moved =
      "%5 = a.in {n = 2}\n%6 = a.neg %5\n%7 = a.in {n = 1}\n%8 = b.minus %7\na.out %8, %6";
  CHECK(follow(plain, moved, 4) == "a.neg@2");
  CHECK(follow(plain, moved, 3) == "b.minus@4?");
}
