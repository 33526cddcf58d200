// An argument gets the values that its file or constant holds, or the run is refused.
#include "test/cli/Running.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// A file of two elements, with the header that NumPy writes.
std::string npyPair(llvm::StringRef code, const std::string &data) {
  std::string header =
      formatText("{{'descr': '{0}', 'fortran_order': False, 'shape': (2,), }", code);
  header.resize(117, ' ');
  return "\x93NUMPY" + std::string{1, 0, 118, 0} + header + "\n" + data;
}

/// What a function that returns its argument prints for `input`, or else the error.
std::string passThrough(llvm::StringRef type, const std::string &input,
                        std::vector<std::string> flags = {}) {
  flags.insert(flags.end(), {"-p", "none", "--input", input});
  Result result = onSource(
      "run", formatText("!t = tensor<2x{0}>\nfunc.func @f(%x: !t) -> !t {{ return %x : !t }", type),
      flags);
  return result.status == 2 ? result.err : result.out;
}

} // namespace

TEST_CASE("npy input: an integer changes its sign only for a signless type") {
  Scratch scratch;
  std::string negative = scratch.write("i.npy", npyPair("|i1", "\x07\xFB")),
              large = scratch.write("u.npy", npyPair("|u1", "\x07\xFB"));
  CHECK_HOLDS(passThrough("ui8", negative), "-5 does not fit in ui8");
  CHECK_HOLDS(passThrough("si8", large), "251 does not fit");
  CHECK_HOLDS(passThrough("ui64", "-5"), "-5 does not fit in ui64");
  CHECK_HOLDS(passThrough("i8", large), "[7, -5]");
  CHECK_HOLDS(passThrough("ui8", scratch.write("p.npy", npyPair("|i1", "\x07\x05"))), "[7, 5]");
  CHECK_HOLDS(passThrough("ui64", "18446744073709551613"), "[18446744073709551613,");
}

TEST_CASE("npy input: a raw byte is never guessed to be an f8 type") {
  Scratch scratch;
  // 1 and 2 as ml_dtypes saves them in float8_e4m3fn and in float8_e5m2.
  std::string e4m3 = scratch.write("a.npy", npyPair("<V1", {0x38, 0x40})),
              e5m2 = scratch.write("b.npy", npyPair("<f1", {0x3C, 0x40}));
  CHECK_HOLDS(passThrough("f8E4M3FN", e4m3), "[1, 2]");
  CHECK_HOLDS(passThrough("f32", e4m3), "does not say which f8 type");
  CHECK_HOLDS(passThrough("i8", e4m3), "does not say which f8 type");
  CHECK_HOLDS(passThrough("f8E5M2", e4m3), "other than f8E5M2");
  for (const char *type : {"f8E5M2", "f8E4M3FN", "f32"})
    CHECK_HOLDS(passThrough(type, e5m2), "[1, 2]");
  CHECK_HOLDS(passThrough("f8E5M2", scratch.write("c.npy", npyPair("|V1", {0x3C, 0x40}))),
              "[1, 2]");
  CHECK_HOLDS(passThrough("f8E4M3FN", "1000"), "1000 does not fit in f8E4M3FN");
}

TEST_CASE("npy input: our own f8 output keeps its values in any type") {
  Scratch scratch;
  for (const char *saved : {"f8E5M2", "f8E4M3FN"}) {
    CHECK_HOLDS(passThrough(saved, "-0.75", {"--output", scratch.path()}), "[-0.75, -0.75]");
    for (const char *type : {"f8E5M2", "f8E4M3FN", "f32"})
      CHECK_HOLDS(passThrough(type, scratch.path("result0.npy")), "[-0.75, -0.75]");
  }
}
