#include "test/cli/Running.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

const llvm::json::Array &listOf(const llvm::json::Value &object, llvm::StringRef key) {
  REQUIRE(object.getAsObject());
  return *object.getAsObject()->getArray(key);
}

std::string textOf(const llvm::json::Value &object, llvm::StringRef key) {
  return object.getAsObject()->getString(key)->str();
}

/// What `conflicts` finds after the passes of `pipeline`.
struct Found {
  Found(const std::string &file, const std::string &pipeline)
      : json(run({"tilescope", "conflicts", file, "-p", pipeline, "--step", "last", "--json"})
                 .json()) {
    for (const char *key : {"conflicts", "notes"})
      for (const llvm::json::Value &each : listOf(json, key)) {
        reductions += textOf(each, "cause") == "cross-reduction";
        if (key == llvm::StringRef("conflicts") || textOf(each, "cause") == "conversion")
          bytes += *each.getAsObject()->getInteger("bytes_crossing");
      }
  }
  const llvm::json::Array &conflicts() const { return listOf(json, "conflicts"); }

  llvm::json::Value json;
  /// What conversions move and conflicts would, and the reductions that span subgroups.
  int64_t bytes = 0, reductions = 0;
};

/// Applies each repair on offer, and holds its words against the IR. Returns how many there were.
size_t checkClaims(const std::string &file) {
  Found before(file, "none");
  size_t offered = 0;
  for (const llvm::json::Value &conflict : before.conflicts())
    for (const llvm::json::Value &repair : listOf(conflict, "repairs")) {
      std::string cost = textOf(repair, "cost"), pipeline = textOf(repair, "pipeline");
      INFO(file << ": " << textOf(repair, "title") << " (" << cost << ")");
      Found after(file, llvm::StringRef(pipeline).split(',').first.str());
      if (!llvm::StringRef(cost).contains("new conflict"))
        CHECK(after.conflicts().size() < before.conflicts().size());
      if (!llvm::StringRef(cost).contains("reduction"))
        CHECK(after.reductions <= before.reductions);
      int64_t settled = *conflict.getAsObject()->getInteger("bytes_crossing");
      CHECK(after.bytes <= before.bytes - settled + *repair.getAsObject()->getInteger("bytes"));
      ++offered;
    }
  return offered;
}

} // namespace

TEST_CASE("xegpu: what is said of a repair is true of the IR after it") {
  CHECK(checkClaims(sourcePath("test/cases/xegpu/attention-two-conflicts.mlir")) >= 2);
  for (const char *name :
       {"two-stores-order", "two-stores-unannotated-load", "loop-yield-round-robin",
        "loop-yield-lanes", "dpas-split-k", "transpose-without-order", "convert-across-lanes",
        "used-plain-and-transposed"})
    CHECK(checkClaims(sourcePath(formatText("test/cases/xegpu/conflicts/{0}.mlir", name))) > 0);
}

TEST_CASE("xegpu: a repair that makes a conversion move data does not say that nothing moves") {
  Scratch scratch;
  std::string file = scratch.write("idle.mlir", R"(
#rows = #xegpu.layout<sg_layout = [4, 1], sg_data = [8, 64]>
#columns = #xegpu.layout<sg_layout = [1, 4], sg_data = [32, 16]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @k(%X: memref<32x64xf32>, %Y: memref<32x64xf32>) kernel {
    %x = xegpu.create_nd_tdesc %X : memref<32x64xf32> -> !xegpu.tensor_desc<32x64xf32, #rows>
    %y = xegpu.create_nd_tdesc %Y : memref<32x64xf32> -> !xegpu.tensor_desc<32x64xf32, #columns>
    %v = xegpu.load_nd %x[0, 0] {layout = #rows} : !xegpu.tensor_desc<32x64xf32, #rows> -> vector<32x64xf32>
    %w = xegpu.convert_layout %v <{input_layout = #rows, target_layout = #rows}> : vector<32x64xf32>
    xegpu.store_nd %w, %y[0, 0] {layout = #columns} : vector<32x64xf32>, !xegpu.tensor_desc<32x64xf32, #columns>
    gpu.return
  }
})");
  CHECK(checkClaims(file) >= 2);
  // Each subgroup keeps a quarter of its 2 KiB.
  CHECK_HOLDS(run({"tilescope", "conflicts", file, "-p", "none"}).out,
              "6 KiB more cross subgroups in conversions");
}

TEST_CASE("xegpu: a repair that would only move a note is not offered") {
  Result found = run({"tilescope", "conflicts", "--json",
                      sourcePath("test/cases/xegpu/conflicts/two-stores-inst-data.mlir")});
  CHECK_HOLDS(jsonAt(found, "notes/0/repairs"), "Change store_nd");
  CHECK(!llvm::StringRef(jsonAt(found, "notes/0/repairs")).contains("Change load_nd"));
}

TEST_CASE("xegpu: a repair before another does not take over that one's numbers") {
  Result found = run({"tilescope", "conflicts", sourcePath("samples/xegpu_conflict.mlir"), "-p",
                      "tile-xegpu-repair,cse", "--json"});
  CHECK(llvm::StringRef(jsonAt(found, "conflicts/0/repairs/1/pipeline")).count("repair{") == 1);
  CHECK(run({"tilescope", "steps", sourcePath("samples/xegpu_conflict.mlir"), "-p",
             jsonAt(found, "conflicts/0/repairs/1/pipeline")})
            .status == 0);
}
