// `profile`. No test rests on a time: each asks for shares, counts or an order. They
// compile for AVX2, so that every x86 machine runs the same instructions.
#include "test/cli/speed/Timing.h"
#include "test/support/RowMaximum.h"

#include "llvm/ADT/Sequence.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

std::string slowCase(const char *name) {
  return readFile(sourcePath(formatText("test/cases/slow/{0}.mlir", name)));
}

Json profileOf(llvm::StringRef source, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"profile", "-", "--target", "haswell"});
  return tilescopeJson(flags, 0, source);
}

std::vector<std::string> kindsIn(const Json &profile) {
  std::vector<std::string> kinds;
  for (const Json &finding : profile["findings"].items())
    kinds.push_back(finding["kind"].text());
  return kinds;
}

/// The line of `source` that holds `part`, from 1.
int64_t lineWith(llvm::StringRef source, llvm::StringRef part) {
  REQUIRE(source.contains(part));
  return source.take_front(source.find(part)).count('\n') + 1;
}

/// Sums `count` products of vectors of `lanes` f32 over 256 rows. `more` ends the loop's body.
std::string kernel(int count, int lanes = 8, llvm::StringRef more = "") {
  auto each = [&](const char *form, const char *separator) {
    auto spell = [&](int index) {
      std::string text = form;
      for (size_t at = 0; (at = text.find('#')) != std::string::npos;)
        text.replace(at, 1, std::to_string(index));
      return text;
    };
    return llvm::join(llvm::map_range(llvm::seq(count), spell), separator);
  };
  return formatText(R"(!v = vector<{0}xf32>
!a = memref<256x{1}xf32>
!b = memref<256x{0}xf32>
!c = memref<{1}x{0}xf32>
func.func @f(%a: !a, %b: !b, %c: !c) {{
  %first = arith.constant 0 : index
  %one = arith.constant 1 : index
  %end = arith.constant 256 : index
  {2}
  {9} = scf.for %k = %first to %end step %one iter_args({3}) -> ({4}) {{
    %row = vector.load %b[%k, %first] : !b, !v
    {5}
    {6}
    scf.yield {7} : {4}
  }
  {8}
  return
})",
                    lanes, count,
                    each("%i# = arith.constant # : index\n"
                         "%start# = vector.load %c[%i#, %first] : !c, !v",
                         "\n"),
                    each("%sum# = %start#", ", "), each("!v", ", "),
                    each("%x# = memref.load %a[%k, %i#] : !a\n"
                         "%all# = vector.broadcast %x# : f32 to !v\n"
                         "%next# = vector.fma %all#, %row, %sum# : !v",
                         "\n"),
                    more, each("%next#", ", "),
                    each("vector.store %last#, %c[%i#, %first] : !c, !v", "\n"),
                    each("%last#", ", "));
}

/// The schedule of test/cases/sweep, with tiles of `sizes` and each of `edits` made throughout.
std::string schedule(const std::string &sizes,
                     std::vector<std::pair<std::string, std::string>> edits = {}) {
  std::string text = readFile(sourcePath("test/cases/sweep/schedule.mlir"));
  edits.emplace_back("[1, 1, 1]", sizes);
  for (const auto &[from, to] : edits) {
    REQUIRE(llvm::StringRef(text).contains(from));
    text = llvm::join(llvm::split(text, from), to);
  }
  return text;
}

std::string loopCard(llvm::StringRef source, std::vector<std::string> flags = {"-p", "none"}) {
  flags.insert(flags.begin(), {"layout", "-", "--figure", "loop", "--target", "haswell"});
  std::string text = tilescopeJson(flags, 0, source)["text"].text();
  std::ranges::replace(text, '\n', ' ');
  return text;
}

bool hasTick(llvm::StringRef card) { return card.contains("accumulator stays in registers"); }

} // namespace

TEST_CASE("profile: the known cause of each slow schedule comes first") {
  NEEDS_AVX2();
  auto [name, kind, said] = GENERATE(table<const char *, const char *, const char *>(
      {{"spills", "spills", "spills its vectors of 24 lanes"},
       {"no-fma", "no-fma", "multiplies and adds apart"},
       {"contract-left", "plain-lowering", "vector.contract is not lowered"}}));
  std::string source = slowCase(name);
  Json profile = profileOf(source);
  INFO(profile.dump());
  // The list is by share, and on some CPUs the copies take longer than a kernel without FMA.
  std::vector<std::string> kinds = kindsIn(profile);
  Json first = profile["findings"].at(llvm::find(kinds, kind) - kinds.begin());
  CHECK(first["line"].number() == lineWith(source, "%mm = linalg.matmul"));
  CHECK_HOLDS(profile["summary"].text(), said);
  CHECK(!first["cure"].text().empty());

  double sum = 0;
  for (const Json &op : profile["ops"].items())
    sum += real(op["share"]);
  CHECK(std::abs(sum - 1) < 0.01);
}

TEST_CASE("profile: the copies around a clean loop are named, each with its share") {
  NEEDS_AVX2();
  Json profile = profileOf(slowCase("copies"));
  INFO(profile.dump());
  CHECK_HOLDS(profile["summary"].text(), "The inner loop is clean");
  for (const char *kind : {"copy", "transpose", "allocation"})
    CHECK(llvm::is_contained(kindsIn(profile), kind));
  double previous = 1;
  for (const Json &finding : profile["findings"].items()) {
    CHECK(real(finding["share"]) <= std::exchange(previous, real(finding["share"])));
    CHECK(finding["line"].number() > 0);
  }
}

TEST_CASE("profile: time in our own lowering is not given as a schedule's speed") {
  NEEDS_AVX2();
  std::string source = slowCase("contract-left");
  Json profile = profileOf(source);
  CHECK(profile["seconds"].isNull());
  CHECK(profile["gflops"].isNull());
  CHECK_HOLDS(profile["why_no_speed"].text(), "plain lowering of vector.contract");
  Result bench = onSource("run", source, {"--bench", "--json"});
  CHECK(jsonAt(bench, "seconds") == "null");
  CHECK_HOLDS(bench.err, "no speed");

  std::string matmul = matmulSource("50", "70", "30");
  CHECK_HOLDS(onSource("profile", matmul, {"-p", "none"}).out,
              "a baseline, not a schedule's speed");
  CHECK_HOLDS(onSource("run", matmul, {"-p", "none", "--bench"}).err, "Tilescope's plain loops");
  CHECK(real(profileOf(matmul, {"-p", "host"})["plain_loops"]) == 0);
}

TEST_CASE("profile: an emulated step has counts and no time") {
  Json profile =
      tilescopeJson({"profile", sourcePath("samples/amx_bf16.mlir"), "--backend", "emulated"});
  CHECK(profile["seconds"].isNull());
  CHECK(profile["ops"].size() == 0);
  CHECK(profile["findings"].size() == 0);
  CHECK(profile["loops"].at(0)["multiply"].text() == "tdpbf16ps on tiles");
  CHECK(profile["loops"].at(0)["cycles"].isNull());
}

TEST_CASE("profile: shares are within 5 points of each part's own time") {
  // Each part waits for its own results, so another program on the core hardly slows it.
  const std::array<std::pair<int, const char *>, 3> parts{
      {{9000, "arith.divf %y, %x"}, {17000, "arith.addf %y, %x"}, {2000, "math.cos %x"}}};
  auto program = [&](llvm::ArrayRef<std::pair<int, const char *>> chosen) {
    std::string text = "func.func @f(%y: f32, %out: memref<f32>) {\n";
    for (auto [index, part] : llvm::enumerate(chosen))
      text +=
          formatText("%r{0} = affine.for %i = 0 to {1} iter_args(%x = %y) -> f32 {{ %n = {2} : f32 "
                     "affine.yield %n : f32 } %old{0} = affine.load %out[] : memref<f32> "
                     "%new{0} = arith.addf %old{0}, %r{0} : f32 "
                     "affine.store %new{0}, %out[] : memref<f32>\n",
                     index, part.first, part.second);
    return text + "return\n}";
  };
  auto ask = [](std::vector<std::string> command, const std::string &source) {
    llvm::append_range(command, std::array{"-", "-p", "none", "--input", "1.5", "--input", "0"});
    return tilescopeJson(command, 0, source);
  };
  // A busy machine may spoil a try, but it cannot make wrong shares right.
  double worst = 1;
  for (int tries = 0; tries < 4 && worst > 0.05; ++tries) {
    std::array<double, 3> seconds{}, shares{};
    for (auto [index, part] : llvm::enumerate(parts))
      seconds[index] = real(ask({"run", "--bench"}, program(part))["seconds"]);
    for (const Json &op : ask({"profile"}, program(parts))["ops"].items())
      if (int64_t part = op["line"].number() - 2; part >= 0 && part < 3)
        shares[part] += real(op["share"]);
    worst = 0;
    for (auto [alone, share] : llvm::zip(seconds, shares))
      worst = std::max(worst, std::abs(share - alone / llvm::sum_of(seconds)));
  }
  CHECK(worst <= 0.05);
}

TEST_CASE("profile: a loop's counts are those of LLVM's assembly, and its cycles llvm-mca's") {
  NEEDS_AVX2();
  std::string source = kernel(GENERATE(10, 20));
  std::string assembly = outputOf(
      {"tilescope", "show", "-", "-p", "none", "--target", "haswell", "--emit", "asm"}, source);
  llvm::StringRef body = llvm::StringRef(assembly).substr(assembly.find("\n.LBB0_"));
  body = body.take_front(body.find('\n', body.find("\n\tj") + 1) + 1);
  INFO(body.str());
  auto countOf = [&](llvm::StringRef part) -> int64_t { return body.count(part); };
  Json loop = profileOf(source, {"-p", "none"})["loops"].at(0);
  CHECK(loop["instructions"].number() == countOf("\n\t"));
  CHECK(loop["multiplies"].number() == countOf("vfmadd"));
  CHECK(loop["spills"].number() == countOf("(%rsp)"));
  CHECK(loop["loads"].number() + loop["spills"].number() == countOf("("));

  SKIP_UNLESS(!findProgram("llvm-mca").empty(), "needs llvm-mca");
  std::string report = outputOf({"llvm-mca", "-mcpu=haswell", "-iterations=200"}, body);
  double cycles = std::stod(llvm::StringRef(report).split("Total Cycles:").second.str()) / 200;
  CHECK(std::abs(real(loop["cycles"]) / cycles - 1) < 0.05);
}

TEST_CASE("profile: each fault of a kernel is named, and a good kernel has none") {
  NEEDS_AVX2();
  auto firstOf = [](const std::string &source) {
    return profileOf(source, {"-p", "none"})["findings"].at(0);
  };
  CHECK(profileOf(kernel(10), {"-p", "none"})["findings"].size() == 0);
  CHECK(firstOf(kernel(32))["title"].text() == "32 accumulators for 16 registers");
  CHECK(firstOf(kernel(2))["kind"].text() == "latency");
  CHECK(firstOf(kernel(10, 4))["kind"].text() == "narrow");
  CHECK(firstOf(kernel(6))["kind"].text() == "loads");
  // The cure must work: the same sums in vectors of a power of two do not spill.
  CHECK(firstOf(kernel(2, 24))["title"].text() == "the loop spills its vectors of 24 lanes");
  CHECK(profileOf(kernel(2, 32), {"-p", "none"})["findings"].size() == 0);
}

TEST_CASE("profile: an allocation in a loop, a scalar call and padding are named at their lines") {
  NEEDS_AVX2();
  const char *allocating = R"(func.func @f(%a: memref<500xi32>) {
  affine.for %i = 0 to 500 {
    %x = affine.load %a[%i] : memref<500xi32>
    %byte = arith.trunci %x : i32 to i8
    %at = arith.index_castui %byte : i8 to index
    %buffer = memref.alloc() : memref<256xi32>
    memref.store %x, %buffer[%at] : memref<256xi32>
    %other = affine.apply affine_map<(i) -> (i mod 256)>(%i)
    memref.store %x, %buffer[%other] : memref<256xi32>
    %y = memref.load %buffer[%at] : memref<256xi32>
    %far = arith.xori %at, %other : index
    memref.store %y, %buffer[%far] : memref<256xi32>
    %z = memref.load %buffer[%other] : memref<256xi32>
    affine.store %z, %a[%i] : memref<500xi32>
    memref.dealloc %buffer : memref<256xi32>
  }
  return
})";
  Json finding = profileOf(allocating, {"-p", "none"})["findings"].at(0);
  CHECK(finding["kind"].text() == "allocation");
  CHECK(finding["line"].number() == lineWith(allocating, "memref.alloc"));

  finding = profileOf(R"(func.func @f(%a: tensor<37x61xf32>) -> tensor<37x61xf32> {
  %r = math.tanh %a : tensor<37x61xf32>
  return %r : tensor<37x61xf32>
})",
                      {"-p", "convert-elementwise-to-linalg"})["findings"]
                .at(0);
  CHECK(finding["title"].text() == "tanhf is called for each element");
  CHECK(finding["line"].number() == 2);

  Json padded =
      profileOf(matmulSource("65", "65", "2000"), {"-p", "pack{block-factors=64,64,250}"});
  INFO(padded.dump());
  CHECK(llvm::is_contained(kindsIn(padded), "padding"));
}

TEST_CASE("profile: a fault is named for its own cause, and not for one that looks like it") {
  NEEDS_AVX2();
  const char *transposed = "linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, "
                           "affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>] ins";
  const char *masking = "transform.structured.vectorize %tile vector_sizes [5, 16, 1] : !t\n"
                        "%v = transform.structured.match ops{[\"func.func\"]} in %root";
  const std::pair<std::string, const char *> cases[] = {
      {schedule("[6, 16, 1]"), "None of the known causes"},
      {schedule("[6, 16, 1]", {{"40x96", "96x40"}, {"linalg.matmul ins", transposed}}),
       "loads its vectors element by element"},
      {schedule("[4, 4, 8]", {{"outerproduct", "dot"}}), "reduces its vectors lane by lane"},
      {schedule("[4, 16, 1]", {{"f32", "f16"}}), "converts after each operation"},
      {schedule("[5, 16, 1]",
                {{"%v = transform.structured.vectorize_children_and_apply_patterns %f", masking}}),
       "in memory, behind masks"}};
  for (const auto &[source, said] : cases)
    CHECK_HOLDS(profileOf(source)["summary"].text(), said);

  CHECK(kindsIn(profileOf(schedule("[4, 16, 1]", {{"f32", "bf16"}}))).at(0) == "conversions");
  CHECK_HOLDS(profileOf(matmulSource("?", "?", "?"), {"-p", "none"})["summary"].text(),
              "its sizes are dynamic");
}

TEST_CASE("profile: the copies that LLVM makes of a loop count as one") {
  NEEDS_AVX2();
  Json profile = profileOf(schedule("[1, 16, 1]", {{"96", "128"}, {"40", "400"}}));
  INFO(profile.dump());
  CHECK(kindsIn(profile).at(0) == "latency");
  CHECK(real(profile["loops"].at(0)["share"]) > 0.7);
}

TEST_CASE("profile: sums that wait for each other or for memory are named in plain loops") {
  NEEDS_AVX2();
  auto kindsOf = [](const std::string &source) {
    return kindsIn(profileOf(source, {"-p", "none"}));
  };
  CHECK(kindsOf(R"(func.func @f(%a: memref<4000xf32>) {
  %zero = arith.constant dense<0.0> : vector<8xf32>
  %all = affine.for %i = 0 to 4000 step 8 iter_args(%sum = %zero) -> vector<8xf32> {
    %x = affine.vector_load %a[%i] : memref<4000xf32>, vector<8xf32>
    %next = arith.addf %x, %sum : vector<8xf32>
    affine.yield %next : vector<8xf32>
  }
  affine.vector_store %all, %a[0] : memref<4000xf32>, vector<8xf32>
  return
})") == std::vector<std::string>{"latency"});

  // Each access of a walk down the columns is to another page, and misses every cache of the core.
  constexpr const char *downColumns = R"(!m = memref<{0}x{1}xf32>
func.func @f(%a: !m) {{
  affine.for %j = 0 to {1} step 8 {{
    affine.for %i = 0 to {0} {{
      %x = affine.vector_load %a[%i, %j] : !m, vector<8xf32>
      %y = arith.addf %x, %x : vector<8xf32>
      affine.vector_store %y, %a[%i, %j] : !m, vector<8xf32>
    }
  }
  return
})";
  CHECK(kindsOf(formatText(downColumns, 4000, 1024)) == std::vector<std::string>{"stalls"});
  CHECK(kindsOf(formatText(downColumns, 200, 24)).empty());
}

TEST_CASE("profile: a walk across the rows is named for any type and any way to index") {
  auto strides = [](const std::string &source, std::vector<std::string> flags = {"-p", "none"}) {
    flags.insert(flags.begin(), {"profile", "-"});
    return llvm::is_contained(kindsIn(tilescopeJson(flags, 0, source)), "stalls");
  };
  auto copy = [](const char *type, const char *from) {
    return formatText(R"(!m = memref<{0}>
func.func @f(%a: !m, %b: !m) {{
  affine.for %i = 0 to 1024 {{
    affine.for %j = 0 to 1024 {{
      %x = affine.load %a[{1}] : !m
      affine.store %x, %b[{2}] : !m
    }
  }
  return
})",
                      type, from,
                      llvm::StringRef(from).contains(',') ? "%i, %j" : "%i * 1024 + %j");
  };
  CHECK(strides(copy("1024x1024xf32", "%j, %i")));
  CHECK(strides(copy("1024x1024xi8", "%j, %i"), {"-p", "lower-affine,convert-scf-to-cf"}));
  CHECK(strides(copy("1048576xi64", "%j * 1024 + %i")));
  CHECK(strides(copy("?x?xi32", "%j, %i"),
                {"-p", "none", "--input", "2048x2048", "--input", "1024x1024"}));
  CHECK_FALSE(strides(copy("1024x1024xf32", "%i, %j")));
  CHECK_FALSE(
      strides(copy("1024x1024xf32", "%j, %i"), {"-p", "func.func(affine-loop-tile{tile-size=8})"}));
}

TEST_CASE("profile: the loop's card has a tick only where the machine code earns it") {
  CHECK(hasTick(loopCard(kernel(10))));
  // In the IR, each of these loops carries its sums.
  CHECK_FALSE(hasTick(loopCard(kernel(32))));
  CHECK_FALSE(hasTick(loopCard(kernel(10, 8, "vector.store %next0, %c[%i0, %first] : !c, !v"))));
  CHECK_FALSE(hasTick(loopCard(kernel(10, 8, "vector.print %x0 : f32"))));
  std::string spilling = loopCard(slowCase("spills"), {"--step", "last"});
  CHECK_FALSE(hasTick(spilling));
  CHECK_HOLDS(spilling, "The loop spills");
  std::string plain = loopCard(slowCase("contract-left"), {"--step", "last"});
  CHECK_FALSE(hasTick(plain));
  CHECK_HOLDS(plain, "is not lowered");
}

TEST_CASE("profile: a step in the LLVM dialect has shares on the user's lines") {
  NEEDS_AVX2();
  std::string source = readFile(sourcePath("samples/matmul_f32.mlir"));
  Json hottest = profileOf(source, {"-p", "host"})["lines"].at(0);
  CHECK(hottest["line"].number() == lineWith(source, "linalg.matmul"));
  CHECK(real(hottest["share"]) > 0.7);
}

TEST_CASE("profile: a step that crashes or has nothing to sample says so") {
  Result crashed = onSource("profile", R"(func.func @f() {
  %false = arith.constant false
  cf.assert %false, "no"
  return
})",
                            {"-p", "none"});
  CHECK(crashed.status == 1);
  CHECK_HOLDS(crashed.err, "did not finish");
  CHECK(tilescopeJson({"profile", "-", "-p", "none"}, 0, "func.func @f() { return }")["findings"]
            .size() == 0);
}

TEST_CASE("profile: the versions of a file stand side by side, each with its change") {
  NEEDS_AVX2();
  Scratch scratch;
  auto versionsOf = [&](const std::string &source, const char *seed = "0") {
    return Json(run({"env", "XDG_CACHE_HOME=" + scratch.path("cache"), findProgram("tilescope"),
                     "profile", scratch.write("f.mlir", source), "-p", "none", "--target",
                     "haswell", "--seed", seed, "--json"})
                    .json())["versions"];
  };
  CHECK(versionsOf(kernel(10)).size() == 1);
  CHECK(versionsOf("// A comment is no new version.\n" + kernel(10)).size() == 1);
  Json versions = versionsOf(kernel(10, 4));
  REQUIRE(versions.size() == 2);
  CHECK(versions.at(1)["version"].number() == 2);
  CHECK(versions.at(1)["change"].text() == "!v = vector<4xf32>");
  CHECK(versions.at(1)["reason"].text() == "128 of 256 bits in use");
  CHECK(versionsOf(kernel(10), "1").size() == 1);
}

TEST_CASE("profile: bytes have a peak on any CPU with AVX2") {
  NEEDS_AVX2();
  const char *source = R"(
func.func @f(%a: tensor<24x70xi8>, %b: tensor<70x48xi8>, %c: tensor<24x48xi32>) -> tensor<24x48xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<24x70xi8>, tensor<70x48xi8>) outs(%c : tensor<24x48xi32>) -> tensor<24x48xi32>
  return %r : tensor<24x48xi32>
})";
  CHECK(real(tilescopeJson({"profile", "-", "-p", "host"}, 0, source)["peak_gflops"]) > 0);
}

TEST_CASE("profile: a step that a saved check or a comparison finds wrong has no speed") {
  Scratch scratch;
  std::string trace = scratch.path("run.trace");
  CHECK(run({"tilescope", "check", scratch.write("a.mlir", paddedRowMaximum()), "-o", trace})
            .status == 1);
  CHECK(tilescopeJson({"profile", trace})["seconds"].isNull());
  CHECK(tilescopeJson({"run", trace, "--bench"})["seconds"].isNull());
  CHECK(tilescopeJson({"run", sourcePath("samples/wrong_padding.mlir"), "--bench", "--compare"},
                      1)["seconds"]
            .isNull());
}
