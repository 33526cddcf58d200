#pragma once

#include "core/base/Fields.h"

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

enum class Severity : uint8_t { Error, Warning, Note, Remark };

llvm::StringRef severityName(Severity severity);

/// A place in one of the user's files. Lines and columns count from 1; 0 is unknown.
struct SourcePosition {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  bool operator==(const SourcePosition &) const = default;
  TILESCOPE_FIELDS(file, line, column)
};

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string message;
  SourcePosition position;
  /// The source line at `position`, where it is known.
  std::string excerpt;
  std::vector<std::string> notes;
  /// Whether a lit test's `expected-error` or the like foretells it.
  bool expected = false;
  /// Whether it refuses something that the file may do once the user trusts it.
  bool needsTrust = false;

  /// How much it should worry the user.
  Severity gravity() const { return expected ? Severity::Note : severity; }
  TILESCOPE_FIELDS(severity, message, JSON_INLINE(position), excerpt, notes, expected, needsTrust)
};

/// `file:line:column: error: message`, then the source line with a caret, then the notes.
std::string render(const Diagnostic &diagnostic);

} // namespace tilescope
