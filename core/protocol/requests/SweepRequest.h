#pragma once

#include "core/model/Program.h"
#include "core/protocol/requests/ExecuteRequest.h"

namespace tilescope {

/// Takes the input through other pipelines or schedules, and times and checks what each makes of
/// it.
struct SweepRequest {
  static constexpr const char *name = "sweep";
  /// Another value for a number in a transform script.
  struct Change {
    /// The name of the input, or of a library.
    std::string file;
    /// The number's list starts on `line`, and is called `key`.
    uint32_t line = 0;
    std::string key;
    uint64_t offset = 0;
    std::string from, to;
    TILESCOPE_FIELDS(file, line, key, offset, from, to)
  };
  struct Candidate {
    /// What sets it apart: `tile 6x64`.
    std::string label;
    std::string pipeline;
    /// In the order of the text.
    std::vector<Change> changes;
    TILESCOPE_FIELDS(label, pipeline, changes)
  };
  /// One for each candidate, in order.
  struct Answer {
    Candidate candidate;
    double seconds = 0, gflops = 0, peakGflops = 0;
    /// Why it has no speed, or empty. Wrong results have none.
    std::string problem;
    /// What stands out in its machine code: `32 accumulators for 16 registers`.
    std::string reason;
    /// Whether it has had a whole check, as each has that was faster than all before it. The others
    /// agree with the input on one set of data.
    bool checked = false;
    /// What that check found short of wrong results, or empty.
    std::string caveat;
    TILESCOPE_FIELDS(JSON_INLINE(candidate), seconds, gflops, problem, reason, checked, caveat,
                     NO_JSON(peakGflops))
  };

  ExecutionSettings settings;
  /// The check of the present pipeline.
  CheckRequest check;
  /// The first is the present one.
  std::vector<Candidate> candidates;
  /// The input that the candidates' changes refer to, where they have any. The run may have been
  /// given one of them since.
  Source input;
  /// The transform scripts that the pipeline loads from other files.
  std::vector<Source> libraries;
  TILESCOPE_FIELDS(settings, check, candidates, input, libraries)
};

} // namespace tilescope
