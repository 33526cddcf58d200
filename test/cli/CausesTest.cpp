#include "core/base/Error.h"
#include "test/support/Cli.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

std::string caseFile(const std::string &name) {
  return sourcePath("test/cases/inside/" + name + ".mlir");
}

std::string firstLineOf(const Result &result) {
  return llvm::StringRef(result.out).split('\n').first.str();
}

Json causesOf(llvm::StringRef source, const std::string &pipeline, int status = 0,
              const std::string &step = "last") {
  return tilescopeJson({"why", "-", "-p", pipeline, "--step", step}, status, source)["causes"];
}

std::string firstCause(llvm::StringRef source, const std::string &pipeline, int status = 0) {
  return causesOf(source, pipeline, status).at(0)["message"].text();
}

std::string replaced(std::string text, llvm::StringRef from, llvm::StringRef to) {
  size_t at = text.find(from);
  REQUIRE(at != std::string::npos);
  return text.replace(at, from.size(), to);
}

const std::string expThenAbs = R"(!t = tensor<3x7xf32>
func.func @f(%a: !t, %b: !t) -> !t {
  %p = linalg.exp ins(%a : !t) outs(%b : !t) -> !t
  %r = linalg.abs ins(%p : !t) outs(%b : !t) -> !t
  return %r : !t
})";

/// A 10x7 matmul and a ReLU, both cut into tiles of 4 rows, and then `more`.
std::string tiledMatmul(llvm::StringRef more) {
  return formatText(R"(!c = tensor<10x7xf32>
!op = !transform.any_op
func.func @f(%a: tensor<10x5xf32>, %b: tensor<5x7xf32>, %c: !c) -> !c {{
  %e = linalg.abs ins(%c : !c) outs(%c : !c) -> !c
  %r = linalg.matmul ins(%a, %b : tensor<10x5xf32>, tensor<5x7xf32>) outs(%e : !c) -> !c
  return %r : !c
}
module attributes {{transform.with_named_sequence} {{
  transform.named_sequence @__transform_main(%root: !op {{transform.readonly}) {{
    %ops = transform.structured.match interface{{LinalgOp} in %root : (!op) -> !op
    %t, %l = transform.structured.tile_using_for %ops tile_sizes [4] : (!op) -> (!op, !op)
    %f = transform.structured.match ops{{["func.func"]} in %root : (!op) -> !op
    %v = transform.structured.vectorize_children_and_apply_patterns %f : (!op) -> !op
    {0}
    transform.yield
  }
})",
                    more);
}

std::string twoNests(llvm::StringRef bound, llvm::StringRef between, llvm::StringRef index) {
  return formatText(R"(!m = memref<40xf32>

func.func @f(%a: !m, %tmp: !m, %out: !m, %n: index, %v: f32) {{
  affine.for %i = 0 to {0} {{
    %x = affine.load %a[%i] : !m
    affine.store %x, %tmp[%i] : !m
  }
  {1}
  affine.for %i = 0 to {0} {{
    affine.for %j = 0 to 16 {{
      %x = affine.load %tmp[{2}] : !m
      affine.store %x, %out[%i] : !m
    }
  }
  return
})",
                    bound, between, index);
}

} // namespace

TEST_CASE("causes: the cause is the first thing that why says") {
  auto [name, words] = GENERATE(table<std::string, std::string>({
      {"dynamic-vectorize", "dynamic shapes need vector_sizes"},
      {"not-fused-into-reduction", "after fusion no input would give the bound of loop j"},
      {"pool-not-legalized", "func.func(tosa-to-linalg-named) "},
      {"window-not-vectorized", "convolution, with a 2-D window; only 1-D convolutions vectorize"},
      {"yield-not-equivalent", "line 8 writes %top, and line 9 reads the old %top afterwards"},
  }));
  Result why = run({"tilescope", "why", caseFile(name)});
  CHECK_HOLDS(firstLineOf(why), words);
  if (why.status == 1)
    CHECK_HOLDS(run({"tilescope", "steps", caseFile(name)}).out, words);
}

TEST_CASE("causes: the fix that is given works") {
  auto works = [](const std::string &name, llvm::StringRef from, llvm::StringRef to) {
    Scratch scratch;
    std::string file = scratch.write("a.mlir", replaced(readFile(caseFile(name)), from, to));
    CHECK(tilescopeJson({"why", file})["causes"].size() == 0);
  };
  works("dynamic-vectorize", "vectorize %g", "vectorize %g vector_sizes [8]");
  works("yield-not-equivalent", "ins(%top, %new", "ins(%x, %new");
  works(
      "not-fused-into-reduction",
      "-> (i, j)>], iterator_types = [\"parallel\", \"parallel\"]}\n"
      "      ins(%col : tensor<3xf32>) outs(%m : tensor<3x7xf32>) {\n  ^bb0(%x: f32, %o: f32)",
      "-> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = [\"parallel\", \"parallel\"]}\n"
      "ins(%col, %m : tensor<3xf32>, tensor<3x7xf32>) outs(%m : tensor<3x7xf32>) {\n"
      "^bb0(%x: f32, %o: f32, %unused: f32)");
  works("window-not-vectorized", "transform.structured.vectorize %g : !transform.any_op", R"(
    %t, %l:2 = transform.structured.tile_using_for %g tile_sizes [0, 0, 0, 1, 1]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.apply_patterns to %l#0 {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
    } : !transform.any_op
    %h = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %h : !transform.any_op)");
}

TEST_CASE("causes: of the ops with dynamic tiles, the matmul comes first, with its vector sizes") {
  Json causes = causesOf(tiledMatmul(""), "transform-interpreter,cse");
  REQUIRE(causes.size() == 2);
  CHECK(causes.at(0)["op"].text() == "linalg.matmul");
  CHECK(causes.at(0)["step"].number() == 1);
  CHECK_FALSE(causes.at(0)["fatal"].isTrue());
  CHECK_HOLDS(causes.at(0)["reason"].text(), "its tiles are dynamic");
  CHECK_HOLDS(causes.at(0)["fix"].text(), "vector_sizes [4, 7, 5]");
}

TEST_CASE("causes: what a later transform op or step makes good is no longer a cause") {
  Json left = causesOf(
      tiledMatmul("%m = transform.structured.match ops{[\"linalg.matmul\"]} in %v : (!op) -> !op\n"
                  "transform.structured.vectorize %m vector_sizes [4, 7, 5] : !op"),
      "transform-interpreter");
  REQUIRE(left.size() == 1);
  CHECK(left.at(0)["op"].text() == "linalg.abs");

  std::string twice =
      "linalg-fuse-elementwise-ops,linalg-generalize-named-ops,linalg-fuse-elementwise-ops";
  CHECK(causesOf(expThenAbs, twice, 0, "2").at(0)["fix"].text() ==
        "run linalg-generalize-named-ops first");
  CHECK(causesOf(expThenAbs, twice).size() == 0);
}

TEST_CASE("causes: linalg ops that are not fused") {
  std::string fuse = "linalg-generalize-named-ops,linalg-fuse-elementwise-ops";
  CHECK_HOLDS(firstCause(replaced(expThenAbs, "return %r : !t",
                                  "%s = arith.addf %r, %p : !t\nreturn %s : !t"),
                         fuse),
              "arith.addf (line 5) uses the producer too");
  CHECK_HOLDS(firstCause(expThenAbs, "one-shot-bufferize," + fuse), "works on memrefs");
}

TEST_CASE("causes: affine loops that are not fused") {
  std::string fuse = "affine-loop-fusion";
  CHECK(causesOf(twoNests("16", "", "%i"), fuse).size() == 0);
  CHECK_HOLDS(firstCause(twoNests("%n", "", "%i"), fuse),
              "affine.for (line 4) is not fused with affine.for (line 9): affine.for (line 4) has "
              "no constant trip count");
  CHECK_HOLDS(firstCause(twoNests("16", "affine.store %v, %tmp[3] : !m", "%i"), fuse),
              "affine.store (line 8) must come after the first nest");
  CHECK_HOLDS(firstCause(twoNests("16", "", "%j"), fuse), "recomputing would add");
  CHECK(causesOf(twoNests("16", "", "%j"), fuse + "{maximal}").size() == 0);
}

TEST_CASE("causes: copies and errors of bufferization") {
  std::string bufferize = "one-shot-bufferize{bufferize-function-boundaries}";
  std::string update = R"(!t = tensor<5xf32>
func.func @f(%old: !t, %v: f32, %i: index) -> (!t, f32) {
  %new = tensor.insert %v into %old[%i] : !t
  %x = tensor.extract %old[%i] : !t
  return %new, %x : !t, f32
})";
  CHECK(firstCause(update, bufferize) == "tensor.insert (line 3) needs a copy: line 3 writes %old, "
                                         "and line 4 reads the old %old afterwards.");
  std::string inPlace = replaced(update, "extract %old", "extract %new");
  CHECK(causesOf(inPlace, bufferize).size() == 0);
  CHECK_HOLDS(firstCause(inPlace, "one-shot-bufferize"),
              "%old, which is an argument, and so read-only without bufferize-function-boundaries");

  std::string forced =
      replaced(update, "tensor.insert %v into %old[%i] : !t",
               "bufferization.materialize_in_destination %src in %old : (!t, !t) -> !t");
  CHECK_HOLDS(firstCause(replaced(forced, "%v: f32", "%src: !t"), bufferize, 1),
              "as it must be: line 3 writes %old, and line 4 reads the old %old afterwards");

  std::string swapped =
      replaced(readFile(caseFile("yield-not-equivalent")), "ins(%top, %new", "ins(%x, %new");
  CHECK_HOLDS(firstCause(replaced(swapped, "yield %new, %d", "yield %d, %new"), bufferize, 1),
              "does not yield the buffer of %top: it yields %d, which is built on %gap");
}

TEST_CASE("causes: a pass is said to be needed first only where it helps") {
  std::string source = "func.func @f(%a: tensor<4xf32>) -> tensor<4xf32> {\n"
                       "  %r = math.absf %a : tensor<4xf32>\n  return %r : tensor<4xf32>\n}\n";
  Json fault = tilescopeJson({"why", "-", "-p", "convert-math-to-libm"}, 1, source)["fault"];
  CHECK_FALSE(llvm::StringRef(fault["explanation"].text()).contains("convert-math-to-libm) must"));
  CHECK_HOLDS(fault["explanation"].text(), "math.absf (line 2) must be converted");
}

TEST_CASE("causes: constants, yields and index arithmetic stay out of the way") {
  std::string source = R"(func.func @f(%m: memref<?xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %v, %m[%i] : memref<?xf32>
  }
  return
})";
  std::string shown = outputOf({"tilescope", "why", "-", "-p", "canonicalize"}, source);
  CHECK(llvm::StringRef(shown).starts_with("scf.for (line 5)"));
  CHECK_FALSE(llvm::StringRef(shown).contains("memref.dim"));
  CHECK_HOLDS(shown, "left out:");
  CHECK_HOLDS(outputOf({"tilescope", "why", "-", "-p", "canonicalize", "--all"}, source),
              "memref.dim (line 4)");
}

TEST_CASE("causes: a match that never finds an op is named, with what is there") {
  auto scheduled = [](llvm::StringRef body) {
    return formatText(R"({0}
!op = !transform.any_op
module attributes {{transform.with_named_sequence} {{
  transform.named_sequence @__transform_main(%root: !op {{transform.readonly}) {{
    {1}
    transform.yield
  }
})",
                      expThenAbs, body);
  };
  const char *pipeline = "transform-interpreter";
  std::string source = scheduled(R"(
    %found = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    transform.structured.vectorize %found : !op)");
  CHECK_HOLDS(firstCause(source, pipeline),
              "(line 11) finds no op: there is no linalg.generic at that point, only linalg.abs, "
              "linalg.exp");
  CHECK(causesOf(replaced(source, "linalg.generic", "linalg.abs"), pipeline).size() == 0);
  CHECK_HOLDS(firstCause(replaced(source, "generic\"]}", "abs\"]} attributes {mine}"), pipeline),
              "no linalg.abs meets its other conditions");
  // It finds nothing in the first op, and then finds the second.
  CHECK(causesOf(scheduled(R"(
    %all = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    transform.foreach %all : !op {
    ^bb0(%each: !op):
      %found = transform.structured.match ops{["math.absf"]} in %each : (!op) -> !op
      transform.annotate %found "seen" : !op
    })"),
                 pipeline)
            .size() == 0);

  CHECK_HOLDS(firstCause(scheduled(R"(
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %fused = transform.apply_registered_pass "linalg-fuse-elementwise-ops" to %f : (!op) -> !op)"),
                         pipeline),
              "the producer is the named op linalg.exp");
}

TEST_CASE("causes: loops that are no longer affine are said to be out of fusion's sight") {
  const char *source = R"(!m = memref<9xf32>
func.func @f(%a: !m, %b: !m) {
  linalg.exp ins(%a : !m) outs(%b : !m)
  linalg.abs ins(%b : !m) outs(%b : !m)
  return
})";
  CHECK_HOLDS(firstCause(source, "convert-linalg-to-loops,affine-loop-fusion"),
              "scf.for (line 3) is no affine.for");
  CHECK(causesOf(source, "convert-linalg-to-affine-loops,affine-loop-fusion").size() == 0);
}
