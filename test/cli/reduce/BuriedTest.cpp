#include "test/cli/reduce/Reduced.h"
#include "test/tools/BuriedFaults.h"
#include "test/tools/Respelling.h"

using namespace tilescope;
using namespace tilescope::test;

static void checkReduces(const StockFault &fault, uint64_t seed) {
  std::string model = buriedInModel(fault, 12, seed);
  INFO(fault.name << ", seed " << seed);
  Reduced reduced = reduce(model, {"-p", fault.pipeline});
  INFO(reduced.test);
  CHECK(reduced.json["finding"].text() == fault.finding);
  CHECK(reduced.json["ops_before"].number() > 25);
  CHECK(reduced.json["ops_after"].number() <= 10);
  CHECK(reduced.json["doubt"].text().empty());
  CHECK_HOLDS(reduced.test, fault.op);
  CHECK(!llvm::StringRef(reduced.test).contains("loc("));
  CHECK(!llvm::StringRef(reduced.test).contains("tilescope"));
  CHECK(!llvm::StringRef(reduced.json["pipeline"].text()).contains("cse"));
  outputOf({"mlir-opt"}, reduced.test);

  Result result = runAsLit(reduced.test);
  INFO(result.err);
  CHECK(result.status != 0);
  CHECK_HOLDS(result.err, fault.finding == "crash"   ? "Stack dump"
                          : fault.finding == "wrong" ? "error: CHECK"
                                                     : "error: ");
  // Leaving the pass out stands in for mending it, unless the lowering needs it too.
  std::string pass = reduced.json["pass"].text();
  if (pass == "convert-scf-to-cf" && fault.finding == "wrong")
    return;
  auto [first, rest] = llvm::StringRef(reduced.test).split('\n');
  std::string without =
      first.ends_with("\\") ? "// RUN: mlir-opt %s \\\n" : "// RUN: mlir-opt %s\n";
  Result mended = runAsLit(without + rest.str());
  INFO(mended.err);
  CHECK(mended.status == 0);
}

/// `TILESCOPE_SEED` tries other models.
static void checkAll(llvm::function_ref<bool(const StockFault &)> chosen) {
  const char *given = std::getenv("TILESCOPE_SEED");
  uint64_t seed = given ? std::stoull(given) : 1;
  auto isMended = [](const StockFault &fault) {
    return engineVersion() == 23 && (fault.name == "a scalar input" || fault.name == "a wide case");
  };
  for (const StockFault &fault : stockFaults())
    if (++seed; chosen(fault) && !isMended(fault))
      checkReduces(fault, seed);
}

TEST_CASE(
    "reduce: a crash or an error buried in a model comes down to a test that mlir-opt fails") {
  checkAll([](const StockFault &fault) { return fault.finding != "wrong"; });
}

TEST_CASE("reduce: wrong numbers buried in a model come down to a test that mlir-runner fails") {
  checkAll([](const StockFault &fault) { return fault.finding == "wrong"; });
}
