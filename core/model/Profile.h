// Where the time of a step goes, and what its machine code is like. A share is a part of the time
// of one call, from 0 to 1.
#pragma once

#include "core/model/Execution.h"

namespace tilescope {

/// A known cause of slowness.
struct SpeedFinding {
  /// `spills`, `no-fma`, `scalar`: docs/speed.md lists them.
  std::string kind;
  OpPlace place;
  double share = 0;
  /// A few words, the sentence behind them, and what is usually done about it.
  std::string title, message, cure;

  bool movesData() const { return kind == "copy" || kind == "transpose"; }
  TILESCOPE_FIELDS(kind, JSON_INLINE(place), share, title, message, cure)
};

/// One iteration of a loop of the machine code, without the loops inside it. LLVM may make several
/// such loops of one in the IR, and may unroll each.
struct LoopFacts {
  /// The loop, or the op that was lowered to one.
  OpPlace place;
  double share = 0;
  bool innermost = true;
  /// An instruction may count as several: a multiply that reads memory is also a load. Spills are
  /// the loads and stores of values that found no register, and count as nothing else.
  uint32_t instructions = 0, multiplies = 0, loads = 0, stores = 0, spills = 0, shuffles = 0,
           calls = 0;
  /// The most frequent multiply, as in `vfmadd231ps on 256 bits`, or empty.
  std::string multiply;
  /// The registers that the vectors which the loop carries need, and how many the CPU has.
  uint32_t accumulators = 0, registers = 0;
  /// The arithmetic, with a multiply-add as two, and the bytes that are loaded.
  uint32_t operations = 0, bytes = 0;
  /// By LLVM's model of the CPU, with all data in the first cache. Absent where it has no model.
  std::optional<double> cycles;
  std::string bottleneck;
  /// What its instructions alone show, with no shares.
  std::vector<SpeedFinding> faults;
  /// An op in it that the step has not lowered, so that the instructions are Tilescope's, or empty.
  std::string plainOp;
  /// Where it starts in the listing.
  uint32_t listingLine = 0;
  /// The printed line of the op behind its first multiply, or 0.
  uint32_t multiplyLine = 0;

  /// The counts leave out what inner loops and called functions store.
  bool keepsSumsInRegisters() const {
    return innermost && multiplies && !stores && !spills && !calls;
  }
  TILESCOPE_FIELDS(JSON_INLINE(place), share, innermost, instructions, multiplies, loads, stores,
                   spills, shuffles, calls, multiply, accumulators, registers, operations, bytes,
                   cycles, bottleneck, plainOp, NO_JSON(faults, listingLine, multiplyLine))
};

/// The code that a step ends up as.
struct Listing {
  std::string text;
  /// The CPU or device that it is for.
  std::string machine;
  /// For each line of the text: the printed line of the op that it stems from, or 0, and its
  /// share. Either list may be empty.
  std::vector<uint32_t> printedLines;
  std::vector<float> shares;
  /// The first and the last printed line of each op that has others inside it.
  std::vector<std::pair<uint32_t, uint32_t>> extents;
  /// The largest share first. Without samples, the innermost loop that multiplies most is.
  std::vector<LoopFacts> loops;
  uint32_t constantsLeftOut = 0;

  /// The last printed line of the op that starts on `printedLine`.
  uint32_t endOfOp(uint32_t printedLine) const;
  TILESCOPE_FIELDS(text, machine, printedLines, shares, extents, loops, constantsLeftOut)
};

struct OpShare {
  OpPlace place;
  /// Its own, and that with all that runs inside it or is called by it.
  double share = 0, totalShare = 0;
  TILESCOPE_FIELDS(JSON_INLINE(place), share, totalShare)
};

struct LineShare {
  uint32_t line = 0;
  double share = 0;
  TILESCOPE_FIELDS(line, share)
};

struct Profile {
  /// The best time of a call. Absent where that is not the step's speed, for the reason given.
  std::optional<double> seconds;
  std::string whyNoSpeed;
  /// The share of the linalg ops that the step has left, which run as Tilescope's plain loops.
  double plainLoops = 0;
  uint32_t samples = 0;
  /// Each by share, the largest first.
  std::vector<OpShare> ops;
  std::vector<SpeedFinding> findings;
  Listing code;

  /// Whether the time is a baseline, as the input's is, more than the speed of a schedule.
  bool isBaseline() const { return plainLoops >= 0.5; }
  /// The loop that computes and has the largest share. Null where that is not the step's own.
  const LoopFacts *hotLoop() const;
  /// What to mend first, or null: the largest finding, unless that only moves data and the kernel
  /// has a large fault of its own. A new kernel changes what has to be copied.
  const SpeedFinding *firstToMend() const;
  /// The shares of the lines of the user's file, the largest first.
  std::vector<LineShare> lineShares() const;
  /// What stands out, in a few words: `32 accumulators for 16 registers`.
  std::string reason() const;
  /// The same as a sentence.
  std::string headline() const;
  TILESCOPE_FIELDS(seconds, whyNoSpeed, plainLoops, samples, ops, findings, NO_JSON(code))
};

/// `37%`, `0.4%`.
std::string percentText(double share);
/// `1 load`, `2 loads`. The plural is made with an s unless it is given.
std::string countOf(uint64_t count, llvm::StringRef noun, llvm::StringRef plural = {});

} // namespace tilescope
