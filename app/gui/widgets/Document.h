#pragma once

#include "core/text/DiffRows.h"

#include <array>
#include <memory>

namespace tilescope::gui {

/// A text, or the diff of two, with all that takes time in proportion to its size worked out.
struct Document {
  using Text = std::shared_ptr<const Snapshot>;
  Document(Text before, Text after);
  Document(const Document &) = delete;

  /// Without a diff, both are the same text.
  DiffedTexts texts() const { return {before ? *before : *after, *after, diff}; }
  const DiffRows &rows(DiffMode mode) const { return rowsByMode[static_cast<size_t>(mode)]; }

  const Text before, after;
  const LineDiff diff;
  /// The lines of `after` on which functions start.
  const std::vector<uint32_t> functions;
  /// Those on which transform scripts start.
  const std::vector<uint32_t> scripts;

private:
  std::array<DiffRows, 3> rowsByMode;
};

/// Null while another thread works on it; the window is then woken. `before` may be null. The most
/// recently used are kept.
std::shared_ptr<const Document> documentFor(const Document::Text &before,
                                            const Document::Text &after);
/// Starts on a document that may be wanted soon, if there is nothing else to do.
void prepareDocument(const Document::Text &before, const Document::Text &after);

} // namespace tilescope::gui
