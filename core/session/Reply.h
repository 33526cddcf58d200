#pragma once

#include "core/model/Outcome.h"

#include <optional>
#include <string>
#include <vector>

namespace tilescope {

/// How far a request has come.
struct Progress {
  /// What the worker last said it was starting on.
  std::string activity;
  std::string standardOutput, standardError;
  /// Absent while the request waits or runs.
  std::optional<Outcome> outcome;

  bool done() const { return outcome.has_value(); }
  bool succeeded() const { return outcome && std::holds_alternative<Finished>(*outcome); }
  /// Why a request that is done did not succeed.
  std::string problem() const { return describe(*outcome, activity); }
  /// The same as an error, or success.
  llvm::Error error() const { return toError(*outcome, activity); }
};

/// The answers to a request so far.
template <class Answer>
struct Reply : Progress {
  std::vector<Answer> answers;

  /// The answer of a request that has just one, or null until it has succeeded.
  const Answer *answer() const {
    return succeeded() && !answers.empty() ? &answers.back() : nullptr;
  }
};

} // namespace tilescope
