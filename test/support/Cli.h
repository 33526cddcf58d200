// Reads the command line's JSON in tests. A missing key fails the test.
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
  size_t size() const { return value.getAsArray() ? value.getAsArray()->size() : 0; }
  std::vector<Json> items() const {
    std::vector<Json> all;
    for (size_t index = 0; index < size(); ++index)
      all.emplace_back((*value.getAsArray())[index]);
    return all;
  }
  std::string text() const { return value.getAsString().value_or("<not a string>").str(); }
  int64_t number() const { return value.getAsInteger().value_or(-1); }
  bool isTrue() const { return value.getAsBoolean().value_or(false); }
  bool isNull() const { return value.kind() == llvm::json::Value::Null; }
  std::string dump() const { return llvm::formatv("{0}", value).str(); }

private:
  llvm::json::Value value;
};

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
