#include "core/base/Registered.h"

#include "test/support/Test.h"

using namespace tilescope;

namespace {

template <int table>
struct Entry {
  int order;
  char name;
};

/// Registers four entries in the order of `names`, and returns the order of the table.
template <int table>
std::string sortedAfter(std::string_view names) {
  auto early = std::source_location::current();
  auto late = std::source_location::current();
  std::map<char, std::pair<int, std::source_location>> keys{
      {'a', {1, late}}, {'b', {2, early}}, {'c', {2, late}}, {'d', {3, early}}};
  for (char name : names) [[maybe_unused]]
    Registered<Entry<table>> entry({keys[name].first, name}, keys[name].second);
  std::string sorted;
  for (const Entry<table> &entry : Registered<Entry<table>>::all())
    sorted += entry.name;
  return sorted;
}

} // namespace

TEST_CASE("link order: a registry goes by order and then by place, whatever came first") {
  CHECK(sortedAfter<0>("abcd") == "abcd");
  CHECK(sortedAfter<1>("dcba") == "abcd");
  CHECK(sortedAfter<2>("cadb") == "abcd");
}
