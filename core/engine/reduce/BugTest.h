#pragma once

#include "core/engine/reduce/Symptom.h"

namespace tilescope {

/// A specimen and all that is known of it.
struct Exhibit {
  Specimen specimen;
  Symptom symptom;
  Sighting sighting;
};

/// Writes an exhibit as a lit test, and runs that as its reader would. A hang is watched for
/// `hangSeconds`. It changes the specimen, so use it only in a forked copy of the worker. The
/// reduction lacks what only the search knows.
Reduction writeBugTest(Exhibit &exhibit, const Complaint &complaint, const OptTool &tool,
                       Comparer &comparer, double hangSeconds);

} // namespace tilescope
