// The pieces of a report's page.
#pragma once

#include "core/protocol/Report.h"
#include "viz/web/WebPage.h"

#include <map>

namespace tilescope::viz {

/// Writes what anyone may have said, with a link for each line that it cites and the report holds.
struct Messages {
  WebPage &page;
  const Trace &trace;
  const Report &report;
  /// The step whose printed lines are meant.
  std::optional<size_t> step;

  /// Both write nothing for an empty text.
  void element(llvm::StringRef tag, llvm::StringRef text) const;
  void box(Tone tone, llvm::StringRef tag, llvm::StringRef text) const;
};

/// A step's verdict, with the data and the tolerances behind it.
void writeVerdict(const Messages &messages, const Report::StepFacts &facts);

/// The arguments, with the numbers of the small ones, and `.npy` downloads up to a limit.
void writeArguments(llvm::raw_ostream &out, const DataSet &data);

/// The figures that a report has room for, stored in its page. They go first to the step on which
/// it opens, then to problems, and then to the most telling figure of each step in turn.
class ReportPictures {
public:
  ReportPictures(WebPage &page, const Report &report);
  /// Where it is stored. Steps that share a figure share its picture.
  std::optional<size_t> find(const Figure &figure) const;

  /// For a picture that the reader has come for.
  static constexpr double fullBudget = 4e6;

private:
  std::map<std::pair<llvm::StringRef, llvm::StringRef>, size_t> stored;
};

} // namespace tilescope::viz
