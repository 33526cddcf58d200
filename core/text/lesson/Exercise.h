// What a lesson's page may ask of its reader.
#pragma once

#include "core/text/lesson/RichText.h"

#include <optional>
#include <variant>

namespace tilescope {

/// Click an element of the picture. viz/lesson/PagePicture.h judges it.
struct ClickTask {
  /// As its tooltip begins: `B[5, 2]`.
  std::string element;
  /// Which of the picture's grids, from 1; 0 for any.
  uint32_t grid = 0;
  bool operator==(const ClickTask &) const = default;
};

struct NumberTask {
  double answer = 0, margin = 0;
  bool operator==(const NumberTask &) const = default;
};

/// Something that is to hold of a run's last step.
struct Goal {
  enum Kind : uint8_t { SameResults, Has, Lacks, MissesBelow, NoConflicts };
  Kind kind = SameResults;
  /// The op of `Has` and `Lacks`.
  std::string op;
  int64_t misses = 0;
  bool operator==(const Goal &) const = default;
};

/// Change the pipeline or the IR until the goals hold, and the results are still the sample's.
/// core/session/queries/Goals.h judges it.
struct GoalTask {
  enum Subject : uint8_t { Pipeline, Ir };
  Subject subject = Pipeline;
  /// The last is `SameResults`.
  std::vector<Goal> goals;
  /// A pipeline that does it, or `OLD => NEW` for each change to the sample. It may be empty.
  std::vector<std::string> solution;
  bool operator==(const GoalTask &) const = default;
};

struct Exercise {
  RichText question;
  /// For after a wrong answer and a right one. Either may be empty.
  RichText hint, because;
  std::variant<ClickTask, NumberTask, GoalTask> task;
  bool operator==(const Exercise &) const = default;
};

struct Feedback {
  bool right = false;
  /// A sentence on what was given.
  std::string remark;
};

/// Reads `1024`, `1,024`, `0.5`, `1e3` or `1/4`.
std::optional<double> readAnswer(llvm::StringRef typed);
/// How far from the answer a number may lie.
double reachOf(const NumberTask &task);
Feedback judgeNumber(const NumberTask &task, llvm::StringRef typed);

/// Reads `16` or `3.5 ± 0.1`.
llvm::Expected<NumberTask> readNumberTask(llvm::StringRef text);
/// Reads `has OP`, `lacks OP`, `misses < N`, `no conflicts` or `same results`.
llvm::Expected<Goal> readGoal(llvm::StringRef text);
/// "Fewer than 300 misses".
std::string describe(const Goal &goal);

} // namespace tilescope
