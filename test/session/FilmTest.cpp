#include "core/numerics/Nests.h"
#include "core/session/queries/TrafficQueries.h"
#include "test/session/Opened.h"
#include "test/tools/Respelling.h"
#include "viz/traffic/NestPicture.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

using Rects = std::vector<CellRect>;

constexpr const char *matmul = R"(
func.func @f(%a: memref<10x48xf32>, %b: memref<48x32xf32>, %c: memref<10x32xf32>) {
  linalg.matmul ins(%a, %b : memref<10x48xf32>, memref<48x32xf32>) outs(%c : memref<10x32xf32>)
  return
})";

struct Filming {
  Filming(const OpenOptions &options, const char *cache, llvm::StringRef pass = {})
      : run(traced(session, options)) {
    const std::vector<Step> &steps = run.trace().steps;
    auto named = llvm::find_if(steps, [&](const Step &step) { return step.name == pass; });
    uint32_t step = pass.empty() ? run.trace().lastGoodStep() : named - steps.begin();
    request = trafficRequest(run, {}, {step}, unwrap(readCaches({cache})));
    traffic = unwrap(run.answerTo(request));
    REQUIRE(!nestsOf(traffic).empty());
    nest = nestsOf(traffic).front();
  }

  std::vector<NestFrame> film(uint32_t depth, int64_t first, int64_t count = 1,
                              int64_t stride = 1) {
    shot = shotOf(traffic, nest, 0, depth);
    auto frames = unwrap(run.answerTo(FilmRequest{request, shot, first, stride, count}));
    REQUIRE(int64_t(frames.size()) == count);
    return frames;
  }

  Session session;
  Run &run;
  TrafficRequest request;
  StepTraffic traffic;
  Nest nest;
  NestShot shot;
};

} // namespace

TEST_CASE("film: a turn of a naive matmul takes a row of A and a column of B") {
  Filming filming({.path = "mm.mlir", .text = matmul, .pipeline = "none"}, "1024,16,64");
  NestFrame frame = filming.film(1, 3 * 32 + 21).front();
  REQUIRE(showsProduct(filming.shot));
  CHECK(frame.loops[0].value == 3);
  CHECK(frame.loops[1].value == 21);
  CHECK(frame.sheets[0].touched == Rects{{3, 0, 1, 48}});
  CHECK(frame.sheets[2].touched == Rects{{3, 21, 1, 1}});
  const SheetFrame &b = frame.sheets[1];
  CHECK(b.touched == Rects{{0, 21, 48, 1}});
  CHECK(b.missed == b.touched);
  CHECK(b.fetched == Rects{{0, 16, 48, 16}});
  // Of the 16 lines, A and C hold one each.
  CHECK(b.cached == Rects{{34, 16, 14, 16}});
  CHECK(turnAtDepth(frame, filming.shot, 0) == 3);
  CHECK(turnAtDepth(frame, filming.shot, 2) == (3L * 32 + 21) * 48);

  viz::NestMoment moment{filming.traffic.loops, filming.shot, frame, {"input", 1000}};
  auto picture = viz::nestPicture(std::make_shared<viz::NestMoment>(moment));
  viz::Scene scene = drawWhole(*picture, {}, {440, 400});
  CHECK_HOLDS(scene.allText(), "for m = 3\nfor n = 21\nfor k ×48\n");
  CHECK_HOLDS(scene.allText(), "192 accesses, 51 misses");
  CHECK(scene.extent().width <= 441);
  CHECK(scene.extent().height <= 401);
}

TEST_CASE("film: the turns of each loop add up to the step, also across an imperfect nest") {
  Filming filming({.path = "mm.mlir",
                   .text = matmul,
                   .pipeline =
                       "convert-linalg-to-affine-loops,func.func(affine-loop-tile{tile-sizes="
                       "5,16,24},affine-data-copy-generate{generate-dma=false "
                       "fast-mem-space=0 fast-mem-capacity=3})"},
                  "2048,2,64");
  REQUIRE(filming.traffic.buffers.size() > 3);
  for (uint32_t depth : {0, 2, 4}) {
    CAPTURE(depth);
    int64_t accesses = 0, misses = 0;
    std::vector<NestFrame> frames =
        filming.film(depth, 0, filming.traffic.loops[filming.nest[depth]].turns);
    for (const NestFrame &frame : frames) {
      accesses += frame.accesses;
      misses += frame.misses;
    }
    CHECK(accesses == filming.traffic.levels[0].accesses);
    CHECK(misses == filming.traffic.levels[0].misses);
    CHECK(frames.back().missesSoFar == misses);
    CHECK(encode(filming.film(depth, 1).front()) == encode(frames[1]));
  }
}

TEST_CASE("film: AMX tiles move over their packed operands") {
  Filming filming({.path = sourcePath("samples/amx_bf16.mlir")}, "32K,8,64", "tile-amx-keep-tiles");
  NestFrame frame = filming.film(filming.nest.size() - 1, 1).front();
  REQUIRE(showsProduct(filming.shot));
  CHECK(frame.tiles.multiplies.count == 4);
  CHECK(frame.sheets[0].tiles == Rects{{0, 32, 16, 32}, {16, 32, 16, 32}});
  CHECK(frame.sheets[1].tiles == Rects{{16, 0, 16, 32}, {16, 32, 16, 32}});
}

TEST_CASE("film: ZA is loaded in the first turn of K") {
  Filming filming({.path = sourcePath("samples/sme_matmul.mlir")}, "32K,8,64",
                  "arm-sme-outer-product-fusion");
  std::vector<NestFrame> frames = filming.film(filming.nest.size() - 1, 0, 2);
  REQUIRE(showsProduct(filming.shot));
  CHECK_FALSE(frames[0].sheets[2].touched.empty());
  CHECK(frames[1].sheets[2].touched.empty());
  CHECK(frames[1].tiles.multiplies.count == 4);
}

TEST_CASE("film: each Xe subgroup has its block of C, however many lanes report it") {
  for (const std::string &pass :
       std::vector<std::string>{inEnginesNames("xegpu-blocking"), "convert-xegpu-to-xevm"}) {
    CAPTURE(pass);
    Filming filming({.path = sourcePath("samples/xegpu_gemm.mlir")}, "32K,8,64", pass);
    REQUIRE(filming.nest.size() == 2);
    CHECK(filming.traffic.loops[filming.nest[0]].variable == "subgroup");
    CHECK(filming.traffic.loops[filming.nest[1]].turns == 8L * 3);
    NestFrame frame = filming.film(0, 6).front();
    CHECK(frame.sheets[0].touched == Rects{{32, 0, 32, 96}});
    CHECK(frame.sheets[2].touched == Rects{{32, 64, 32, 32}});
  }
}
