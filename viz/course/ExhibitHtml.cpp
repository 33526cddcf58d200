#include "viz/course/CourseParts.h"
#include "viz/web/Listing.h"
#include "viz/web/Recording.h"

namespace tilescope::viz {
namespace {

constexpr double pictureBudget = 10e6;

struct ExhibitWriter {
  void operator()(const PictureExhibit &picture) const {
    RecordingPlan plan{.budget = pictureBudget, .offered = picture.offered};
    if (task && picture.isAsked)
      plan.task = *task;
    page.out() << (plan.task ? "<figure class=asked" : "<figure") << " data-picture="
               << page.store([&picture, plan] { return recordPicture(picture.viewer, plan); })
               << "></figure>";
  }

  void operator()(const CodeExhibit &code) const {
    size_t stored = page.store([&code] {
      constexpr ListingStyle style{.explained = true};
      return code.before ? listingOfChanges(*code.before, *code.text, style)
                         : listingOf(*code.text, style);
    });
    page.element("h3", code.title);
    page.out() << (code.title.empty() ? "<div class='code bare'" : "<div class=code")
               << " data-text=" << stored << " data-line=" << code.line << "></div>";
  }

  void operator()(const NoteExhibit &note) const { page.box(note.tone, note.text); }

  void operator()(const StepsExhibit &steps) const {
    page.out() << "<ol class=steps>";
    for (auto [index, row] : llvm::enumerate(steps.rows)) {
      page.out() << (index == steps.current ? "<li aria-current>" : "<li>") << "<b>" << index
                 << "</b>";
      page.element("span", row.name);
      if (row.mark)
        page.badge(row.mark->tone, row.mark->label);
    }
    page.out() << "</ol>";
  }

  void operator()(const ProfileRequest::Answer &answer) const { writeProfile(page, answer); }

  WebPage &page;
  const ClickTask *task;
};

} // namespace

void writeExhibits(WebPage &page, const Exhibits &exhibits, const ClickTask *task) {
  for (const Exhibit &exhibit : exhibits)
    std::visit(ExhibitWriter{page, task}, exhibit);
}

} // namespace tilescope::viz
