// One search over every step of a run.
#pragma once

#include "core/session/Run.h"
#include "core/session/queries/Lifetime.h"
#include "core/session/queries/LinePattern.h"
#include "core/session/queries/Names.h"

#include <atomic>

namespace tilescope {

/// A text for each step, or null. Steps that change nothing share one.
using StepTexts = std::vector<std::shared_ptr<const Snapshot>>;

/// As the trace has them.
StepTexts tracedTexts(const Trace &trace);

/// Whether `pattern` is to be looked for in the IR with the user's names: it has a `%`, or it
/// matches a name in the user's file.
bool speaksOfNames(const LinePattern &pattern, const Trace &trace);

/// Whether a log's steps that were put together from dumps of single functions are few enough to be
/// printed anew for a search, as they are for showing. Otherwise they are searched as they stand.
bool reprintsForSearch(const Trace &trace);

/// The text of one step, with the user's names if `names` is given. Null while it has not come, and
/// where there is none.
std::shared_ptr<const Snapshot> textForSearch(Run &run, const StepRef &step, NameCache *names);

/// Collects the texts to search, some of which a worker has to print.
class SearchedTexts {
public:
  /// It never waits, so ask again after each poll. Null until all have come.
  const StepTexts *update(Run &run, NameCache *names);
  /// How many steps' texts have come.
  size_t collected() const { return texts.size(); }

private:
  std::pair<uint64_t, bool> of;
  StepTexts texts;
};

struct FoundLine {
  uint32_t printedLine = 0;
  std::string text;
  /// The start and the length of each match in `text`.
  llvm::SmallVector<std::pair<uint32_t, uint32_t>, 2> parts;

  static FoundLine of(const LinePattern::Line &line);
};

struct SearchResult {
  /// The lines that match, counted; without counts where there are none.
  Lifetime all;
  /// One for each distinct text that matches.
  std::vector<Lifetime> hits;
  /// For each step, where they were asked for. Steps that share a text share them.
  std::vector<std::shared_ptr<const std::vector<FoundLine>>> lines;
  /// The same lines as a `LineWriter` has put them.
  std::vector<std::shared_ptr<const std::string>> listings;
};

/// Adds a line to the listing of its step. Several threads call it at once.
using LineWriter = llvm::function_ref<void(const LinePattern::Line &, std::string &listing)>;

/// It uses every core, and returns early with a part of the result once `cancelled`. For a million
/// lines, `write` is much quicker than `withLines`.
SearchResult searchSteps(const StepTexts &texts, const LinePattern &pattern, bool withLines,
                         const std::atomic<bool> &cancelled = false, LineWriter write = {});

/// The lines of the user's file that match, numbered as there: no step prints its comments and
/// locations. The ops that have a location stand in for the alias that defines it.
std::vector<FoundLine> searchSource(const Trace &trace, const LinePattern &pattern);

/// "first in step 7 (tile-vectorize), last in step 16 (cse), gone in step 17 (canonicalize)".
std::string describeLifetime(const Lifetime &lifetime, const Trace &trace);
/// The first step with IR after the last that has it, if any.
std::optional<uint32_t> stepThatRemoves(const Lifetime &lifetime, const Trace &trace);

} // namespace tilescope
