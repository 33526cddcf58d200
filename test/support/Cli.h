// Reads the command line's JSON in tests. A missing key, or a value of another type, fails the
// test.
#pragma once

#include "test/support/Test.h"

namespace tilescope::test {

/// A JSON value that can be indexed.
class Json {
public:
  explicit Json(llvm::json::Value value) : value(std::move(value)) {}

  Json operator[](llvm::StringRef key) const {
    const llvm::json::Value *found = value.getAsObject() ? value.getAsObject()->get(key) : nullptr;
    if (!found)
      FAIL("no key " << key.str() << " in " << dump().substr(0, 2000));
    return Json(*found);
  }
  Json at(size_t index) const {
    REQUIRE(index < size());
    return Json((*value.getAsArray())[index]);
  }
  size_t size() const { return as("an array", value.getAsArray()).size(); }
  std::vector<Json> items() const {
    std::vector<Json> all;
    for (const llvm::json::Value &item : as("an array", value.getAsArray()))
      all.emplace_back(item);
    return all;
  }
  std::string text() const { return as("a string", value.getAsString()).str(); }
  int64_t number() const { return as("an integer", value.getAsInteger()); }
  bool isTrue() const { return as("a boolean", value.getAsBoolean()); }
  bool isNull() const { return value.kind() == llvm::json::Value::Null; }
  std::string dump() const { return llvm::formatv("{0}", value).str(); }

private:
  template <class Maybe>
  std::remove_cvref_t<decltype(*Maybe())> as(const char *kind, Maybe found) const {
    if (!found)
      FAIL(dump().substr(0, 2000) << " is not " << kind);
    return *found;
  }

  llvm::json::Value value;
};

/// What a command prints. It must succeed and print something, or two failures would look alike.
inline std::string outputOf(const std::vector<std::string> &command, llvm::StringRef input = {}) {
  Result result = run(command, input);
  INFO(result.err);
  REQUIRE(result.status == 0);
  REQUIRE(!result.out.empty());
  return result.out;
}

/// Runs `tilescope` with `--json`, and checks its exit status.
inline Json tilescopeJson(std::vector<std::string> arguments, int status = 0,
                          llvm::StringRef input = {}) {
  arguments.insert(arguments.begin(), "tilescope");
  arguments.emplace_back("--json");
  Result result = run(arguments, input);
  INFO(result.err);
  REQUIRE(result.status == status);
  return Json(result.json());
}

} // namespace tilescope::test
