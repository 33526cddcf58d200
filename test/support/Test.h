// What every test includes. It hides the differences between Catch2 2 and 3.
#pragma once

#include "test/tools/Tools.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

/// Ends the test, which CTest then reports as skipped.
#define SKIP_UNLESS(condition, reason)                                                             \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      llvm::errs() << "SKIPPED: " << (reason) << "\n";                                             \
      return;                                                                                      \
    }                                                                                              \
  } while (false)

/// Checks that a string holds `part`, and shows the string where it does not.
#define CHECK_HOLDS(text, part)                                                                    \
  do {                                                                                             \
    const std::string &checkedText = std::string(text);                                            \
    INFO(checkedText);                                                                             \
    CHECK(llvm::StringRef(checkedText).contains(part));                                            \
  } while (false)

namespace tilescope::test {

/// The value, or a failed test that shows the error.
template <class T>
T unwrap(llvm::Expected<T> value) {
  if (!value)
    FAIL(llvm::toString(value.takeError()));
  return std::forward<T>(*value);
}

/// The error's message, or empty.
template <class T>
std::string errorOf(llvm::Expected<T> value) {
  return llvm::toString(value.takeError());
}

} // namespace tilescope::test
