// The pieces of a lesson's web page.
#pragma once

#include "viz/course/Exhibit.h"
#include "viz/web/WebPage.h"

namespace tilescope::viz {

void writeRichText(WebPage &page, const RichText &text);

/// `task` is that of the lesson's page, or null. The exhibits must last until `page` is finished.
void writeExhibits(WebPage &page, const Exhibits &exhibits, const ClickTask *task = nullptr);

void writeProfile(WebPage &page, const ProfileRequest::Answer &answer);

} // namespace tilescope::viz
