#pragma once

#include "core/model/Program.h"

namespace tilescope {

enum class LitStatus : uint8_t { Passed, Failed, FailedAsExpected, NotChecked };

/// What lit would make of one RUN line.
struct LitVerdict {
  LitStatus status = LitStatus::NotChecked;
  /// The first error, or why it was not checked.
  std::string reason;
  /// The line of `file` that failed, or else the RUN line's. `file` is the test or its check file.
  std::string file;
  uint32_t line = 0;
  /// Where in `output` FileCheck was looking, or 0.
  uint32_t outputLine = 0;
  /// All that the command that failed has said.
  std::string detail;
  /// Whether trusting the file would get it checked.
  bool needsTrust = false;
  /// The text of `file`, and what FileCheck was given.
  std::string fileText, output;
  TILESCOPE_FIELDS(reason, file, line, outputLine, detail,
                   NO_JSON(status, needsTrust, fileText, output))
};

/// Carries out a RUN line of a lit test, on all of its chunks.
struct LitRequest {
  static constexpr const char *name = "lit";
  using Answer = LitVerdict;

  Source test;
  /// Whether a file of that name holds the test.
  bool onDisk = false;
  /// From 1.
  uint32_t runLine = 1;
  /// The user's own tool, to run in place of the opt tool that the line names.
  std::string optTool;
  bool trusted = false;
  TILESCOPE_FIELDS(test, onDisk, runLine, optTool, trusted)
};

/// Writes a lit test that holds passes to what they make of some IR now.
struct WriteLitTestRequest {
  static constexpr const char *name = "write lit test";
  struct Answer {
    std::string text;
    /// What the user should know before relying on it.
    std::vector<std::string> notes;
    TILESCOPE_FIELDS(text, notes)
  };

  struct Start {
    std::string ir;
    std::vector<PassSpec> passes;
    TILESCOPE_FIELDS(ir, passes)
  };
  /// The first that gives `expected` is taken. A pass does not always do the same to IR that has
  /// been printed and parsed, so a later one starts further back.
  std::vector<Start> starts;
  /// Empty for a step that broke.
  std::string expected;
  std::string optTool;
  bool trusted = false;
  TILESCOPE_FIELDS(starts, expected, optTool, trusted)
};

} // namespace tilescope
