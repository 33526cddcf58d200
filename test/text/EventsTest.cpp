#include "core/protocol/TraceFile.h"
#include "core/protocol/requests/EventsRequest.h"
#include "core/text/events/DebugLog.h"
#include "core/text/events/Placing.h"
#include "test/support/Test.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

static Journal journalOf(const std::string &debugLog) {
  ConvertedLog converted = eventsOfDebugLog(*logOf(debugLog));
  REQUIRE(!converted.garbled);
  return unwrap(Journal::read(converted.stream));
}

/// The greedy driver's block for an op that one pattern declines, as versions without tags print
/// it.
static std::string declined(const std::string &address, const std::string &type,
                            const std::string &reason) {
  return "//===-------------------------------------------===//\n"
         "Processing operation : 'toy.neg'(" +
         address + ") {\n  %0 = \"toy.neg\"(%arg0) : (" + type + ") -> " + type +
         "\n\n  * Pattern toy::Flip : 'toy.neg -> ()' {\n    ** Match Failure : " + reason +
         "\n  } -> failure : pattern failed to match\n} -> failure : pattern failed to match\n";
}

static const std::string undoneConversion = R"(Legalizing operation : 'toy.a'(0x10) {
  * Fold {
  } -> FAILURE : unable to fold
  * Pattern : 'toy.a -> ()' {
Trying to match "AToB"
    ** Insert  : 'toy.b'(0x20)
    ** Replace : 'toy.a'(0x10)
    Legalizing operation : 'toy.b'(0x20) {
      * Pattern : 'toy.b -> ()' {
        ** Failure : error: too wide
      } -> FAILURE : pattern failed to match
    } -> FAILURE : no matched legalization pattern
  } -> FAILURE : failed to legalize generated operation 'toy.b'(0x20)
} -> FAILURE : pattern failed to match
} -> FAILURE : no matched legalization pattern
)";

TEST_CASE("events: a rewrite that conversion takes back is marked, and its op stays") {
  Journal journal = journalOf(undoneConversion);
  REQUIRE(journal.tries.size() == 2);
  CHECK(journal.nameOf(journal.tries[0]) == "AToB");
  CHECK(journal.tries[0].takenBack);
  CHECK_HOLDS(journal.reasons[journal.tries[0].reason], "'toy.b' could not be legalized");
  CHECK(journal.nameOf(journal.tries[1]) == "unnamed pattern on toy.b");
  CHECK(journal.reasons[journal.tries[1].reason] == "error: too wide");
  CHECK(journal.ops[0].goneIn == UINT32_MAX);
  CHECK(journal.trace.steps.back().diagnostics.size() <= 1);
  CHECK(!journal.trace.steps.back().broke());
}

TEST_CASE("events: a debug log's op gets a line only where no other op could be meant") {
  std::string ir = "module {\n  %0 = toy.neg %a : f16\n  %1 = toy.neg %b : f32\n"
                   "  %2 = toy.neg %c : f32\n}\n";
  Journal journal = journalOf(declined("0x1", "f32", "one") + declined("0x2", "f16", "two") +
                              declined("0x3", "f32", "three") +
                              "// -----// IR Dump After P (p) //----- //\n" + ir);
  TextStep shown(ir, "step 1");
  PlacedOps placement = placeOps(journal, 1, &shown);
  std::vector<uint32_t> lines;
  for (auto [op, line] : placement.ops)
    lines.push_back(line);
  CHECK(lines == std::vector<uint32_t>{0, 2, 0});
  CHECK(placement.linesInDoubt == std::vector<uint32_t>{3, 4});
}

TEST_CASE("events: the output of two threads gives no rewrites, and a lit test's checks no log") {
  std::string one = declined("0x1", "f32", "one"), two = declined("0x2", "f32", "two");
  size_t middle = one.find("  * Pattern");
  Trace mixed =
      unwrap(importLogWithEvents(logOf(one.substr(0, middle) + two + one.substr(middle)), "a"));
  CHECK(!mixed.program.has(Capability::Rewrites));
  CHECK_HOLDS(mixed.choice.notes.back(), "--mlir-disable-threading");
  CHECK(holdsEvents(one));
  CHECK(!holdsEvents("// CHECK: Processing operation : 'a.b'\n"
                     "// CHECK: [dialect-conversion:1] Legalizing operation : 'a.b'\n"));
}

TEST_CASE("events: a damaged stream is read without a fault") {
  std::string stream =
      eventsOfDebugLog(*logOf(undoneConversion + declined("0x1", "f32", "a"))).stream;
  CHECK(unwrap(Journal::read(stream)).damaged == 0);
  CHECK(unwrap(Journal::read(stream + R"({"event":"try","n":9,"op":77,"pattern":0})")).damaged ==
        1);
  CHECK(unwrap(Journal::read(stream + R"({"event":)" + std::string(100'000, '['))).damaged == 1);
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string text = stream;
    text[random() % text.size()] = "0123456789\n\"{}-"[random() % 15];
    if (std::optional<Journal> journal = llvm::expectedToOptional(Journal::read(text)))
      CHECK(llvm::all_of(journal->tries, [&](const Journal::Try &tried) {
        return tried.op < journal->ops.size() && tried.step < journal->trace.steps.size();
      }));
  }
}

TEST_CASE("events: a trace file neither gets nor gives a tool to run") {
  Trace trace{.steps = {{"input", StepStatus::Ok}}, .kept = {{ownToolKey, "a"}, {"tooX", "b"}}};
  std::string bytes = TraceWriter().finish(trace);
  CHECK(!llvm::StringRef(bytes).contains(R"("tool")"));

  // The other record is renamed, and gets the checksum for that.
  size_t key = bytes.find("tooX"), start = bytes.rfind("\x89REC", key) + 4;
  bytes[key + 3] = 'l';
  llvm::StringRef checked = llvm::StringRef(bytes).slice(start + 8, bytes.find("\x89REC", key));
  llvm::support::endian::write64le(&bytes[start], llvm::xxh3_64bits(checked));
  CHECK(unwrap(readTrace(llvm::MemoryBuffer::getMemBufferCopy(bytes))).kept.empty());
}
