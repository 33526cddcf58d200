// What the tests of `check` share.
#pragma once

#include "test/cli/Running.h"
#include "test/support/Cli.h"

#include <set>

namespace tilescope::test {

/// Checks a log in which each of `steps` is what a pass made of the one before.
inline Result checkSteps(const std::vector<std::string> &steps,
                         std::vector<std::string> flags = {}) {
  std::string log;
  for (auto [index, text] : llvm::enumerate(steps))
    log += formatText("// -----// IR Dump {0} Edit (edit) ('builtin.module' operation) //----- "
                      "//\nmodule {{\n{1}\n}\n\n",
                      index ? "After" : "Before",
                      llvm::join(llvm::to_vector(llvm::split(text, '\n')), " "));
  flags.emplace_back("--json");
  return onSource("check", log, flags);
}

/// Checks a step that replaces `from` by `to` in `before`.
inline Result checkChange(const std::string &before, llvm::StringRef from, llvm::StringRef to,
                          std::vector<std::string> flags = {}) {
  size_t at = before.find(from);
  REQUIRE(at != std::string::npos);
  return checkSteps({before, std::string(before).replace(at, from.size(), to)}, std::move(flags));
}

inline std::string verdictOfChange(const std::string &before, llvm::StringRef from,
                                   llvm::StringRef to, std::vector<std::string> flags = {}) {
  Result result = checkChange(before, from, to, std::move(flags));
  UNSCOPED_INFO(jsonAt(result, "steps/1/reason"));
  return jsonAt(result, "steps/1/verdict");
}

inline std::set<std::string> verdictsOf(const Result &result) {
  std::set<std::string> verdicts;
  for (const Json &step : Json(result.json())["steps"].items())
    verdicts.insert(step["verdict"].text());
  return verdicts;
}

/// `@f` of one or two vectors, whose `body` makes `%r` of `%x` and `%y`. `!v` is their type.
inline std::string onVectors(std::string body, llvm::StringRef element = "f32", int operands = 1) {
  std::string text = formatText("func.func @f(%x: !v{0}) -> !v {{\n{1}\nreturn %r : !v\n}",
                                operands > 1 ? ", %y: !v" : "", body);
  for (size_t at = 0; (at = text.find("!v")) != std::string::npos;)
    text.replace(at, 2, formatText("vector<67x{0}>", element));
  return text;
}

} // namespace tilescope::test
