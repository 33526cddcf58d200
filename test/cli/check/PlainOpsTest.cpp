// Contractions that a step has not lowered mean the same compiled as they do to the reference.
#include "test/cli/check/Checking.h"

using namespace tilescope;
using namespace tilescope::test;

/// `body` makes `%r` of `%a`, `%b` and `%c`, and may change all of them.
static void checkCompiledAgrees(llvm::StringRef result, llvm::StringRef body) {
  std::string text = formatText(R"(
func.func @f(%a: memref<3x9x7xi32>, %b: memref<8x6xi32>, %c: memref<5x6xi32>) -> {0} {{
  %unused = arith.constant 41 : i32
  %pad = arith.constant -3 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  {1}
  return %r : {0}
})",
                                result, body);
  INFO(text);
  Result checked = checkChange(text, "41", "42", {"--backend", "native"});
  CHECK(jsonAt(checked, "reference") == "interpreter");
  CHECK(jsonAt(checked, "steps/1/backend") == "native");
  CHECK(jsonAt(checked, "steps/1/verdict") == "same");
}

static std::string contraction(llvm::StringRef loops, llvm::StringRef lhs, llvm::StringRef rhs,
                               llvm::StringRef sum, llvm::StringRef rest) {
  std::vector<llvm::StringRef> kinds;
  for (llvm::StringRef loop : llvm::split(loops, ','))
    kinds.emplace_back(sum.contains(loop) ? "\"parallel\"" : "\"reduction\"");
  return formatText("vector.contract {{indexing_maps = [affine_map<({0}) -> ({1})>, "
                    "affine_map<({0}) -> ({2})>, affine_map<({0}) -> ({3})>], "
                    "iterator_types = [{4}]} {5}\n",
                    loops, lhs, rhs, sum, llvm::join(kinds, ", "), rest);
}

TEST_CASE("plain lowering: a contraction has what its reads had, whatever is written later") {
  std::string others = R"(
  %y = vector.transfer_read %b[%c2, %c1], %pad {in_bounds = [true, true]} : memref<8x6xi32>, vector<4x5xi32>
  %z = vector.transfer_read %c[%c1, %c0], %pad {in_bounds = [true, true]} : memref<5x6xi32>, vector<3x5xi32>
  memref.store %pad, %b[%c2, %c2] : memref<8x6xi32>
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%sum = %z) -> vector<3x5xi32> {
    memref.store %pad, %a[%c1, %c2, %c2] : memref<3x9x7xi32>
    %p = )";
  others += contraction("m,n,k", "m,k", "k,n", "m,n",
                        "%x, %y, %z : vector<3x4xi32>, vector<4x5xi32> into vector<3x5xi32>") +
            "%q = arith.addi %p, %sum : vector<3x5xi32>\nscf.yield %q : vector<3x5xi32>\n}";
  auto mapped = [](llvm::StringRef results) {
    return formatText("[%c0, %c2, %c1], %pad {{in_bounds = [true, true], permutation_map = "
                      "affine_map<(d0, d1, d2) -> ({0})>}",
                      results);
  };
  std::vector<std::string> reads{"[%c1, %c2, %c1], %pad {in_bounds = [true, true]}",
                                 "[%c1, %c2, %c5], %pad {in_bounds = [true, false]}",
                                 "[%c1, %c2, %c1], %pad, %mask {in_bounds = [true, true]}",
                                 mapped("d2, d1"),
                                 mapped("d0, d2"),
                                 mapped("0, d1")};
  for (const std::string &read : reads)
    checkCompiledAgrees("vector<3x5xi32>", "%mask = vector.constant_mask [2, 3] : vector<3x4xi1>\n"
                                           "%x = vector.transfer_read %a" +
                                               read + " : memref<3x9x7xi32>, vector<3x4xi32>" +
                                               others);
}

TEST_CASE("plain lowering: a contraction into one row, of one term or of several") {
  auto read = [](llvm::StringRef name, llvm::StringRef shape) {
    return formatText("{0} = vector.transfer_read %b[%c{1}, %c1], %pad : memref<8x6xi32>, "
                      "vector<{2}xi32>\n",
                      name, name.back() - 'x', shape);
  };
  // The sizes and the loops of the two inputs.
  using Form = std::array<const char *, 4>;
  for (auto [xShape, xLoops, yShape, yLoops] :
       {Form{"1", "k", "1x5", "k,n"}, Form{"5x1", "n,k", "1", "k"},
        Form{"5x1", "n,k", "1x5", "k,n"}, Form{"5", "k", "5x5", "k,n"},
        Form{"2", "k", "5x2", "n,k"}})
    checkCompiledAgrees(
        "vector<5xi32>",
        read("%x", xShape) + read("%y", yShape) + read("%z", "5") + "%r = " +
            contraction(
                "n,k", xLoops, yLoops, "n",
                formatText("%x, %y, %z : vector<{0}xi32>, vector<{1}xi32> into vector<5xi32>",
                           xShape, yShape)));
  checkCompiledAgrees("vector<5xi32>",
                      read("%x", "1x5") + read("%y", "5") +
                          "%r = vector.multi_reduction <maxsi>, %x, %y [0] : vector<1x5xi32> to "
                          "vector<5xi32>");
}
