#include "core/text/Diff.h"

#include "core/base/Error.h"
#include "core/text/Alignment.h"
#include "core/text/DiffRows.h"
#include "core/text/Lexer.h"
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

namespace tilescope::test {
namespace {

/// The changed lines as `-text` and `+text`, each with its changed tokens in braces.
std::string changes(std::string earlier, std::string later) {
  Snapshot before(std::move(earlier)), after(std::move(later));
  LineDiff diff = diffLines(before, after);
  DiffedTexts texts{before, after, diff};
  std::string result;
  for (const Hunk &hunk : diff.hunks) {
    for (uint32_t line = hunk.beforeStart; line < hunk.beforeEnd(); ++line)
      result += formatText("-{0} [{1}]\n", before.line(line).trim(),
                           llvm::join(texts.changedTokens(DiffSide::Before, line), " "));
    for (uint32_t line = hunk.afterStart; line < hunk.afterEnd(); ++line)
      result += formatText("+{0} [{1}]\n", after.line(line).trim(),
                           llvm::join(texts.changedTokens(DiffSide::After, line), " "));
  }
  return result;
}

size_t longestCommon(llvm::ArrayRef<AlignmentKey> a, llvm::ArrayRef<AlignmentKey> b) {
  std::vector<std::vector<size_t>> best(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i < a.size(); ++i)
    for (size_t j = 0; j < b.size(); ++j)
      best[i + 1][j + 1] =
          a[i].shape == b[j].shape ? best[i][j] + 1 : std::max(best[i][j + 1], best[i + 1][j]);
  return best.back().back();
}

std::vector<AlignmentKey> randomKeys(std::mt19937 &random, size_t most, unsigned kinds) {
  std::vector<AlignmentKey> keys(random() % (most + 1));
  for (AlignmentKey &key : keys)
    key.shape = key.context = (random() % kinds + 1) * 1000;
  return keys;
}

/// The number of pairs, or -1 if they are not equal items in ascending order.
int64_t countPairs(llvm::ArrayRef<AlignmentKey> a, llvm::ArrayRef<AlignmentKey> b) {
  std::vector<uint32_t> partners = align(a, b);
  int64_t count = 0, last = -1;
  for (size_t from = 0; from < a.size(); ++from)
    if (uint32_t to = partners[from]; to != unpaired) {
      if (to <= last || to >= b.size() || a[from].shape != b[to].shape)
        return -1;
      last = to;
      ++count;
    }
  return count;
}

} // namespace

TEST_CASE("diff: renumbered values, blocks and aliases are no change") {
  CHECK(changes(R"(#map = affine_map<(d0) -> (d0)>
%0 = a.one {m = #map}
%cst = a.two %0#1
cf.br ^bb1(%cst)
^bb1(%1: f32):  // pred: ^bb0
a.use %1
)",
                R"(#map = affine_map<(d0) -> (d0 + 1)>
#map1 = affine_map<(d0) -> (d0)>
%0 = a.fresh {m = #map}
  %1 = a.one {m = #map1}
  %cst_3 = a.two %1#1
  cf.br ^bb12(%cst_3)
^bb12(%22: f32):  // 2 preds: ^bb0, ^bb4
a.use %22
)") == "+#map = affine_map<(d0) -> (d0 + 1)> []\n+%0 = a.fresh {m = #map} []\n");
}

TEST_CASE("diff: an operand that now means another value is a change") {
  std::string head = "func.func @f(%arg0: f32, %arg1: f32) {\n";
  CHECK(changes(head + "%0 = a.sub %arg0, %arg1\n", head + "%0 = a.sub %arg0, %arg0\n") ==
        "-%0 = a.sub %arg0, %arg1 [%arg1]\n+%0 = a.sub %arg0, %arg0 [%arg0]\n");
  // The text of the last line is the same.
  CHECK(changes("%0 = a.x\n%1 = a.y\na.use %0\n", "%0 = a.z\n%1 = a.x\n%2 = a.y\na.use %0\n") ==
        "+%0 = a.z []\n-a.use %0 [%0]\n+a.use %0 [%0]\n");
  CHECK_HOLDS(changes("%0 = a.x\na.use %0#0 : f32\n", "%0 = a.x\na.use %0#1 : f32\n"),
              "+a.use %0#1 : f32 [%0#1]");
  CHECK_HOLDS(changes("#map = one\na.use #map\n", "#map = two\na.use #map\n"), "+a.use #map");
  CHECK_HOLDS(changes("cf.cond_br ^bb1, ^bb2\n^bb1:\na.x\n^bb2:\na.y\n",
                      "cf.cond_br ^bb2, ^bb1\n^bb1:\na.x\n^bb2:\na.y\n"),
              "+cf.cond_br ^bb2, ^bb1 [^bb2 ^bb1]");
}

TEST_CASE("diff: one rewrite in a run of like ops is one line") {
  auto chain = [](int length, int rewritten, int inserted) {
    std::string text = "%0 = a.start\n";
    for (int at = 1, name = 1; at <= length; ++at, ++name) {
      if (at == inserted)
        text += formatText("%{0} = a.fresh\n", name++);
      text += formatText("%{0} = {1}.mul %{2}\n", name, at <= rewritten ? "b" : "a",
                         name - 1 - (at == inserted));
    }
    return Snapshot(text + formatText("a.end %{0}\n", length + (inserted > 0)));
  };
  for (int length : {6, 300})
    for (int at = 1; at <= length; at += 1 + at / 5) {
      INFO(at << " of " << length);
      LineDiff diff = diffLines(chain(length, at - 1, 0), chain(length, at, 0));
      CHECK(diff.hunks == std::vector<Hunk>{{uint32_t(at + 1), 1, uint32_t(at + 1), 1}});
      diff = diffLines(chain(length, at - 1, 0), chain(length, at, at));
      CHECK(std::pair(diff.removed, diff.added) == std::pair<uint64_t, uint64_t>(1, 2));
    }
}

TEST_CASE("diff: the changed tokens of a line are marked, and strings are not names") {
  CHECK(changes("%0 = a.cast %x : tensor<4xf32>\n", "%7 = a.cast %x : memref<4xf32>\n") ==
        "-%0 = a.cast %x : tensor<4xf32> [tensor]\n+%7 = a.cast %x : memref<4xf32> [memref]\n");
  CHECK_HOLDS(changes("a.print \"%d\"\n", "a.print \"%s\"\n"), "+a.print \"%s\"");
  CHECK(changes("a.x\r\na.y", "a.x\na.y\n").empty());
  CHECK(changes("", "a.x\n") == "+a.x []\n");
}

TEST_CASE("diff: short sequences get a longest common subsequence, and long ones a valid one") {
  std::mt19937 random(7);
  for (int round = 0; round < 400; ++round) {
    auto a = randomKeys(random, 60, 2 + round % 9), b = randomKeys(random, 60, 2 + round % 9);
    REQUIRE(countPairs(a, b) == int64_t(longestCommon(a, b)));
  }
  for (unsigned kinds : {2, 5, 40, 5000}) {
    auto a = randomKeys(random, 20000, kinds), b = randomKeys(random, 20000, kinds);
    CHECK(countPairs(a, b) > 0);
    b = a;
    for (int edit = 0; edit < 100 && !b.empty(); ++edit)
      b.erase(b.begin() + random() % b.size());
    CHECK(countPairs(a, b) == int64_t(b.size()));
  }
}

TEST_CASE("diff: in every mode the rows hold each line once, in order") {
  std::mt19937 random(11);
  auto text = [&] {
    std::string lines;
    for (unsigned count = random() % 30; count > 0; --count)
      lines += formatText("%{0} = a.op{1} %{2}\n", random() % 8, random() % 4, random() % 8);
    return lines;
  };
  for (int round = 0; round < 200; ++round) {
    Snapshot before(text()), after(text());
    LineDiff diff = diffLines(before, after);
    for (DiffMode mode : {DiffMode::After, DiffMode::Inline, DiffMode::SideBySide}) {
      DiffRows rows(diff, after.lineCount(), mode);
      uint32_t seenBefore = 0, seenAfter = 0;
      bool right = true;
      for (int64_t index = 0; index < rows.size(); ++index) {
        DiffRows::Row row = rows.at(index);
        right &= !row.before || mode == DiffMode::After || row.before == ++seenBefore;
        right &= !row.after || (row.after == ++seenAfter && rows.rowOf(row.after) == index);
        right &=
            row.changed || opNameOn(before.line(row.before)) == opNameOn(after.line(row.after));
        right &= row.changed || DiffedTexts{before, after, diff}.counterpart(
                                    DiffSide::Before, row.before) == row.after;
      }
      REQUIRE(right);
      REQUIRE(seenAfter == after.lineCount());
      REQUIRE((mode == DiffMode::After || seenBefore == before.lineCount()));
    }
  }
}

TEST_CASE("diff: the command shows what a step changed") {
  Scratch scratch;
  std::string file = scratch.write("twice.mlir", R"(func.func @f(%a: f32) -> f32 {
  %x = arith.addf %a, %a : f32
  %y = arith.addf %a, %a : f32
  %n = arith.negf %x : f32
  %z = arith.mulf %n, %y : f32
  return %z : f32
})");
  Result plain = run({"tilescope", "diff", file, "-p", "cse,cse", "--step", "1", "-U", "1"});
  CHECK(plain.status == 0);
  CHECK(plain.out == R"(--- step 0 (input)
+++ step 1 (cse)
@@ -3,5 +3,4 @@
     %0 = arith.addf %arg0, %arg0 : f32
-    %1 = arith.addf %arg0, %arg0 : f32
     %1 = arith.negf %0 : f32
-    %3 = arith.mulf %2, %1 : f32
+    %2 = arith.mulf %1, %0 : f32
     return %2 : f32
)");
  Result same = run({"tilescope", "diff", file, "-p", "cse,cse"});
  CHECK(same.out.empty());
  CHECK_HOLDS(same.err, "step 2 (cse) is the same as step 1 (cse)");
  llvm::json::Value back = run({"tilescope", "diff", file, "-p", "cse,cse", "--step", "0",
                                "--against", "last", "--json"})
                               .json();
  CHECK(back.getAsObject()->getInteger("added") == 2);
  CHECK(back.getAsObject()->getInteger("removed") == 1);
  CHECK(run({"tilescope", "diff", file, "-p", "cse", "--against", "9"}).status == 2);
}

} // namespace tilescope::test
