// Inputs that could pass for free of bank conflicts, and what is said of them.
#include "core/model/figures/Banks.h"
#include "test/support/Cli.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// `ops` begin on line 7, after `%m`, a plain tile of 32x64.
std::string kernel(const std::string &ops) {
  return R"(#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [1, 1], order = [1, 0]}>
#down = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [16, 2], warpsPerCTA = [1, 1], order = [0, 1]}>
#s = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#t = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>
tt.func @k(%p: tensor<32x64x!tt.ptr<f16>, #rows>, %given: !ttg.memdesc<16x16xf16, #s, #m, mutable, 32x64>) {
  %m = ttg.local_alloc : () -> !ttg.memdesc<32x64xf16, #s, #m, mutable>
)" + ops +
         "\n}\n";
}

std::string copy(const std::string &attributes) {
  return kernel("%t = ttg.async_copy_global_to_local %p, %m " + attributes +
                " : tensor<32x64x!tt.ptr<f16>, #rows> -> <32x64xf16, #s, #m, mutable>");
}

std::string view(const std::string &op, const std::string &shape,
                 const std::string &whole = "32x64", const std::string &layout = "#s") {
  return op + " : !any -> !ttg.memdesc<" + shape + "xf16, " + layout + ", #m, mutable, " + whole +
         ">\n";
}

std::string loadOf(const std::string &value) {
  return "%x = ttg.local_load " + value +
         " : !ttg.memdesc<16x16xf16, #s, #m, mutable, 32x64> -> tensor<16x16xf16, #down>";
}

std::string drawn(const std::string &text, const char *line) {
  return run({"tilescope", "layout", "-", "--line", line}, text).out;
}

std::string conflicts(const std::string &text, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"tilescope", "conflicts", "-"});
  return run(flags, text).out;
}

std::string logOf(const std::vector<std::string> &steps) {
  std::string log;
  for (const std::string &text : steps)
    log += "// -----// IR Dump After P (pass) //----- //\n" + text + "\n";
  return log;
}

const std::string withoutLayouts = "module {\n  tt.func @k() {\n    tt.return\n  }\n}\n";
/// A layout may be left over in it.
const std::string lowered = R"(module {
  llvm.func @k(%a: i32) {
    %0 = llvm.freeze %a : tensor<32xf16, #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>>
    llvm.return
  }
}
)";

} // namespace

// Lanes are 16 bytes apart, so 32 of them meet in 8 banks, 16 in 8 pairs, and 8 in none.
TEST_CASE("banks: a copy from global memory is as wide as it says, or else of every width") {
  CHECK_HOLDS(drawn(copy("{contiguity = 2 : i32}"), "7"), "\n3 bank conflicts");
  CHECK_HOLDS(drawn(copy("{contiguity = 4 : i32}"), "7"), "\n1 bank conflict");
  CHECK_HOLDS(drawn(copy("{contiguity = 8 : i32}"), "7"), "\nNo bank conflicts");
  for (const char *open : {"", "{contiguity = 1 : i32}", "{contiguity = -3}"}) {
    CHECK_HOLDS(drawn(copy(open), "7"), "\nUp to 3 bank conflicts");
    CHECK_HOLDS(conflicts(copy(open)), "0 at 16 bytes, 1 at 8 bytes, 3 at 4 bytes");
  }
}

TEST_CASE("banks: a slice is drawn where it lies") {
  Layout registers =
      unwrap(Layout::linear({2, 2}, {{"warp", {}}, {"lane", {{1, 0}}}, {"register", {{0, 1}}}}));
  Layout stored = unwrap(Layout::linear({4, 4}, {{"offset", {{0, 1}, {0, 2}, {1, 0}, {2, 0}}}}));
  BankUse use(registers, stored, 32, 16, {2, 2});
  CHECK(use.touchesOf(0).at(1).element == Indices{3, 2});
  CHECK(use.wordsOf(0) ==
        std::array<int64_t, bankCount>{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 1});

  std::string nested =
      view("%a = ttg.memdesc_subslice %m[0, 32]", "32x32") +
      view("%b = \"ttg.memdesc_subslice\"(%a) <{offsets = array<i32: 16, 16>}>", "16x16");
  CHECK_HOLDS(drawn(kernel(nested + loadOf("%b")), "9"), "[16, 48]");
  std::string turned = "%n = ttg.local_alloc : () -> !ttg.memdesc<64x32xf16, #t, #m, mutable>\n" +
                       view("%a = ttg.memdesc_subslice %n[48, 0]", "16x16", "64x32", "#t") +
                       view("%b = ttg.memdesc_trans %a {order = array<i32: 1, 0>}", "16x16");
  CHECK_HOLDS(drawn(kernel(turned + loadOf("%b")), "10"), "[0, 48]");
  CHECK_HOLDS(drawn(kernel(loadOf("%given")), "7"), "does not say");
  CHECK_HOLDS(
      conflicts(kernel(view("%b = ttg.memdesc_subslice %m[0, 64]", "16x16") + loadOf("%b"))),
      "cannot begin at [0, 64]");
}

TEST_CASE(
    "banks: the last line of `conflicts` is no all-clear where something is slow or unknown") {
  CHECK(conflicts(copy("{contiguity = 8}")) == "no layout conflicts at step 0\n");
  CHECK(conflicts(copy("")).ends_with("\nstep 0 has 1 access with bank conflicts\n"));
  CHECK(conflicts(kernel("amdg.buffer_load_to_local %p into %m"))
            .ends_with("\nstep 0 has 1 op of unknown cost\n"));
  CHECK(conflicts(withoutLayouts) == "step 0 has no layouts to examine\n");
}

TEST_CASE("banks: a log is judged, and its report opens, at the last step with layouts") {
  std::string log = logOf({withoutLayouts, copy("{contiguity = 8}"), copy(""), lowered});
  CHECK(conflicts(log).ends_with("\nstep 3 has 1 access with bank conflicts\n"));
  CHECK_HOLDS(conflicts(log, {"--step", "1"}), "step 1 has no layouts to examine");
  Result report = run({"tilescope", "report", "-", "-o", "-"}, log);
  CHECK_HOLDS(report.out, "<main data-start=3>");
  CHECK_HOLDS(report.out, "<h3>Bank conflicts</h3>");
  CHECK_HOLDS(report.out, "<details open><summary>Banks of async_copy");
  CHECK_HOLDS(report.err, "does not run Triton's kernels");

  std::string mended = logOf({withoutLayouts, copy(""), copy("{contiguity = 8}"), lowered});
  CHECK(conflicts(mended) == "no layout conflicts at step 3\n");
  CHECK_HOLDS(run({"tilescope", "report", "-", "-o", "-"}, mended).out, "<main data-start=3>");
}

TEST_CASE("conflicts: a later step of a live run can be clean, or have no layouts") {
  Result clean = run({"tilescope", "conflicts", sourcePath("samples/xegpu_gemm.mlir"), "-p",
                      "xegpu{until=xevm}", "--step", "xegpu-wg-to-sg-distribute"});
  CHECK(clean.status == 0);
  CHECK_HOLDS(clean.out, "no layout conflicts at step");
  Result none =
      run({"tilescope", "conflicts", sourcePath("samples/amx_bf16.mlir"), "--step", "last"});
  CHECK(none.status == 0);
  CHECK_HOLDS(none.out, "has no layouts to examine");
}
