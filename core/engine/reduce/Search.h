#pragma once

#include "core/engine/check/Forked.h"
#include "core/engine/reduce/BugTest.h"

#include <unordered_set>

namespace tilescope {

/// Tries edits on an exhibit, one on each core, and keeps those after which it still shows its
/// symptom. Of several that would do, it takes the first, so the number of cores decides nothing.
class Search {
public:
  /// All of the arguments must outlive it. `forks` gives the client that hears of the progress.
  Search(Exhibit &exhibit, Examiner &examiner, const Target &target, const Setup &forks)
      : exhibit(exhibit), examiner(examiner), target(target), forks(forks) {}

  /// Goes on until no edit helps. `lines` are the user's lines that are under suspicion.
  void shrink(llvm::ArrayRef<uint32_t> lines);

  /// Called after each edit that is kept.
  std::function<void()> improved;
  /// A further test of an edit that has passed the others, in the fork that made it. May be absent.
  std::function<bool()> confirm;
  uint64_t tries = 0;

private:
  struct Attempt {
    uint64_t fingerprint = 0;
    bool examined = false;
    std::optional<Sighting> sighting;
    TILESCOPE_FIELDS(fingerprint, examined, sighting)
  };
  /// What must not grow: the passes, then the ops.
  using Size = std::pair<size_t, size_t>;
  /// What an edit changes.
  enum class Reach : uint8_t { Program, Options, Data };

  /// Returns whether any edit was kept.
  bool tryAll(const char *what, llvm::function_ref<Edits(Specimen &)> propose,
              Reach reach = Reach::Program);
  bool cutOps();
  Edits advanceEdits();
  Attempt attempt(const Edit &edit, Size before, Reach reach);

  Exhibit &exhibit;
  Examiner &examiner;
  const Target &target;
  const Setup &forks;
  /// The specimens that have been examined.
  std::unordered_set<uint64_t> seen;
};

} // namespace tilescope
