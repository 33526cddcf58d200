// What a finding looks like, so that it can be told from any other.
#pragma once

#include "core/engine/reduce/Comparer.h"
#include "core/engine/reduce/OptTool.h"
#include "core/engine/reduce/Specimen.h"
#include "core/protocol/requests/ReduceRequest.h"

namespace tilescope {

struct Symptom {
  FindingKind kind = FindingKind::Crash;
  /// What a run must show, by `gistOf` or `crashSite`. A crash that depends on what memory happens
  /// to hold can have several sites.
  std::vector<std::string> gists;
  /// The pattern or the transform op that a replay must blame, or must see fire. May be empty.
  std::string culprit;
  /// For a failure: the gist of the cause that Why gives, which many errors do not tell. May be
  /// empty.
  std::string cause;
  /// For wrong numbers: how grave they must be.
  VerdictKind gravity = VerdictKind::Wrong;
  /// Whether the program was defined at first, and so must stay so.
  bool defined = true;
  /// How often to run the tool before giving up on a crash.
  uint32_t runs = 1;
  /// How long the tool may take, and one run of the program.
  double limitSeconds = 0, checkSeconds = 0;
  TILESCOPE_FIELDS(kind, gists, culprit, cause, gravity, defined, runs, limitSeconds, checkSeconds)
};

/// A specimen seen to show the symptom.
struct Sighting {
  /// What was seen, in one line, and further lines for a report.
  std::string message, detail;
  std::optional<Witness> witness;
  /// What the passes made of the specimen, where they ended well.
  std::string output;
  /// How long it took to find the witness.
  double checkSeconds = 0;
  TILESCOPE_FIELDS(message, detail, witness, output, checkSeconds)
};

/// How many runs show a crash 49 times in 50, where it came in `crashes` of `runs`.
uint32_t runsToBeSure(uint32_t crashes, uint32_t runs);

/// Runs specimens through the tool, and looks at what comes of it. Use each function once, and only
/// in a forked copy of the worker.
class Examiner {
public:
  Examiner(Engine &engine, Comparer &comparer, const ReduceRequest &request, OptTool tool)
      : tool(std::move(tool)), engine(engine), comparer(comparer), request(request) {}

  /// Learns the symptom from a specimen that has not been edited. Nothing where it has none.
  std::optional<std::pair<Symptom, Sighting>> diagnose(const Specimen &specimen);
  /// `output` is given where only the data has changed since the passes made it.
  std::optional<Sighting> examine(const Specimen &specimen, const std::string &text,
                                  const Symptom &symptom, const std::string *output = nullptr);
  /// An error where the passes or the scripts could do what the user has not allowed.
  llvm::Error checkTrust(const Specimen &specimen, llvm::StringRef text) const;

  const OptTool tool;

private:
  /// With no `gists`, these take whatever the complaint allows, and add it to the symptom.
  std::optional<Sighting> look(const Specimen &specimen, const std::string &text, Symptom &symptom,
                               const std::string *output);
  std::optional<Sighting> lookForCrash(const Specimen &specimen, const std::string &text,
                                       Symptom &symptom);
  std::optional<Sighting> lookForWrongNumbers(const Specimen &specimen, const std::string &text,
                                              Symptom &symptom, const std::string &output,
                                              bool onlyData);
  std::optional<Sighting> lookInOutput(const Symptom &symptom, const std::string &output);
  /// The IR before the last pass, or nothing where the passes before it do not get there.
  std::optional<std::string> textBeforeLast(const Specimen &specimen, const std::string &text,
                                            const Symptom &symptom) const;
  /// Null where the specimen does not load.
  std::unique_ptr<Replay> replayOf(const Specimen &specimen, const std::string &text);
  std::string replayedCause(const Specimen &specimen, const std::string &text);
  /// What a replay blames. For wrong numbers it is the symptom's culprit, if that still fires.
  std::string replayedCulprit(const Specimen &specimen, const std::string &text,
                              const Symptom &symptom);

  Engine &engine;
  Comparer &comparer;
  const ReduceRequest &request;
};

} // namespace tilescope
