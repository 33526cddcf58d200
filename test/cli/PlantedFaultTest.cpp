#include "core/base/Installation.h"
#include "core/session/Session.h"
#include "test/cli/Running.h"

#include "llvm/ADT/Sequence.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

struct Case {
  const char *kind;
  /// What the IR must hold for the fault to have a place.
  const char *op;
  const char *pipeline;
  const char *operand = "f32", *sum = "f32";
};

constexpr const char
    *packed = "pack{target=haswell block-factors=16,16,16}",
    *host = "host{target=haswell}",
    *loops = "one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops,"
             "canonicalize,cse,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts";

const std::vector<Case> cases{
    {"swapped-load", "memref.load", loops},
    {"swapped-store", "memref.store", loops},
    {"swapped-read", "vector.transfer_read", packed},
    {"shifted-load", "memref.load", loops, "i8", "i32"},
    {"shifted-write", "vector.transfer_write", packed},
    {"transposed-pack", "linalg.pack", packed},
    {"transposed-unpack", "linalg.unpack", packed},
    {"transposed-operand", "linalg.generic", packed},
    {"wrong-pad", "linalg.pack", packed, "bf16"},
    {"dropped-mask", "vector.create_mask", "sme"},
    {"short-mask", "vector.create_mask", "sme"},
    {"lost-init", "linalg.generic", packed, "bf16"},
    {"lost-accumulator", "vector.contract", host},
    {"lost-loop-result", "iter_args", host},
    {"early-end", "scf.for", host, "bf16"},
    {"late-start", "scf.for", packed},
    {"one-too-many", "scf.for", loops},
    {"double-step", "scf.for", host},
    {"subtract", "arith.addf", loops, "f16", "f16"},
    {"add-for-multiply", "arith.muli", loops, "i8", "i32"},
    {"unsigned", "arith.extsi", loops, "i8", "i32"},
    {"swapped-fma", "vector.fma", host},
    {"dropped-store", "vector.transfer_write", host},
    {"inclusive-bound", "llvm.icmp", loops, "bf16", "bf16"},
    {"wrong-stride", "llvm.mul", loops},
};

std::string plugin() { return programPath("../lib/libPlantFault.so"); }

/// Whether the fault shows without `check`: as a crash, or against a plain loop. Some do not, such
/// as a change to padding that is later cut off.
bool faultShows(const std::string &source, const std::string &pipeline, uint32_t step) {
  Scratch scratch;
  Result result = onSource("run", source,
                           {"-p", pipeline, "--step", std::to_string(step), "--load-pass-plugin",
                            plugin(), "--save-inputs", scratch.path(), "--output", scratch.path()});
  if (result.status != 0)
    return llvm::StringRef(result.err).contains("did not finish") ||
           llvm::StringRef(result.err).contains("it writes");
  Tensor expected = plainMatmul(scratch.path()), actual = loadNpy(scratch.path("result0.npy"));
  return llvm::any_of(llvm::seq(expected.size()),
                      [&](int64_t offset) { return actual.at(offset) != expected.at(offset); });
}

/// Plants the fault after a seeded step. Returns the pipeline, up to two steps later, and its step.
std::optional<std::pair<std::string, uint32_t>> plant(const Case &each, const std::string &source,
                                                      std::mt19937 &random) {
  Session session;
  REQUIRE(llvm::toString(
              session.open({.path = "matmul.mlir", .text = source, .pipeline = each.pipeline}))
              .empty());
  Run &run = *session.run();
  run.waitUntil([&] { return run.feed().done(); });
  std::vector<uint32_t> places;
  for (auto [index, step] : llvm::enumerate(run.trace().steps))
    if (step.ir && (step.changed || index == 0) && step.ir->text().contains(each.op))
      places.push_back(index);
  REQUIRE(!places.empty());

  for (int attempt = 0; attempt < 12; ++attempt) {
    uint32_t after = places[random() % places.size()];
    std::vector<PassSpec> passes = run.trace().program.passes;
    passes.insert(passes.begin() + after,
                  {{}, "plant-fault", formatText("kind={0} seed={1}", each.kind, random() % 1000)});
    std::string pipeline = pipelineText(llvm::ArrayRef(passes).take_front(after + 3));
    if (faultShows(source, pipeline, after + 1))
      return std::pair(pipeline, after + 1);
  }
  return std::nullopt;
}

} // namespace

TEST_CASE("check: names the step of each planted fault") {
  std::mt19937 random(2024);
  for (const Case &each : cases) {
    INFO(each.kind);
    std::string source = matmulSource("19", "37", "21", each.operand, each.sum);
    auto planted = plant(each, source, random);
    CHECK(planted);
    if (!planted)
      continue;
    INFO(planted->first);
    Result result =
        onSource("check", source,
                 {"-p", planted->first, "--load-pass-plugin", plugin(), "--json", "--no-narrow"});
    CHECK(result.status == 1);
    CHECK(jsonAt(result, "first_wrong_step") == std::to_string(planted->second));
    CHECK(jsonAt(result, formatText("steps/{0}/verdict", planted->second - 1)) == "same");
  }
}
