#include "passes/version/Habits.h"

namespace tilescope::version {

const Habits habits{.vectorizerSeesConstantPadding = true,
                    .vectorizesGenericConvolutions = true,
                    .checkPrefixTakesList = true};

} // namespace tilescope::version
