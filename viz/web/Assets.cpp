#include "viz/web/Assets.h"

namespace tilescope::viz {
namespace {

constexpr const char *pageStyle =
#include "web/assets/page.css.inc"
    ;
constexpr const char *reportStyle =
#include "web/assets/report.css.inc"
    ;
constexpr const char *lessonStyle =
#include "web/assets/lesson.css.inc"
    ;
constexpr const char *pageScript =
#include "web/assets/page.js.inc"
    ;
constexpr const char *listingScript =
#include "web/assets/listing.js.inc"
    ;
constexpr const char *pictureScript =
#include "web/assets/picture.js.inc"
    ;
constexpr const char *reportScript =
#include "web/assets/report.js.inc"
    ;
constexpr const char *lessonScript =
#include "web/assets/lesson.js.inc"
    ;

Assets withParts(const char *style, const char *script) {
  return {std::string(pageStyle) + style,
          std::string(pageScript) + listingScript + pictureScript + script};
}

} // namespace

Assets reportAssets() { return withParts(reportStyle, reportScript); }
Assets lessonAssets() { return withParts(lessonStyle, lessonScript); }
Assets indexAssets() { return {std::string(pageStyle) + lessonStyle, ""}; }

} // namespace tilescope::viz
