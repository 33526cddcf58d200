#include "app/cli/Environment.h"

#include <csignal>
#include <cstdlib>
#include <initializer_list>

namespace tilescope {

void prepareProcess() {
  // A write to a closed pipe, or past `ulimit -f`, then fails as any other does.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Only an absolute path counts in these. LLVM and Mesa would take any other from the current
  // folder, and write there.
  for (const char *name : {"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
                           "XDG_STATE_HOME", "XDG_RUNTIME_DIR"})
    if (const char *path = std::getenv(name); path && path[0] != '/')
      unsetenv(name);
}

} // namespace tilescope
