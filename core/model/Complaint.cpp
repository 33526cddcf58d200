#include "core/model/Complaint.h"

#include "core/base/Error.h"
#include "core/model/Conflict.h"

namespace tilescope {

std::string sortOf(const Conflict &conflict) {
  return formatText("{0} {1} {2}", static_cast<int>(conflict.cause), conflict.level, conflict.note);
}

} // namespace tilescope
