// Messages in which each line that is cited is a link. `paragraph` and `callout` draw them.
#pragma once

#include "app/gui/widgets/Wrapping.h"
#include "core/model/LineText.h"
#include "core/model/StepRef.h"

#include <optional>

namespace tilescope::gui {

/// Paints `text` as `wrappedAtSpaces` breaks it, and returns its size.
ImVec2 paintLinked(ImVec2 at, llvm::StringRef text, ImU32 color, Font font, float width);

struct ClickedLine {
  uint32_t line = 0;
  bool printed = false;
  std::string file;
  /// The step that its message is about, where that is not the selected one.
  std::optional<StepRef> step;
};
/// The link that was clicked in this frame, once.
std::optional<ClickedLine> takeClickedLine();

/// While it lives, messages are about that step.
class AboutStep {
public:
  explicit AboutStep(StepRef step);
  AboutStep(const AboutStep &) = delete;
  ~AboutStep();
};

} // namespace tilescope::gui
