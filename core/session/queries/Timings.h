// The speeds of the last few versions of a file, which outlast its being saved, and the process.
#pragma once

#include "core/model/Timing.h"
#include "core/protocol/requests/ProfileRequest.h"
#include "core/session/queries/Provenance.h"

namespace tilescope {

class Timings {
public:
  /// Those in the user's cache folder for the file of `run`, and those that its trace keeps.
  static Timings of(const Run &run);

  /// Takes the profile of the run's last step, in place of any earlier one of the same IR, and
  /// writes the cache. `provenance` is from when the profile was started.
  void add(const Run &run, const Provenance &provenance, const ProfileRequest::Answer &answer);
  /// Takes the times from the versions that end in the run's last step, which is wrong.
  void withdraw(const Run &run);
  /// Those that were made on this machine and data, the latest last.
  std::vector<Timing> comparableWith(const Provenance &now) const;

  struct Entry {
    Timing timing;
    Provenance provenance;
    /// The digest of the last step.
    std::string program;
    std::string pipeline;
    /// The digests of the file's lines, to tell what the next version has changed.
    std::vector<uint32_t> lines;
    TILESCOPE_FIELDS(JSON_INLINE(timing), provenance, program, pipeline, lines)
  };
  std::vector<Entry> entries;
  TILESCOPE_FIELDS(entries)
};

/// The key under which a trace keeps them.
constexpr const char *timingsKey = "timings";

ProfileRequest profileRequest(const Run &run, const RunSettings &settings, StepRef step);
/// The run must have finished tracing.
LadderRequest ladderRequest(const Run &run, const RunSettings &settings);

/// The profile of a step that a check has found wrong.
ProfileRequest::Answer withoutSpeed(ProfileRequest::Answer answer);

} // namespace tilescope
