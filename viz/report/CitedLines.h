#pragma once

#include "core/model/Program.h"
#include "core/model/Snapshot.h"

#include "llvm/Support/raw_ostream.h"

#include <set>

namespace tilescope::viz {

/// The lines of the input that a report's messages cite. A report goes to other people, so it holds
/// those lines and their neighbours, and not the whole file.
class CitedLines {
public:
  explicit CitedLines(const Source &source);

  /// `message` as HTML, in which each such line is a link.
  std::string linked(llvm::StringRef message);
  /// The panel that the links lead to.
  void write(llvm::raw_ostream &out) const;

private:
  std::string name;
  Snapshot text;
  std::set<uint32_t> cited;
};

} // namespace tilescope::viz
