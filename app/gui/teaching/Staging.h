// How a pane takes on the state that a lesson's page gives it.
#pragma once

#include "app/gui/Extensions.h"
#include "core/session/queries/Lessons.h"

namespace tilescope::gui {

/// Called between frames for each page, whichever pane that shows, once the selection is made. It
/// drops what the reader or another page has set.
struct PaneSetter {
  std::function<llvm::Error(App &, const LessonPage &, const StagedPage &)> set;
};

/// For a mistake in the page that a pane finds only later.
void blamePage(App &app, llvm::Error error);

/// Puts the window's one `T` back to how it began.
template <class T>
T &renew(App &app) {
  T &state = app.state<T>();
  std::destroy_at(&state);
  return *std::construct_at(&state);
}

/// The setter of a pane of which a page says nothing.
template <class T>
llvm::Error renewForPage(App &app, const LessonPage &, const StagedPage &) {
  renew<T>(app);
  return llvm::Error::success();
}

} // namespace tilescope::gui
