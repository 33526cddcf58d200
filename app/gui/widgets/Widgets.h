// Small controls in the window's style. Text passed to them is shown as it is: it is never a format
// string, and `##` has no meaning. Controls with a label can be found by it in UI tests.
#pragma once

#include "app/gui/Theme.h"
#include "core/session/Reply.h"

#include "llvm/ADT/ArrayRef.h"

namespace tilescope::gui {

/// One line. A `color` of 0 is the theme's text.
void label(llvm::StringRef text, ImU32 color = 0, Font font = Font::Text);
/// Wraps at the pane's edge.
void paragraph(llvm::StringRef text, ImU32 color = 0, Font font = Font::Text);
void heading(llvm::StringRef text);
/// A small tinted pill.
void badge(llvm::StringRef text, Tone tone = Tone::Neutral);
/// A tinted box across the pane, for a result or a fault.
void callout(llvm::StringRef text, Tone tone, Font font = Font::Text);
/// For the item just drawn.
void tooltip(llvm::StringRef text);
/// A tooltip of several items.
void beginTooltip();
void endTooltip();
void spinner();

enum class Look : uint8_t { Normal, Primary, Quiet };
bool button(llvm::StringRef text, Look look = Look::Normal, bool enabled = true);
/// Text that acts as a button.
bool link(llvm::StringRef text, Font font = Font::Text);
/// A row of choices of which one holds. Returns whether `chosen` changed.
bool segmented(llvm::ArrayRef<llvm::StringRef> choices, int &chosen);
/// A button that shows `text` and opens a popup. Call `ImGui::EndPopup` where it returns true.
bool dropDown(const char *id, llvm::StringRef text, float maxWidth = 1e9F);
/// A one-line text box, named `id` in tests. A `width` of 0 fills the row.
bool textField(const char *id, llvm::StringRef hint, std::string &text, float width = 0,
               ImGuiInputTextFlags flags = 0);
/// A button over which the caller paints.
bool blankButton(llvm::StringRef name, ImVec2 size, ImU32 fill, ImU32 hoveredFill);
/// A row of a list, as wide as the pane, over which the caller paints. Returns whether it was
/// chosen; `ImGui::GetItemRectMin` says where it is.
bool listRow(llvm::StringRef name, bool selected, float height);
/// Continues the line so that something `width` wide ends at the pane's right edge.
void alignRight(float width);
/// Continues the line if something `width` wide has room on it.
void sameLineIfFits(float width);
float buttonWidth(llvm::StringRef text);

/// Fills the rest of a pane that has nothing to show with what would fill it. Returns whether the
/// button, if `action` names one, was pressed.
bool emptyState(llvm::StringRef title, llvm::StringRef hint, llvm::StringRef action = {});

/// Fills the rest of a pane with a request that has not succeeded: a spinner with Cancel, or what
/// went wrong with Try again.
enum class ProgressChoice : uint8_t { None, Cancel, TryAgain };
ProgressChoice progressView(const Progress &progress);

/// The answer to `request`, or null after showing its progress:
///
///     if (const auto *ops = answerOrProgress(run, WhyRequest{step})) ...
template <class RunType, class Request>
const typename Request::Answer *answerOrProgress(RunType &run, const Request &request) {
  const auto &reply = run.ask(request);
  if (reply.answer())
    return reply.answer();
  ProgressChoice choice = progressView(reply);
  if (choice == ProgressChoice::Cancel)
    run.cancel();
  else if (choice == ProgressChoice::TryAgain)
    run.forget(request);
  return nullptr;
}

/// A centred modal dialog, shown while `open` holds; Escape clears it. `size` is before scaling,
/// and a height of 0 fits the content. Call `endDialog` where it returns true. A dialog that opens
/// later takes its place for a while.
bool beginDialog(const char *title, bool &open, ImVec2 size);
void endDialog();

/// Paints one line at `at`, cut with an ellipsis at `maxWidth`, and returns its width.
float paintText(ImVec2 at, llvm::StringRef text, ImU32 color, Font font = Font::Text,
                float maxWidth = 1e9F);
void paintWrapped(ImVec2 at, llvm::StringRef text, ImU32 color, Font font, float width);
float textWidth(llvm::StringRef text, Font font = Font::Text);
/// Paints a badge that ends at `right` and is centred on its height. Returns its width.
float paintBadge(ImVec2 right, llvm::StringRef text, Tone tone);
void paintSpinner(ImVec2 centre);
/// It points down if `open`, else to the right.
void paintChevron(ImVec2 centre, bool open, ImU32 color);

/// Whether a chord such as `Left` or `Ctrl+Enter` that no command took was pressed for this frame.
/// Use it in place of ImGui's key functions, which differ between versions.
bool keyPressed(llvm::StringRef chord);
void copyToClipboard(llvm::StringRef text);

/// Names the item just drawn, or a rectangle, and what it shows, for UI tests. See test/ui/Ui.h.
void probe(llvm::StringRef name, llvm::StringRef text = {});
void probe(llvm::StringRef name, llvm::StringRef text, ImVec2 min, ImVec2 max);

} // namespace tilescope::gui
