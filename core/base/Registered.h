#pragma once

#include <algorithm>
#include <source_location>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace tilescope {

/// Lets a feature add itself to a table from its own file:
///
///     static Registered<CommandEntry> steps({"steps", "List the steps", ...});
///     for (const CommandEntry &entry : Registered<CommandEntry>::all()) ...
///
/// A table is sorted by its entries' `order`, where they have one, and then by the file and line
/// that register them. So it is the same in whatever order the program was linked.
template <class Entry>
class Registered {
public:
  explicit Registered(Entry entry, std::source_location where = std::source_location::current()) {
    static std::vector<Key> keys;
    Key key{orderOf(entry), where.file_name(), where.line()};
    auto place = std::ranges::upper_bound(keys, key);
    all().insert(all().begin() + (place - keys.begin()), std::move(entry));
    keys.insert(place, key);
  }

  static std::vector<Entry> &all() {
    static std::vector<Entry> entries;
    return entries;
  }

private:
  using Key = std::tuple<int, std::string_view, unsigned>;

  static int orderOf(const Entry &entry) {
    if constexpr (requires { entry.order; })
      return entry.order;
    return 0;
  }
};

} // namespace tilescope
