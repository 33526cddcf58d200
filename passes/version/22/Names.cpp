#include "passes/version/Names.h"

namespace tilescope::version {

std::string spelled(llvm::StringRef name) { return name.str(); }

} // namespace tilescope::version
