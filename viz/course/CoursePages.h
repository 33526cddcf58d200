// Lessons as web pages.
#pragma once

#include "viz/course/Exhibit.h"

namespace tilescope::viz {

/// A lesson's page within a site.
struct SiteEntry {
  /// Beside the index.
  std::string file;
  std::string title, summary;
  size_t pages = 0;
};

constexpr const char *indexFile = "index.html";

/// The other pages that a lesson's page may link to.
struct Neighbours {
  bool hasIndex = false;
  std::optional<SiteEntry> next;
};

/// One HTML file that loads nothing and runs no script but its own.
std::string lessonPage(const ExhibitedLesson &lesson, const Neighbours &neighbours = {});
std::string indexPage(llvm::ArrayRef<SiteEntry> lessons);

} // namespace tilescope::viz
