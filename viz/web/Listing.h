// Code as assets/listing.js shows it. A listing is text with a row to a line: a sign (`=`, `+`,
// `-`, or `~` for a gap), the line's number unless that follows from the row before, a colon, and
// the line. Control characters, which are taken out of the line itself, give its tokens their
// looks.
#pragma once

#include "core/model/Snapshot.h"

namespace tilescope::viz {

struct ListingStyle {
  /// Whether each word carries what the glossary says of it.
  bool explained = false;
};

std::string listingOf(const Snapshot &text, ListingStyle style = {});
/// What changed, with a few lines around it. A very long one ends with a row that says so.
std::string listingOfChanges(const Snapshot &before, const Snapshot &after,
                             ListingStyle style = {});

} // namespace tilescope::viz
