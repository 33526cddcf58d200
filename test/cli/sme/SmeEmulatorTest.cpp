// The emulator against plain loops, and against QEMU wherever that passes its known-answer test.
#include "test/cli/sme/Sme.h"

#include "llvm/Support/FileSystem.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

constexpr int64_t vectorBytes = 32;

struct Form {
  std::string op;
  ElementType source, sum;

  int64_t ways() const { return byteSize(sum) / byteSize(source); }
  int64_t size() const { return vectorBytes / byteSize(sum); }
  bool subtracts() const {
    return llvm::StringRef(op).contains("mops") || llvm::StringRef(op).contains("sub");
  }
  llvm::StringRef signs() const { return llvm::StringRef(op).split("mop").first; }
};

/// Forms of the same types. They need the same features, so one program tries them all.
using Family = std::vector<Form>;

std::vector<Family> allFamilies() {
  using enum ElementType;
  std::vector<Family> families;
  auto add = [&](ElementType source, ElementType sum, const char *ways,
                 const std::vector<std::string> &allSigns) {
    Family &family = families.emplace_back();
    for (const std::string &signs : allSigns)
      for (const char *way : {"mopa_", "mops_"})
        family.push_back({signs + way + ways, source, sum});
  };
  for (ElementType type : {F16, BF16, F32, F64})
    families.push_back({{"outerproduct add", type, type}, {"outerproduct sub", type, type}});
  add(F16, F32, "2way", {"f"});
  add(BF16, F32, "2way", {"f"});
  add(I16, I32, "2way", {"s", "u"});
  add(I8, I32, "4way", {"s", "u", "su", "us"});
  add(I16, I64, "4way", {"s", "u", "su", "us"});
  return families;
}

/// Each form updates a tile of its own in %c, one below the other.
std::string sourceOf(const Family &family) {
  std::string products;
  for (auto [index, form] : llvm::enumerate(family)) {
    auto [name, kind] = llvm::StringRef(form.op).split(' ');
    products += formatText(R"(
  %row{0} = arith.constant {1} : index
  %t{0} = arm_sme.tile_load %c[%row{0}, %0] : !sums, !tile
  %r{0} = arm_sme.{2} %x, %y {3} acc(%t{0}) masks(%pm, %qm) : !v, !v {4}
  arm_sme.tile_store %r{0}, %c[%row{0}, %0] : !sums, !tile)",
                           index, index * form.size(), name,
                           kind.empty() ? "" : formatText("kind<{0}>", kind),
                           kind.empty() ? "into !tile" : "");
  }
  const Form &form = family.front();
  return formatText(R"(!v = vector<[{0}]x{1}>
!bytes = vector<[{0}]xi8>
!tile = vector<[{2}]x[{2}]x{3}>
!sums = memref<?x?x{3}>
func.func @f(%a: memref<?x{1}>, %b: memref<?x{1}>, %p: memref<?xi8>, %q: memref<?xi8>, %c: !sums) {{
  %0 = arith.constant 0 : index
  %none = arith.constant dense<0> : !bytes
  %x = vector.load %a[%0] : memref<?x{1}>, !v
  %y = vector.load %b[%0] : memref<?x{1}>, !v
  %pb = vector.load %p[%0] : memref<?xi8>, !bytes
  %qb = vector.load %q[%0] : memref<?xi8>, !bytes
  %pm = arith.cmpi ne, %pb, %none : !bytes
  %qm = arith.cmpi ne, %qb, %none : !bytes{4}
  return
})",
                    16 / byteSize(form.source), typeName(form.source), 16 / byteSize(form.sum),
                    typeName(form.sum), products);
}

/// Sources, predicates and the tiles. Floats are small whole numbers unless `anyBits`.
std::vector<Tensor> inputsOf(const Family &family, bool anyBits, std::mt19937 &random) {
  const Form &form = family.front();
  int64_t lanes = form.ways() * form.size();
  std::vector<Tensor> inputs{
      Tensor::zeros(form.source, {lanes}), Tensor::zeros(form.source, {lanes}),
      Tensor::zeros(ElementType::I8, {lanes}), Tensor::zeros(ElementType::I8, {lanes}),
      Tensor::zeros(form.sum, {std::ssize(family) * form.size(), form.size()})};
  for (auto [index, tensor] : llvm::enumerate(inputs)) {
    std::ranges::generate(tensor.bytes, std::ref(random));
    for (int64_t at = 0; at < tensor.size(); ++at) {
      if (index == 2 || index == 3)
        tensor.set(at, random() % 4);
      else if (isFloat(tensor.type) && !anyBits)
        tensor.set(at, int(random() % 15) - 7);
      else if (isFloat(tensor.type) && random() % 4)
        tensor.set(at, std::normal_distribution<double>()(random));
    }
  }
  return inputs;
}

Tensor plainProducts(const Family &family, const std::vector<Tensor> &in) {
  Tensor tile = in[4];
  for (int64_t at = 0, size = family.front().size(); at < tile.size(); ++at) {
    const Form &form = family[at / size / size];
    auto lane = [&](int side, int64_t index) {
      bool isUnsigned = side == 0 ? form.signs().starts_with("u") : form.signs().ends_with("u");
      return in[2 + side].at(index) == 0 ? 0
             : isUnsigned ? int64_t(in[side].bitsAt(index) & ((1 << 8 * byteSize(form.source)) - 1))
                          : int64_t(in[side].at(index));
    };
    int64_t sum = 0;
    for (int64_t k = 0; k < form.ways(); ++k)
      sum += lane(0, at / size % size * form.ways() + k) * lane(1, at % size * form.ways() + k);
    sum = form.subtracts() ? -sum : sum;
    uint64_t wrapped = tile.bitsAt(at) + sum;
    if (isFloat(form.sum))
      tile.set(at, tile.at(at) + sum);
    else
      std::memcpy(&tile.bytes[at * byteSize(form.sum)], &wrapped, byteSize(form.sum));
  }
  return tile;
}

/// The tile after a run, or nothing where QEMU declines.
std::optional<Tensor> tileAfter(const std::string &source, const std::vector<Tensor> &inputs,
                                const char *pipeline, const char *backend) {
  Scratch scratch;
  std::vector<std::string> flags{"-p",        pipeline,
                                 "--backend", backend,
                                 "--svl",     std::to_string(8 * vectorBytes),
                                 "--output",  scratch.path("out")};
  for (auto [index, input] : llvm::enumerate(inputs))
    flags.insert(flags.end(),
                 {"--input", scratch.write(formatText("{0}.npy", index), npyBytes(input))});
  Result result = onSource("run", source, flags);
  if (qemuDeclined(result))
    return std::nullopt;
  INFO(result.err);
  REQUIRE(result.status == 0);
  return loadNpy(scratch.path("out/arg4.npy"));
}

/// The stock conversion has no plain product that subtracts, so that is made from one that adds.
std::string intrinsicsOf(Family family) {
  bool plainSubtract = family.back().op == "outerproduct sub";
  if (plainSubtract)
    family.back().op = "outerproduct add";
  std::string text =
      run({"mlir-opt", "--pass-pipeline=builtin.module(convert-arm-sme-to-scf,convert-scf-to-cf,"
                       "func.func(convert-arm-sme-to-llvm))"},
          sourceOf(family))
          .out;
  return plainSubtract ? text.replace(text.rfind("intr.mopa"), 9, "intr.mops") : text;
}

/// What `source` prints, which must be the same in the emulator and, if it will, under QEMU.
std::string printedByBoth(const std::string &source, const char *bits) {
  Result emulated = onSource("run", source, {"-p", "none", "--backend", "emulated", "--svl", bits});
  INFO(emulated.err);
  REQUIRE(emulated.status == 0);
  CHECK(onSource("run", source, {"-p", "sme", "--backend", "emulated", "--svl", bits}).out ==
        emulated.out);
  Result qemu = onSource("run", source, {"-p", "sme", "--backend", "qemu", "--svl", bits});
  INFO(qemu.err);
  if (!qemuDeclined(qemu)) {
    CHECK(qemu.status == 0);
    CHECK(qemu.out == emulated.out);
  }
  return emulated.out;
}

} // namespace

TEST_CASE("sme emulator: every outer product equals a plain loop, as an op and as an intrinsic") {
  std::mt19937 random(1);
  for (const Family &family : allFamilies()) {
    INFO(sourceOf(family));
    std::vector<Tensor> inputs = inputsOf(family, false, random);
    CHECK(tileAfter(sourceOf(family), inputs, "none", "emulated") == plainProducts(family, inputs));
    CHECK(tileAfter(intrinsicsOf(family), inputs, "none", "emulated") ==
          plainProducts(family, inputs));
  }
}

TEST_CASE("sme emulator: it agrees with QEMU to the bit, on fractions, denormals and NaN") {
  SKIP_UNLESS(!findProgram("qemu-aarch64").empty(), "needs qemu-aarch64");
  std::mt19937 random(2);
  int compared = 0;
  for (const Family &family : allFamilies()) {
    INFO(sourceOf(family));
    std::vector<Tensor> inputs = inputsOf(family, true, random);
    if (std::optional<Tensor> expected = tileAfter(sourceOf(family), inputs, "sme", "qemu")) {
      CHECK(tileAfter(sourceOf(family), inputs, "none", "emulated") == expected);
      ++compared;
    }
  }
  CHECK(compared >= 2);
}

TEST_CASE("sme emulator: tiles of different sizes overlap, and a new ZA hides the caller's") {
  CHECK(printedByBoth(readFile(sourcePath("test/cases/sme/overlap.mlir")), "128") ==
        "( 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 )\n"
        "( 1, 2, 0, 0, 1, 2, 0, 0, 1, 2, 0, 0, 1, 2, 0, 0 )\n"
        "( 0, 0, 513, 0 )\n"
        "( 0, 0, 0, 0 )\n");
}

TEST_CASE("sme emulator: SVE's ops agree with QEMU") {
  std::string printed = printedByBoth(readFile(sourcePath("test/cases/sme/sve.mlir")), "256");
  CHECK_HOLDS(printed, "dot\n( -150, -470, ");
}

TEST_CASE("sme emulator: a program sets the vector length as it runs") {
  std::string source = R"(
func.func private @setArmSVLBits(i32)
func.func @twice(%v: vector<[2]xi64>) -> vector<[2]xi64> {
  %r = arith.addi %v, %v : vector<[2]xi64>
  return %r : vector<[2]xi64>
}
func.func @show() attributes {no_inline} {
  %lanes = llvm.intr.stepvector : vector<[2]xi64>
  %r = call @twice(%lanes) : (vector<[2]xi64>) -> vector<[2]xi64>
  vector.print %r : vector<[2]xi64>
  return
}
func.func @main() {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %2 = arith.constant 2 : i32
  %least = arith.constant 128 : i32
  call @show() : () -> ()
  scf.for %i = %0 to %2 step %1 : i32 {
    %bits = arith.shli %least, %i : i32
    func.call @setArmSVLBits(%bits) : (i32) -> ()
    func.call @show() : () -> ()
  }
  return
})";
  CHECK(printedByBoth(source, "512") ==
        "( 0, 2, 4, 6, 8, 10, 12, 14 )\n( 0, 2 )\n( 0, 2, 4, 6 )\n");

  source.replace(source.find("128"), 3, "384");
  Result impossible = onSource("run", source, {"-p", "none"});
  CHECK(impossible.status == 1);
  CHECK_HOLDS(impossible.err, "set the vector length to 384 bits");
}

TEST_CASE("sme emulator: the two lengths are apart where a program sets both") {
  CHECK(printedByBoth(R"(
func.func private @setArmSVLBits(i32)
func.func private @setArmVLBits(i32)
func.func @show() attributes {no_inline} {
  %vscale = vector.vscale
  %words = arm_sme.streaming_vl <word>
  vector.print %vscale : index
  vector.print %words : index
  return
}
func.func @main() {
  %plain = arith.constant 256 : i32
  %streaming = arith.constant 1024 : i32
  call @setArmVLBits(%plain) : (i32) -> ()
  call @setArmSVLBits(%streaming) : (i32) -> ()
  call @show() : () -> ()
  return
})",
                      "512") == "2\n32\n");
}

TEST_CASE("sme emulator: a loop may swap two tiles") {
  Result result = onSource("run", R"(
!tile = vector<[2]x[2]xi64>
func.func @main() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %3 = arith.constant 3 : index
  %a = arith.constant dense<1> : !tile
  %b = arith.constant dense<2> : !tile
  %r:2 = scf.for %i = %0 to %3 step %1 iter_args(%x = %a, %y = %b) -> (!tile, !tile) {
    scf.yield %y, %x : !tile, !tile
  }
  vector.print %r#0 : !tile
  vector.print %r#1 : !tile
  return
})",
                           {"-p", "none", "--svl", "128"});
  CHECK(result.out == "( 2, 2 )\n( 2, 2 )\n( 1, 1 )\n( 1, 1 )\n");
}

TEST_CASE("sme qemu: check holds the machine code to the reference") {
  SKIP_UNLESS(!findProgram("qemu-aarch64").empty(), "needs qemu-aarch64");
  Result result = onSource("check", matmulSource("5", "6", "7"),
                           {"-p", "tile-sme-transpose-operands", "--backend", "qemu", "--json"});
  CHECK(jsonAt(result, "steps/0/backend") == "interpreted");
  CHECK(jsonAt(result, "steps/1/backend") == "qemu");
  CHECK(jsonAt(result, "steps/1/verdict") == "same");
}

TEST_CASE("sme qemu: library calls, crashes and a missing or untrustworthy QEMU") {
  SKIP_UNLESS(!findProgram("qemu-aarch64").empty(), "needs qemu-aarch64");
  std::vector<std::string> flags{"-p", "sme", "--backend", "qemu"};
  Result maths =
      onSource("run", "func.func @f(%x: f32) -> f32 { %r = math.exp %x : f32 return %r : f32 }",
               {"-p", "sme", "--backend", "qemu", "--input", "1", "--json"});
  CHECK(jsonAt(maths, "backend") == "qemu");
  CHECK_HOLDS(maths.out, "2.71828");

  Result crash = onSource("run",
                          "llvm.func @f() -> i32 { %a = llvm.mlir.constant(64 : i64) : i64 %p = "
                          "llvm.inttoptr %a : i64 to !llvm.ptr "
                          "%r = llvm.load volatile %p : !llvm.ptr -> i32 llvm.return %r : i32 }",
                          flags);
  CHECK(crash.status == 1);
  CHECK_HOLDS(crash.err, "SIGSEGV");

  Scratch scratch;
  std::string matmul = scratch.write("matmul.mlir", matmulSource("5", "5", "5"));
  auto with = [&](const std::string &qemu) {
    return run({"env", "TILESCOPE_QEMU=" + qemu, findProgram("tilescope"), "run", matmul, "-p",
                "sme", "--backend", "qemu"});
  };
  CHECK_HOLDS(with(scratch.path("absent")).err, "there is no ");
  std::string withoutSme =
      scratch.write("old-qemu", "#!/bin/sh\nexec qemu-aarch64 -cpu cortex-a72 \"$3\"\n");
  REQUIRE(!llvm::sys::fs::setPermissions(withoutSme, llvm::sys::fs::owner_all));
  CHECK_HOLDS(with(withoutSme).err, "has no SME vectors of 512 bits");

  // A guest that does not start excuses no test.
  Result stillborn = with(findProgram("false"));
  CHECK_HOLDS(stillborn.err, "TILESCOPE_QEMU names another QEMU");
  CHECK_FALSE(qemuDeclined(stillborn));
}
