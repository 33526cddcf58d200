#pragma once

#include <utility>
#include <vector>

namespace tilescope {

/// Lets a feature add itself to a table from its own file:
///
///     static Registered<CommandEntry> steps({"steps", "List the steps", ...});
///     for (const CommandEntry &entry : Registered<CommandEntry>::all()) ...
///
/// Entries come in link order, so a table whose order matters sorts them.
template <class Entry>
struct Registered {
  explicit Registered(Entry entry) { all().push_back(std::move(entry)); }

  static std::vector<Entry> &all() {
    static std::vector<Entry> entries;
    return entries;
  }
};

} // namespace tilescope
