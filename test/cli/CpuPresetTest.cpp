#include "test/cli/Running.h"

#include "llvm/Support/Regex.h"

#include <map>
#include <random>

namespace tilescope::test {
namespace {

/// A contraction in the notation `mk,kn->mn`, with one letter for each loop.
struct Einsum {
  std::string lhs, rhs, result;
  std::map<char, int> sizes;
  std::string operand = "f32", sum = "f32";
  bool lhsUnsigned = false, rhsUnsigned = false, biasRelu = false;
  /// The loops whose sizes the types do not give.
  std::string dynamic;

  std::string extents(llvm::StringRef loops, bool hideDynamic) const {
    std::string text;
    for (char loop : loops)
      text += hideDynamic && llvm::is_contained(dynamic, loop) ? "?x"
                                                               : formatText("{0}x", sizes.at(loop));
    return text;
  }

  static std::string structure(std::string loops, llvm::ArrayRef<std::string> operands) {
    llvm::sort(loops);
    loops.erase(llvm::unique(loops), loops.end());
    auto list = [](llvm::StringRef letters) {
      return formatText("{0}", llvm::make_range(letters.begin(), letters.end()));
    };
    std::vector<std::string> maps, iterators;
    for (const std::string &indices : operands)
      maps.push_back(formatText("affine_map<({0}) -> ({1})>", list(loops), list(indices)));
    for (char loop : loops)
      iterators.emplace_back(llvm::is_contained(operands.back(), loop) ? "\"parallel\""
                                                                       : "\"reduction\"");
    return formatText("{{indexing_maps = [{0}], iterator_types = [{1}]}", llvm::join(maps, ", "),
                      llvm::join(iterators, ", "));
  }

  std::string source() const {
    char kind = operand[0] == 'i' ? 'i' : 'f';
    auto extend = [&](llvm::StringRef value, bool isUnsigned) {
      return formatText("arith.{0} {1} : !in to !sum",
                        kind == 'f'  ? "extf"
                        : isUnsigned ? "extui"
                                     : "extsi",
                        value);
    };
    std::string text = formatText(
        "!in = {0}\n!sum = {1}\n!a = tensor<{2}!in>\n!b = tensor<{3}!in>\n!c = tensor<{4}!sum>\n"
        "!bias = tensor<{5}!sum>\nfunc.func @f(%a: !a, %b: !b, %c: !c, %bias: !bias) -> !c {{\n",
        operand, sum, extents(lhs, true), extents(rhs, true), extents(result, true),
        extents(result.substr(result.size() - 1), true));
    bool extends = operand != sum;
    text += formatText("%r = linalg.generic {0} ins(%a, %b : !a, !b) outs(%c : !c) {{\n"
                       "^bb0(%x: !in, %y: !in, %s: !sum):\n",
                       structure(lhs + rhs + result, {lhs, rhs, result}));
    if (extends)
      text += formatText("%wx = {0}\n%wy = {1}\n", extend("%x", lhsUnsigned),
                         extend("%y", rhsUnsigned));
    text += formatText("%p = arith.mul{0} {1} : !sum\n%t = arith.add{0} %s, %p : !sum\n"
                       "linalg.yield %t : !sum\n} -> !c\n",
                       kind, extends ? "%wx, %wy" : "%x, %y");
    if (!biasRelu)
      return text + "return %r : !c\n}\n";
    return text + formatText("%e = linalg.generic {0} ins(%r, %bias : !c, !bias) outs(%c : !c) {{\n"
                             "^bb0(%x: !sum, %y: !sum, %s: !sum):\n%z = arith.constant {1} : !sum\n"
                             "%t = arith.add{2} %x, %y : !sum\n%u = arith.{3} %t, %z : !sum\n"
                             "linalg.yield %u : !sum\n} -> !c\nreturn %e : !c\n}\n",
                             structure(result, {result, result.substr(result.size() - 1), result}),
                             kind == 'f' ? "0.0" : "0", kind, kind == 'f' ? "maximumf" : "maxsi");
  }

  std::vector<std::string> flags(const std::string &pipeline) const {
    std::vector<std::string> flags = {"--json", "-p", pipeline};
    for (const std::string &loops : {lhs, rhs, result, result.substr(result.size() - 1)})
      flags.insert(flags.end(),
                   {"--input", llvm::StringRef(extents(loops, false)).drop_back().str()});
    return flags;
  }
};

template <class T>
T pick(std::mt19937 &random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

Einsum randomEinsum(std::mt19937 &random, unsigned number) {
  static const std::array<std::string, 3> forms[] = {
      {"mk", "kn", "mn"},    {"mk", "nk", "mn"},   {"km", "kn", "mn"},   {"mk", "kn", "nm"},
      {"bmk", "bkn", "bmn"}, {"bmk", "kn", "bmn"}, {"mk", "k", "m"},     {"k", "kn", "n"},
      {"pmk", "pkn", "mn"},  {"mkp", "knp", "mn"}, {"mbk", "nbk", "bnm"}};
  static const std::pair<std::string, std::string> types[] = {
      {"f32", "f32"}, {"bf16", "f32"},  {"i8", "i32"}, {"f16", "f32"},
      {"i8", "i32"},  {"bf16", "bf16"}, {"i8", "i32"}};
  const auto &[lhs, rhs, result] = forms[number % std::size(forms)];
  auto size = [&] { return pick(random, {1, 3, 7, 16, 29, 33, 64, 70, 101}); };
  Einsum einsum{
      lhs, rhs, result, {{'b', 2}, {'p', 2}, {'m', size()}, {'n', size()}, {'k', size()}}};
  std::tie(einsum.operand, einsum.sum) = types[number % std::size(types)];
  einsum.lhsUnsigned = random() % 2;
  einsum.rhsUnsigned = random() % 2;
  einsum.biasRelu = random() % 2;
  einsum.dynamic = pick<std::string>(random, {"", "", "", "m", "nk", "bmnk"});
  return einsum;
}

void checkLastStep(llvm::StringRef source, std::vector<std::string> flags) {
  INFO(llvm::join(flags, " ") << "\n" << source.str());
  flags.emplace_back("--compare");
  CHECK(jsonAt(onSource("run", source, flags), "comparison/verdict") == "same");
}

void checkEveryStep(llvm::StringRef source, const std::vector<std::string> &flags) {
  Result result = onSource("check", source, flags);
  INFO(llvm::join(flags, " ") << "\n" << source.str() << result.out << result.err);
  REQUIRE(result.status == 0);
  llvm::json::Value answer = result.json();
  REQUIRE(answer.getAsObject()->getArray("steps")->size() > 1);
  for (const llvm::json::Value &step : *answer.getAsObject()->getArray("steps"))
    CHECK(step.getAsObject()->getString("verdict")->str() == "same");
}

const std::string pipelines[] = {"host",
                                 "vnni",
                                 "pack",
                                 "host{target=haswell}",
                                 "vnni{block-factors=8,16,6}",
                                 "host{threads=3}",
                                 "host{target=generic}",
                                 "pack{block-factors=5,24,7 tile-sizes=2,8}",
                                 "host{target=sapphirerapids tile-sizes=5,48}",
                                 "host{target=arrowlake}"};

} // namespace

TEST_CASE("cpu presets: every step of a random contraction gives the input's results") {
  std::mt19937 random(1);
  for (unsigned number = 0; number < 3; ++number) {
    Einsum einsum = randomEinsum(random, number);
    checkEveryStep(einsum.source(), einsum.flags(pipelines[number]));
  }
}

TEST_CASE("cpu presets: random contractions are right for any form, type, target and option") {
  std::mt19937 random(2);
  for (unsigned number = 0; number < 40; ++number) {
    Einsum einsum = randomEinsum(random, number);
    checkLastStep(einsum.source(), einsum.flags(pipelines[number % std::size(pipelines)]));
  }
}

TEST_CASE("cpu presets: a matmul equals a plain loop in C++") {
  std::string preset = GENERATE("pack", "vnni", "host");
  for (auto [operand, sum] : {std::pair("f32", "f32"), {"bf16", "f32"}, {"i8", "i32"}}) {
    Scratch folder;
    Result result =
        onSource("run", matmulSource("37", "71", "45", operand, sum),
                 {"-p", preset, "--save-inputs", folder.path(), "--output", folder.path()});
    INFO(preset << " " << operand << result.err);
    REQUIRE(result.status == 0);
    CHECK((loadNpy(folder.path("result0.npy")) == plainMatmul(folder.path())));
  }
}

TEST_CASE("cpu presets: int8 is right in all four sign combinations") {
  for (unsigned signs = 0; signs < 4; ++signs)
    for (const char *pipeline : {"host{target=cascadelake}", "host{target=haswell}"}) {
      Einsum einsum{"mk",
                    "kn",
                    "mn",
                    {{'m', 9}, {'n', 20}, {'k', 67}},
                    "i8",
                    "i32",
                    bool(signs & 1),
                    bool(signs & 2)};
      checkLastStep(einsum.source(), einsum.flags(pipeline));
    }
}

TEST_CASE("cpu presets: shapes that take a path of their own are right") {
  auto check = [](const Einsum &einsum, const std::string &pipeline = "host") {
    checkLastStep(einsum.source(), einsum.flags(pipeline));
  };
  // K is split to fit the cache.
  check({"mk", "kn", "mn", {{'m', 13}, {'n', 64}, {'k', 9001}}, "f32", "f32", false, false, true},
        "host{target=skylake-avx512}");
  // Several blocks of panels, of which the last is short.
  check({"mk", "kn", "mn", {{'m', 7}, {'n', 700}, {'k', 600}}, "bf16", "f32"},
        "host{target=cooperlake threads=2}");
  // Vectors along K, with a dynamic N.
  check(
      {"mk", "nk", "mn", {{'m', 3}, {'n', 33}, {'k', 130}}, "i8", "i32", false, false, true, "n"});
  // Vectors along K, shared between threads.
  check({"mk", "nk", "mn", {{'m', 2}, {'n', 1001}, {'k', 300}}}, "host{threads=2}");
  // Threads share the rows of a tall matmul, and unevenly the panels of a wide one.
  check({"mk", "kn", "mn", {{'m', 701}, {'n', 41}, {'k', 77}}, "i8", "i32"},
        "host{target=haswell threads=2}");
  check({"mk", "nk", "mn", {{'m', 31}, {'n', 1357}, {'k', 301}}, "bf16", "f32", false, false, true},
        "host{target=haswell threads=3}");
  // One bf16 is left under a mask.
  check({"mk", "kn", "mn", {{'m', 3}, {'n', 33}, {'k', 5}}, "bf16", "bf16"});
}

TEST_CASE("cpu presets: widened inputs and a narrow last panel are right") {
  static const std::pair<std::string, std::string> types[] = {
      {"bf16", "f32"}, {"i8", "i32"}, {"f16", "f16"}, {"i16", "i32"}, {"f32", "f32"}};
  std::mt19937 random(3);
  for (unsigned number = 0; number < 15; ++number) {
    Einsum einsum = randomEinsum(random, random());
    std::tie(einsum.operand, einsum.sum) = types[number % std::size(types)];
    for (char loop : {'m', 'n', 'k'})
      einsum.sizes[loop] = 5 + random() % 70;
    checkLastStep(einsum.source(),
                  einsum.flags(pick<std::string>(
                      random, {"host{target=haswell}", "host{target=skylake-avx512}",
                               "host{target=znver3 threads=2}", "host{target=znver4}"})));
  }
}

TEST_CASE("cpu presets: constant weights are packed and widened at compile time") {
  auto [operand, sum, cast] = GENERATE(table<std::string, std::string, std::string>(
      {{"bf16", "f32", "signed"}, {"i8", "i32", "signed"}, {"i8", "i32", "unsigned"}}));
  std::vector<std::string> rows;
  for (int k = 0; k < 7; ++k) {
    std::vector<std::string> row;
    for (int n = 0; n < 19; ++n)
      row.push_back(formatText("{0}{1}", (k * 31 + n * 17) % 200 - 100, sum == "f32" ? ".0" : ""));
    rows.push_back("[" + llvm::join(row, ", ") + "]");
  }
  std::string source = formatText(R"(!a = tensor<20x7x{0}>
!b = tensor<7x19x{0}>
!c = tensor<20x19x{1}>
func.func @f(%a: !a, %c: !c) -> !c {{
  %b = arith.constant dense<[{3}]> : !b
  %r = linalg.matmul {{cast = #linalg.type_fn<cast_{2}>} ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  return %r : !c
})",
                                  operand, sum, cast, llvm::join(rows, ", "));
  checkLastStep(source, {"--json", "-p", "host{target=haswell}"});
  CHECK_HOLDS(onSource("inside", source,
                       {"-p", "host{target=haswell}", "--step", "tile-fold-constant-packs"})
                  .out,
              "FoldConstantPack");
}

TEST_CASE("cpu presets: a static matmul of uneven size stores without masks") {
  std::string assembly = onSource("show", matmulSource("61", "66", "16"),
                                  {"-p", "host", "--target", "znver3", "--emit", "asm"})
                             .out;
  CHECK_HOLDS(assembly, "vfmadd231ps");
  CHECK(!llvm::Regex("vmaskmovps\t%ymm[0-9]+, %ymm[0-9]+, ").match(assembly));
}

TEST_CASE("cpu presets: packing bf16 for AVX2 calls no library") {
  std::string assembly = onSource("show", matmulSource("67", "801", "149", "bf16"),
                                  {"-p", "host", "--target", "znver3", "--emit", "asm"})
                             .out;
  CHECK_HOLDS(assembly, "vfmadd231ps");
  CHECK(!llvm::StringRef(assembly).contains("__truncsfbf2"));
}

TEST_CASE("cpu presets: the assembly holds the target's best instruction") {
  auto [operand, sum, target, instruction] =
      GENERATE(table<std::string, std::string, std::string, std::string>(
          {{"bf16", "f32", "znver4", "vdpbf16ps"},
           {"i8", "i32", "cascadelake", "vpdpbusd"},
           {"i8", "i32", "arrowlake", "vpdpbssd"},
           {"i8", "i32", "haswell", "vpmaddwd"},
           {"i16", "i32", "haswell", "vpmaddwd"},
           {"f32", "f32", "haswell", "vfmadd231ps"}}));
  CHECK_HOLDS(onSource("show", matmulSource("24", "64", "32", operand, sum),
                       {"-p", "host", "--target", target, "--emit", "asm"})
                  .out,
              instruction);
}

TEST_CASE("cpu presets: bad options are refused by name") {
  auto [pipeline, message] = GENERATE(
      table<std::string, std::string>({{"host{target=pentium9}", "unknown target 'pentium9'"},
                                       {"host{tile-sizes=4}", "tile-sizes has 1 values"},
                                       {"pack{tile-sizes=0,16}", "tile-sizes holds 0"},
                                       {"vnni{block-factors=8,8}", "block-factors has 2 values"}}));
  Result result = onSource("steps", matmulSource("8", "8", "8"), {"-p", pipeline});
  CHECK(result.status > 0);
  CHECK_HOLDS(result.out + result.err, message);
}

TEST_CASE("cpu presets: programs around a matmul lower and keep their results") {
  for (const std::string &file : filesBelow(sourcePath("test/cases/host")))
    checkLastStep(readFile(file), {"--json", "-p", "host"});
}

TEST_CASE("cpu presets: a loop that makes a tensor in each round leaks none") {
  Result result = run({"tilescope", "run", sourcePath("test/cases/host/loop-carried.mlir"), "-p",
                       "host", "--memory-limit", "8"});
  INFO(result.err);
  CHECK(result.status == 0);
}

TEST_CASE("cpu presets: the public kernels give the right results") {
  std::optional<std::string> folder = publicCorpus("kernels");
  SKIP_UNLESS(folder, "TILESCOPE_PUBLIC_CORPUS is not set");
  // The plain loops of a model take seconds, so one of the four stands for all.
  for (const std::string &file : filesBelow(*folder))
    if (!llvm::StringRef(file).contains("torch") || llvm::StringRef(file).contains("mlp-bf16")) {
      INFO(file);
      CHECK(jsonAt(run({"tilescope", "run", file, "-p", "host", "--compare", "--json"}),
                   "comparison/verdict") == "same");
    }
}

TEST_CASE("block pack: each option packs as the stock pass does") {
  std::string options =
      GENERATE("", "lhs-transpose-outer-blocks lhs-transpose-inner-blocks",
               "rhs-transpose-outer-blocks=false rhs-transpose-inner-blocks=false",
               "mnk-padded-multiples=24,0,10", "mnk-order=1,2,0", "mnk-order=1,0,2");
  auto packs = [&](const std::string &tool, const std::string &pass) {
    Result result = run({tool, formatText("--{0}=block-factors=8,16,4 {1}", pass, options)},
                        matmulSource("30", "50", "22"));
    std::vector<std::string> found;
    for (llvm::StringRef line : llvm::split(result.out, '\n'))
      if (line.contains("linalg.generic"))
        found.push_back(line.substr(line.find("iterator_types"))
                            .take_until([](char c) { return c == '}'; })
                            .str());
      else if (line.contains("inner_tiles"))
        found.push_back(
            (line.slice(line.find("inner_dims_pos"), line.find("into")) + line.rsplit(':').second)
                .str());
    llvm::sort(found);
    return found;
  };
  INFO(options);
  std::vector<std::string> ours = packs("tilescope-opt", "tile-block-pack");
  CHECK(ours.size() == 5);
  CHECK(ours == packs("mlir-opt", "linalg-block-pack-matmul"));
}

TEST_CASE("block pack: layouts and scalable factors keep the results") {
  std::string options = GENERATE(
      "block-factors=8,[4],8", "block-factors=3,5,7 mnk-order=2,0,1 lhs-transpose-inner-blocks",
      "block-factors=4,4,4 mnk-padded-multiples=8,0,5 lhs-transpose-outer-blocks");
  for (const char *dynamic : {"", "bmnk"}) {
    Einsum einsum{"bkm", "bnk", "bmn", {{'b', 2}, {'m', 19}, {'n', 37}, {'k', 23}}, "bf16", "f32"};
    einsum.dynamic = dynamic;
    checkEveryStep(
        einsum.source(),
        einsum.flags(formatText("tile-block-pack{{{0}},tile-vnni-pack,tile-lower-packs", options)));
  }
}

} // namespace tilescope::test
