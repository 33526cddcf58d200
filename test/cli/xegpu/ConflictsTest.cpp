#include "test/cli/Running.h"

#include <map>

using namespace tilescope;
using namespace tilescope::test;

namespace {

std::string caseFile(const std::string &name) {
  return sourcePath("test/cases/xegpu/conflicts/" + name + ".mlir");
}

Result conflictsOf(const std::string &name, const std::string &step = "0") {
  return run({"tilescope", "conflicts", caseFile(name), "--step", step, "--json"});
}

} // namespace

TEST_CASE("xegpu: conflicts are found by ownership, and say how much moves") {
  struct Expected {
    const char *name, *level, *moved, *line, *words;
  };
  for (const Expected &each : std::initializer_list<Expected>{
           {"two-stores-order", "subgroup", "2048", "13", "8 KiB must cross subgroups"},
           {"two-stores-sg-data", "subgroup", "2048", "12", "sg [4, 1] x [16, 64]"},
           {"two-stores-unannotated-load", "subgroup", "2048", "13",
            "stated by store_nd at line 11"},
           {"loop-yield-round-robin", "subgroup", "3072", "14", "the loop's init"},
           {"loop-yield-lanes", "lane", "240", "13", "the loop's init"},
           {"dpas-split-k", "subgroup", "4096", "13", "K is split across subgroups"},
           {"transpose-without-order", "subgroup", "4096", "13", "explicit orders"},
           {"convert-across-lanes", "lane", "64", "11", "the hardware uses lanes [1, 16]"},
           {"used-plain-and-transposed", "lane", "240", "15", "lanes [16, 1]"}}) {
    INFO(each.name);
    Result result = conflictsOf(each.name);
    CHECK(result.status == 1);
    CHECK(jsonAt(result, "conflicts/0/level") == each.level);
    CHECK(jsonAt(result, "conflicts/0/moved") == each.moved);
    CHECK(jsonAt(result, "conflicts/0/line") == each.line);
    CHECK_HOLDS(jsonAt(result, "conflicts/0/message"), each.words);
  }
}

TEST_CASE("xegpu: what moves nothing by accident is a note, and what agrees is nothing") {
  for (const auto &[name, words] : std::map<std::string, const char *>{
           {"two-stores-inst-data", "instruction tiles only"},
           {"dpas-b-and-store", "only the packing differs"},
           {"reduce-across-subgroups", "spans 2 subgroups"},
           {"convert-across-subgroups", "MLIR 22 cannot lower it"}}) {
    Result result = conflictsOf(name);
    CHECK(result.status == 0);
    CHECK_HOLDS(jsonAt(result, "notes/0/message"), words);
  }
  for (const char *name : {"gemm", "two-stores-agree", "transpose-b", "reduce-across-lanes",
                           "reduce-then-broadcast"}) {
    Result result = conflictsOf(name);
    CHECK(jsonAt(result, "conflicts") + jsonAt(result, "notes") == "[][]");
  }
}

TEST_CASE("xegpu: a shape that does not divide and ops left undistributed are explained") {
  CHECK_HOLDS(conflictsOf("shape-not-divisible").err, "96, which is no multiple of 2 x 32");
  CHECK_HOLDS(jsonAt(conflictsOf("used-plain-and-transposed", "xegpu-subgroup-distribute"),
                     "conflicts/0/message"),
              "left in gpu.warp_execute_on_lane_0");
}

TEST_CASE("xegpu: under MLIR's own passes a conflict goes wrong when subgroups are made") {
  auto checked = [](const char *name) {
    return run({"tilescope", "check", caseFile(name), "--json"});
  };
  for (const char *name : {"two-stores-unannotated-load", "loop-yield-round-robin"}) {
    Result result = checked(name);
    CHECK(jsonAt(result, "steps/" + jsonAt(result, "first_wrong_step") + "/name") ==
          "xegpu-wg-to-sg-distribute");
  }
  for (const char *name : {"gemm", "two-stores-agree"})
    CHECK(checked(name).status == 0);
}

TEST_CASE("xegpu: every repair on offer makes the numbers right") {
  for (const std::string &file : {sourcePath("samples/xegpu_conflict.mlir"),
                                  caseFile("two-stores-order"), caseFile("dpas-split-k")}) {
    CHECK(jsonAt(run({"tilescope", "check", file, "--json"}), "steps/1/verdict") == "wrong");
    Result found = run({"tilescope", "conflicts", file, "--json"});
    llvm::json::Value repairs =
        llvm::cantFail(llvm::json::parse(jsonAt(found, "conflicts/0/repairs")));
    CHECK(!repairs.getAsArray()->empty());
    for (const llvm::json::Value &repair : *repairs.getAsArray()) {
      std::string pipeline = repair.getAsObject()->getString("pipeline")->str();
      Result checked = run({"tilescope", "check", file, "-p", pipeline});
      INFO(pipeline << "\n" << checked.out << checked.err);
      CHECK(checked.status == 0);
    }
  }
}

TEST_CASE("xegpu: a look-up gives all the owners of an element") {
  const char *layout = "#xegpu.layout<sg_layout = [2, 2], sg_data = [16, 32], inst_data = [8, 16], "
                       "lane_layout = [1, 16], lane_data = [2, 1], order = [0, 1]>";
  Result result =
      run({"tilescope", "layout", "--attr", layout, "--shape", "32x32", "--at", "27,18", "--json"});
  CHECK(jsonAt(result, "owners") == R"([{"lane":2,"round":0,"subgroup":1,"tile":3,"value":3},)"
                                    R"({"lane":2,"round":0,"subgroup":3,"tile":3,"value":3}])");
  CHECK_HOLDS(jsonAt(result, "text"), "shared by 2");
}

TEST_CASE("xegpu: the figures of a conflict and of dpas say who has what") {
  std::string conflict =
      jsonAt(run({"tilescope", "layout", caseFile("two-stores-order"), "--json"}), "text");
  CHECK_HOLDS(conflict, "2048 of 4096 elements change subgroup");
  CHECK_HOLDS(conflict, "1→2");
  CHECK_HOLDS(conflict, "stated by load_nd at line 9");
  auto dpas = [](const char *name) {
    return jsonAt(run({"tilescope", "layout", caseFile(name), "--figure", "dpas", "--set",
                       "subgroup=1", "--json"}),
                  "text");
  };
  CHECK_HOLDS(dpas("gemm"), "It holds them all.");
  CHECK_HOLDS(dpas("dpas-split-k"), "It lacks part of both");
}

TEST_CASE("xegpu: the graph leads back to the anchor, and shows where the stock pass differs") {
  std::string file = caseFile("two-stores-unannotated-load");
  Result before = run({"tilescope", "graph", file, "--json"});
  CHECK_HOLDS(before.out, "which store_nd at line 11 states for it");
  CHECK_HOLDS(before.out, "store_nd: 2048 move");
  CHECK_HOLDS(run({"tilescope", "graph", file, "--step", "1", "--json"}).out,
              "ours: sg [2, 2] x [32, 32]");
}

TEST_CASE("xegpu: published kernels have layouts to draw, and no conflicts") {
  std::optional<std::string> corpus = publicCorpus("xegpu");
  SKIP_UNLESS(corpus, "TILESCOPE_PUBLIC_CORPUS is not set");
  for (const std::string &file : filesBelow(*corpus)) {
    INFO(file);
    CHECK(run({"tilescope", "conflicts", file, "-p", "none"}).status == 0);
    // A lane's gather has no mapping but its own offsets.
    if (std::string text = readFile(file); !llvm::StringRef(file).contains("/simt/") ||
                                           llvm::StringRef(text).contains("xegpu.load_nd"))
      CHECK(run({"tilescope", "layout", file, "-p", "none"}).status == 0);
  }
}

TEST_CASE("xegpu: a gather at lane level shows each lane's chunk") {
  Result result = onSource("layout", R"(gpu.module @m {
  gpu.func @k(%from: memref<64xf32>, %at: vector<1xindex>, %mask: vector<1xi1>) kernel {
    %lane = gpu.lane_id
    %v = xegpu.load %from[%at], %mask <{chunk_size = 4}>
        : memref<64xf32>, vector<1xindex>, vector<1xi1> -> vector<4xf32>
    gpu.return
  }
})",
                           {"-p", "none", "--value", "%v", "--at", "5,3", "--json"});
  CHECK(jsonAt(result, "owners/0/lane") == "5");
  CHECK(jsonAt(result, "owners/0/value") == "3");
}
