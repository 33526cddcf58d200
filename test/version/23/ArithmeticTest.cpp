// What MLIR 23 adds to arith. Its own folder gives the right values.
#include "test/cli/Running.h"
#include "test/support/Cli.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

std::string function(llvm::StringRef arguments, llvm::StringRef body, llvm::StringRef type) {
  return formatText("func.func @f({0}) -> {2} {{\n{1}\nreturn %r : {2}\n}\n", arguments, body,
                    type);
}

int statusAgainst(const std::string &changed, const std::string &original) {
  Scratch scratch;
  return onSource("check", changed, {"-p", "cse", "--against", scratch.write("a.mlir", original)})
      .status;
}

} // namespace

TEST_CASE("MLIR 23's arithmetic: the reference agrees with the folder") {
  std::mt19937 random(23);
  auto constant = [&](const char *name, const char *type, uint32_t bits) {
    return formatText("%{0} = arith.constant {1:x} : {2}\n", name, bits, type);
  };
  auto ordinary = [&] { return (random() & 0x81FFFFFF) | 0x3E000000; };
  std::string source;
  int count = 0;
  auto add = [&](const std::string &body, const char *type) {
    source +=
        formatText("func.func @f{0}() -> {2} {{\n{1}\nreturn %r : {2}\n}\n", count++, body, type);
  };
  for (const char *op : {"addf", "subf", "mulf", "divf"})
    for (const char *mode : {"downward", "upward", "toward_zero"})
      add(constant("a", "f32", ordinary()) + constant("b", "f32", ordinary()) +
              formatText("%r = arith.{0} %a, %b {1} : f32", op, mode),
          "f32");
  for (uint32_t bits : {0x80000001U, 0x007FFFFFU, 0x00800000U})
    add(constant("a", "f32", bits) + "%r = arith.flush_denormals %a : f32", "f32");
  add(constant("a", "bf16", 0x3FC0) + "%r = arith.convertf %a : bf16 to f16", "f16");
  for (uint32_t first : {3, 200})
    add(constant("a", "i8", first) + constant("b", "i8", 100) +
            "%d, %r = arith.subui_extended %a, %b : i8, i1",
        "i1");

  CHECK(!llvm::StringRef(outputOf({"mlir-opt", "--canonicalize"}, source)).contains("%cst_0"));
  for (int entry = 0; entry < count; ++entry) {
    Result checked =
        onSource("check", source, {"-p", "canonicalize", "--entry", formatText("f{0}", entry)});
    INFO(checked.out << checked.err);
    CHECK(checked.status == 0);
  }
}

TEST_CASE("MLIR 23's arithmetic: another way to round, or a false nneg, is a wrong result") {
  auto quotient = [](const char *mode) {
    return function("%a: f32, %b: f32", formatText("%r = arith.divf %a, %b {0} : f32", mode),
                    "f32");
  };
  CHECK(statusAgainst(quotient("upward"), quotient("upward")) == 0);
  CHECK(statusAgainst(quotient("downward"), quotient("upward")) == 1);
  CHECK(statusAgainst(quotient(""), quotient("upward")) == 1);

  auto widened = [](const char *flag) {
    return function("%a: i8", formatText("%r = arith.extui %a {0} : i8 to i32", flag), "i32");
  };
  CHECK(statusAgainst(widened(""), widened("nneg")) == 0);
  CHECK(statusAgainst(widened("nneg"), widened("")) == 1);
}
