#include "core/text/lesson/Exercise.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <cmath>

namespace tilescope {

static std::optional<double> readDecimal(llvm::StringRef text) {
  // A comma parts thousands and nothing else: "1,6" is not 16.
  static const llvm::Regex form(
      R"(^[-+]?([1-9][0-9]{0,2}(,[0-9]{3})+|[0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$)");
  std::string digits = text.trim().str();
  if (!form.match(digits))
    return std::nullopt;
  std::erase(digits, ',');
  double value = 0;
  if (digits.empty() || !llvm::to_float(digits, value) || !std::isfinite(value))
    return std::nullopt;
  return value;
}

std::optional<double> readAnswer(llvm::StringRef typed) {
  if (!typed.contains('/'))
    return readDecimal(typed);
  auto [above, below] = typed.split('/');
  std::optional<double> numerator = readDecimal(above), denominator = readDecimal(below);
  if (!numerator || denominator.value_or(0) == 0)
    return std::nullopt;
  return *numerator / *denominator;
}

double reachOf(const NumberTask &task) {
  // 3.6 is within 0.1 of 3.5, although their doubles are not.
  return task.margin + 1e-15 * (std::abs(task.answer) + task.margin);
}

Feedback judgeNumber(const NumberTask &task, llvm::StringRef typed) {
  std::optional<double> given = readAnswer(typed);
  if (!given)
    return {false, "Type a number, such as 12 or 0.5."};
  if (std::abs(*given - task.answer) <= reachOf(task))
    return {true, "Right."};
  return {false, formatText("It is not {0}.", typed.trim())};
}

llvm::Expected<NumberTask> readNumberTask(llvm::StringRef text) {
  llvm::StringRef sign = text.contains("±") ? "±" : "+-";
  auto [middle, reach] = text.split(sign);
  std::optional<double> answer = readAnswer(middle);
  std::optional<double> margin = text.contains(sign) ? readAnswer(reach) : 0;
  if (!answer || !margin || *margin < 0)
    return makeError("number takes 16, or 3.5 ± 0.1, not '{0}'", text);
  return NumberTask{*answer, *margin};
}

llvm::Expected<Goal> readGoal(llvm::StringRef text) {
  auto [word, rest] = text.split(' ');
  rest = rest.trim();
  if (text == "same results")
    return Goal{Goal::SameResults};
  if (text == "no conflicts")
    return Goal{Goal::NoConflicts};
  if ((word == "has" || word == "lacks") && rest.contains('.') && !rest.contains(' '))
    return Goal{word == "has" ? Goal::Has : Goal::Lacks, rest.str()};
  if (int64_t misses = 0; word == "misses" && rest.consume_front("<") &&
                          !rest.trim().getAsInteger(10, misses) && misses > 0)
    return Goal{.kind = Goal::MissesBelow, .misses = misses};
  return makeError("goal takes 'has DIALECT.OP', 'lacks DIALECT.OP', 'misses < N', 'no conflicts' "
                   "or 'same results', not '{0}'",
                   text);
}

std::string describe(const Goal &goal) {
  switch (goal.kind) {
  case Goal::SameResults:
    return "The same results";
  case Goal::Has:
    return "Has " + goal.op;
  case Goal::Lacks:
    return "No " + goal.op;
  case Goal::MissesBelow:
    return formatText("Fewer than {0:N} misses", goal.misses);
  case Goal::NoConflicts:
    return "No layout conflict";
  }
  return {};
}

} // namespace tilescope
