#include "app/gui/teaching/LessonPlayer.h"

#include "app/gui/views/Views.h"

namespace tilescope::gui {

llvm::Error startLesson(App &, const std::string &name) {
  return makeError("there is no lesson '{0}'", name);
}

void drawLesson(App &) {}

} // namespace tilescope::gui
