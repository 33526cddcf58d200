// The emulator against the host's own instructions, and AMX against a model in LLVM's soft floats.

#include "core/base/Error.h"
#include "core/numerics/Npy.h"
#include "test/support/Test.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"

#include <cstring>
#include <random>

using namespace tilescope;
using namespace tilescope::test;
using llvm::APFloat;

namespace {

/// Words that, read as f32, f64, bf16 or f16, are often zeros, denormals, infinities, NaNs, or so
/// small that products fall near the smallest normal number.
Tensor awkwardWords(std::vector<int64_t> shape, unsigned seed) {
  constexpr uint16_t specials[] = {0,      1,      0x7f,   0x80,   0x81,   0x3f80, 0x3f7f,
                                   0x7c00, 0x7f7f, 0x7f80, 0x7f81, 0x7fc5, 0x7ff0};
  std::mt19937 random(seed);
  Tensor words = Tensor::zeros(ElementType::I32, std::move(shape));
  for (size_t at = 0; at < words.bytes.size(); at += 2) {
    uint16_t bits = random(), sign = bits & 0x8000;
    uint16_t choices[] = {bits, uint16_t(sign | specials[random() % std::size(specials)]),
                          uint16_t(sign | (0x3e00 + bits % 0x400)),
                          uint16_t(sign | (0x1f00 + bits % 0x180))};
    std::memcpy(&words.bytes[at], &choices[random() % 4], 2);
  }
  return words;
}

/// Runs `source` on `inputs`, and returns its last argument afterwards.
Tensor runOn(const std::string &source, llvm::ArrayRef<Tensor> inputs, const std::string &emulate,
             llvm::StringRef backend) {
  Scratch scratch;
  std::vector<std::string> command = {"env",
                                      "TILESCOPE_EMULATE=" + emulate,
                                      findProgram("tilescope"),
                                      "run",
                                      scratch.write("f.mlir", source),
                                      "-p",
                                      "none",
                                      "--json",
                                      "--output",
                                      scratch.path("out")};
  for (auto [index, input] : llvm::enumerate(inputs))
    command.insert(command.end(),
                   {"--input", scratch.write(formatText("{0}.npy", index), npyBytes(input))});
  Result result = run(command);
  INFO(result.err);
  REQUIRE(result.status == 0);
  CHECK(result.json().getAsObject()->getString("backend") == backend);
  return unwrap(parseNpy(readFile(scratch.path(formatText("out/arg{0}.npy", inputs.size() - 1)))));
}

/// IR that makes `%r`, of type `result`, from `%a`, `%b`, `%c` of the given types and `%mask`.
struct Probe {
  std::string feature, ab, c, result, code;
};

std::vector<Probe> probes() {
  std::vector<Probe> all;
  auto vector = [](int bits, int width, const char *element) {
    return formatText("vector<{0}x{1}>", bits / width, element);
  };
  for (int bits : {128, 256, 512}) {
    std::string floats = vector(bits, 32, "f32"), halves = vector(bits, 16, "bf16");
    std::string words = vector(bits, 32, "i32"), bytes = vector(bits, 8, "i8");
    all.push_back(
        {"avx512bf16", halves, floats, floats,
         formatText("%r = x86vector.avx512.dot %c, %a, %b : {0} -> {1}", halves, floats)});
    if (bits > 128)
      all.push_back({"avx512bf16", floats, floats, vector(bits, 32, "bf16"),
                     formatText("%r = x86vector.avx512.cvt.packed.f32_to_bf16 %a : {0} -> {1}",
                                floats, vector(bits, 32, "bf16"))});
    if (bits < 512)
      all.push_back(
          {"avxvnniint8", bytes, words, words,
           formatText("%r = x86vector.avx.dot.i8 %c, %a, %b : {0} -> {1}", bytes, words)});
    for (llvm::StringRef name : {"vpdpbusd", "vpdpbusds", "vpdpwssd", "vpdpwssds"}) {
      std::string factors = name.contains('w') ? vector(bits, 16, "i16") : bytes;
      all.push_back(
          {"avx512vnni", factors, words, words,
           formatText(
               R"(%r = llvm.call_intrinsic "llvm.x86.avx512.{0}.{1}"(%c, %a, %b) : ({2}, {3}, {3}) -> {2})",
               name, bits, words, factors)});
    }
  }
  for (auto [type, lanes] : {std::pair("vector<16xf32>", 16), std::pair("vector<8xf64>", 8)}) {
    std::string mask = formatText("%m = arith.trunci %mask : i32 to i{0}\n", lanes);
    for (int control : {0x00, 0x21, 0x72, 0xf3, 0x14})
      all.push_back(
          {"avx512vl", type, type, type,
           mask + formatText("%k = arith.constant {0} : i32\n%mode = arith.constant 4 : i32\n"
                             "%r = x86vector.avx512.mask.rndscale %a, %k, %c, %m, %mode : {1}",
                             control, type)});
    for (int mode : {4, 9, 10, 11})
      all.push_back(
          {"avx512vl", type, type, type,
           mask + formatText("%mode = arith.constant {0} : i32\n"
                             "%r = x86vector.avx512.mask.scalef %a, %b, %c, %m, %mode : {1}",
                             mode, type)});
    all.push_back({"avx512vl", type, type, type,
                   mask + formatText("%k = llvm.bitcast %m : i{0} to vector<{0}xi1>\n"
                                     "%r = x86vector.avx512.mask.compress %k, %a, %c : {1}, {1}",
                                     lanes, type)});
  }
  all.push_back({"avx512vp2intersect", "vector<16xi8>", "vector<16xi8>", "vector<32xi8>", R"(
    %x = arith.extsi %a : vector<16xi8> to vector<16xi32>
    %y = arith.extsi %b : vector<16xi8> to vector<16xi32>
    %k:2 = x86vector.avx512.vp2intersect %x, %y : vector<16xi32>
    %both = vector.interleave %k#0, %k#1 : vector<16xi1> -> vector<32xi1>
    %r = arith.extui %both : vector<32xi1> to vector<32xi8>)"});
  all.push_back({"avx", "vector<8xi32>", "vector<8xi32>", "vector<8xf32>", R"(
    %x = arith.sitofp %a : vector<8xi32> to vector<8xf32>
    %y = arith.sitofp %b : vector<8xi32> to vector<8xf32>
    %r = x86vector.avx.intr.dot %x, %y : vector<8xf32>)"});
  return all;
}

/// A function that applies each probe to each row of its input.
std::string probeProgram(llvm::ArrayRef<Probe> probes, int64_t rows) {
  std::string in = formatText("memref<{0}x64xi32>", rows),
              out = formatText("memref<{0}x{1}x16xi32>", probes.size(), rows);
  std::string text = formatText("func.func @f(%in: {0}, %out: {1}) {{\n", in, out);
  for (auto [index, probe] : llvm::enumerate(probes)) {
    text += formatText(R"(affine.for %i = 0 to {0} {{
      %base = memref.extract_aligned_pointer_as_index %in : {1} -> index
      %target = memref.extract_aligned_pointer_as_index %out : {2} -> index
      %from = affine.apply affine_map<(i)[base] -> (base + 256 * i)>(%i)[%base]
      %to = affine.apply affine_map<(i)[base] -> (base + 64 * i + {3})>(%i)[%target]
      %from64 = arith.index_cast %from : index to i64
      %to64 = arith.index_cast %to : index to i64
      %row = llvm.inttoptr %from64 : i64 to !llvm.ptr
      %place = llvm.inttoptr %to64 : i64 to !llvm.ptr
      )",
                       rows, in, out, index * rows * 64);
    std::pair<const char *, std::string> operands[] = {
        {"a", probe.ab}, {"b", probe.ab}, {"c", probe.c}, {"mask", "i32"}};
    for (auto [slot, operand] : llvm::enumerate(operands))
      text += formatText("%at{0} = llvm.getelementptr %row[{1}] : (!llvm.ptr) -> !llvm.ptr, i8\n"
                         "%{0} = llvm.load %at{0} {{alignment = 4} : !llvm.ptr -> {2}\n",
                         operand.first, 64 * slot, operand.second);
    text += formatText("{0}\nllvm.store %r, %place {{alignment = 4} : {1}, !llvm.ptr\n}\n",
                       probe.code, probe.result);
  }
  return text + "return\n}\n";
}

/// `count` multiplies of full tiles: the arguments are A, B and C, as 32-bit words.
std::string tileProgram(llvm::StringRef element, llvm::StringRef multiply, int64_t count) {
  bool bytes = element == "i8";
  return formatText(R"(
    func.func @f(%A: memref<{0}x16x{1}x{2}>, %B: memref<{0}x16x{1}x{2}>, %C: memref<{0}x16x16x{3}>) {{
      %0 = arith.constant 0 : index
      affine.for %i = 0 to {0} {{
        %a = amx.tile_load %A[%i, %0, %0] : memref<{0}x16x{1}x{2}> into !amx.tile<16x{1}x{2}>
        %b = amx.tile_load %B[%i, %0, %0] : memref<{0}x16x{1}x{2}> into !amx.tile<16x{1}x{2}>
        %c = amx.tile_load %C[%i, %0, %0] : memref<{0}x16x16x{3}> into !amx.tile<16x16x{3}>
        %r = {4}, %c : !amx.tile<16x{1}x{2}>, !amx.tile<16x{1}x{2}>, !amx.tile<16x16x{3}>
        amx.tile_store %C[%i, %0, %0], %r : memref<{0}x16x16x{3}>, !amx.tile<16x16x{3}>
      }
      return
    })",
                    count, bytes ? 64 : 32, element, bytes ? "i32" : "f32", multiply);
}

/// One step of the manual's arithmetic. Scaling by 2^64 stands in for its unbounded exponent.
APFloat manualFma(APFloat a, APFloat b, APFloat c) {
  constexpr auto nearest = APFloat::rmNearestTiesToEven;
  for (APFloat *operand : {&a, &b, &c})
    if (operand->isDenormal())
      *operand = APFloat::getZero(APFloat::IEEEsingle(), operand->isNegative());
  APFloat sum = a;
  sum.fusedMultiplyAdd(b, c, nearest);
  if (!sum.isDenormal() && !sum.isSmallestNormalized())
    return sum;
  APFloat scaled = scalbn(a, 32, nearest);
  scaled.fusedMultiplyAdd(scalbn(b, 32, nearest), scalbn(c, 64, nearest), nearest);
  if (scaled.isFinite() && std::fabs(scaled.convertToFloat()) < 0x1p-62f)
    return APFloat::getZero(APFloat::IEEEsingle(), sum.isNegative());
  return sum;
}

/// Tile 0 has moderate values, and each later one smaller ones, until sums are denormal.
Tensor fadingTiles(ElementType type, int64_t count, int64_t columns, int exponentStep,
                   unsigned seed) {
  std::mt19937 random(seed);
  Tensor tiles = Tensor::zeros(type, {count, 16, columns});
  for (int64_t at = 0; at < tiles.size(); ++at)
    tiles.set(at, std::ldexp(std::normal_distribution()(random),
                             int(random() % 5) - exponentStep * int(at / (16 * columns))));
  return tiles;
}

} // namespace

TEST_CASE("x86 emulation: vector instructions match the host's bit for bit") {
  llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  std::vector<Probe> present = probes();
  std::erase_if(present, [&](const Probe &probe) { return !host.lookup(probe.feature); });
  SKIP_UNLESS(!present.empty(), "this host has none of the instructions");
  constexpr int64_t rows = 2000;
  std::string program = probeProgram(present, rows);
  Tensor inputs[] = {awkwardWords({rows, 64}, 1),
                     Tensor::zeros(ElementType::I32, {std::ssize(present), rows, 16})};
  Tensor real = runOn(program, inputs, "", "native"),
         emulated = runOn(program, inputs, "all", "emulated");
  for (auto [index, probe] : llvm::enumerate(present)) {
    int64_t differing = 0, nonZero = 0;
    for (int64_t at = index * rows * 16, end = at + rows * 16; at < end; ++at) {
      differing += real.bitsAt(at) != emulated.bitsAt(at);
      nonZero += real.bitsAt(at) != 0;
    }
    INFO(probe.code);
    CHECK(nonZero > rows);
    CHECK(differing == 0);
  }
}

TEST_CASE("x86 emulation: AMX rounds and flushes as the manual says") {
  auto type = GENERATE(ElementType::BF16, ElementType::F16);
  constexpr int64_t count = 4;
  bool isBf16 = type == ElementType::BF16;
  Tensor a = fadingTiles(type, count, 32, isBf16 ? 22 : 7, 1),
         b = fadingTiles(type, count, 32, isBf16 ? 22 : 7, 2);
  Tensor c = fadingTiles(ElementType::F32, count, 16, 43, 3);
  std::string program = tileProgram(typeName(type), "amx.tile_mulf %a, %b", count);
  Tensor got = runOn(program, {a, b, c}, "all", "emulated");
  auto at = [](const Tensor &tensor, int64_t offset) { return APFloat(float(tensor.at(offset))); };
  int64_t differing = 0;
  for (int64_t offset = 0; offset < c.size(); ++offset) {
    int64_t tile = offset / 256, row = offset / 16, column = offset % 16;
    APFloat sums[] = {APFloat(0.0f), APFloat(0.0f)}, one(1.0f);
    for (int64_t k = 0; k < 32; ++k)
      sums[k % 2] = manualFma(at(a, row * 32 + k),
                              at(b, tile * 512 + k / 2 * 32 + column * 2 + k % 2), sums[k % 2]);
    APFloat expected = manualFma(at(c, offset), one, manualFma(sums[0], one, sums[1]));
    differing += expected.bitcastToAPInt() != got.bitsAt(offset);
  }
  CHECK(differing == 0);
}

TEST_CASE("x86 emulation: AMX matches the host's bit for bit") {
  llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  SKIP_UNLESS(host.lookup("amx-bf16"), "this host has no AMX");
  constexpr int64_t count = 3;
  Tensor inputs[] = {fadingTiles(ElementType::BF16, count, 32, 10, 1),
                     fadingTiles(ElementType::BF16, count, 32, 10, 2),
                     fadingTiles(ElementType::F32, count, 16, 20, 3)};
  std::string program = tileProgram("bf16", "amx.tile_mulf %a, %b", count);
  CHECK(runOn(program, inputs, "", "native") == runOn(program, inputs, "all", "emulated"));
}

TEST_CASE("x86 emulation: AMX multiplies bytes of either sign, and wraps") {
  bool lhsUnsigned = GENERATE(false, true), rhsUnsigned = GENERATE(false, true);
  Tensor a{ElementType::I8, {1, 16, 64}, awkwardWords({256}, 1).bytes};
  Tensor b{ElementType::I8, {1, 16, 64}, awkwardWords({256}, 2).bytes},
      c = awkwardWords({1, 16, 16}, 3);
  c.set(0, INT32_MAX), c.set(1, INT32_MIN);
  std::string multiply = formatText("amx.tile_muli %a {0}, %b {1}", lhsUnsigned ? "zext" : "",
                                    rhsUnsigned ? "zext" : "");
  Tensor got = runOn(tileProgram("i8", multiply, 1), {a, b, c}, "all", "emulated");
  auto widen = [](uint8_t byte, bool isUnsigned) {
    return isUnsigned ? int{byte} : int{int8_t(byte)};
  };
  for (int64_t offset = 0; offset < 256; ++offset) {
    uint32_t sum = c.bitsAt(offset);
    for (int64_t k = 0; k < 64; ++k)
      sum += widen(a.bytes[offset / 16 * 64 + k], lhsUnsigned) *
             widen(b.bytes[k / 4 * 64 + offset % 16 * 4 + k % 4], rhsUnsigned);
    c.set(offset, int32_t(sum));
  }
  CHECK(got == c);
}

TEST_CASE("x86 emulation: the upstream AMX programs print what their CHECK lines say") {
  std::optional<std::string> folder = publicCorpus("upstream/amx");
  SKIP_UNLESS(folder, "TILESCOPE_PUBLIC_CORPUS is not set");
  for (const std::string &file : filesBelow(*folder))
    for (const char *step : {"0", "last"}) {
      Result ran = run({"tilescope", "run", file, "--step", step});
      Result checked = run({"FileCheck", file}, ran.out);
      INFO(file << ran.err << checked.err);
      CHECK(ran.status == 0);
      CHECK(checked.status == 0);
    }
}
