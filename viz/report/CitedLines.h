#pragma once

#include "core/model/Trace.h"
#include "core/protocol/Report.h"

#include "llvm/Support/raw_ostream.h"

#include <map>
#include <set>

namespace tilescope::viz {

/// The lines that a report's messages cite, of the input and of the steps. A report goes to other
/// people, so it holds those lines and their neighbours, and not the whole file.
class CitedLines {
public:
  CitedLines(const Trace &trace, const Report &report);

  /// `message` as HTML, in which each such line is a link. Its printed lines are those of `step`.
  std::string linked(llvm::StringRef message, std::optional<size_t> step);
  /// The panel that the links lead to.
  void write(llvm::raw_ostream &out) const;

private:
  /// A step, or none for the input.
  using TextId = std::optional<size_t>;

  const Snapshot *textOf(TextId id) const;
  void writeLines(llvm::raw_ostream &out, TextId id, const std::set<uint32_t> &lines) const;

  const Trace &trace;
  const Report &report;
  std::string inputName;
  Snapshot input;
  std::map<TextId, std::set<uint32_t>> cited;
};

} // namespace tilescope::viz
