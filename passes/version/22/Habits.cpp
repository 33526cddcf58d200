#include "passes/version/Habits.h"

namespace tilescope::version {

const Habits habits{.vectorizerSeesConstantPadding = false,
                    .vectorizesGenericConvolutions = false,
                    .checkPrefixTakesList = false};

} // namespace tilescope::version
