#include "test/tools/Respelling.h"

#include "core/base/Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"

namespace tilescope::test {

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> names[] = {
    {"amx.tile", "x86.amx.tile"},
    {"x86vector.avx", "x86.avx"},
    {"transform.apply_patterns.x86vector.", "transform.apply_patterns.x86."},
};

static bool runsOn23() {
  static const bool does =
      LLVM_VERSION_MAJOR == 23 || !llvm::sys::fs::exists(programPath("tilescope-worker"));
  return does;
}

/// Only at the start of a name, so that `llvm.x86.avx2` stays.
static std::string respelled(llvm::StringRef rest, llvm::StringRef from, llvm::StringRef to) {
  std::string result;
  for (size_t at = 0; (at = rest.find(from)) != llvm::StringRef::npos;) {
    result += rest.take_front(at);
    bool within = !result.empty() && (result.back() == '.' || llvm::isAlnum(result.back()));
    result += within ? from : to;
    rest = rest.drop_front(at + from.size());
  }
  return result + rest.str();
}

std::string inEnginesNames(const std::string &text) {
  std::string result = text;
  for (auto [older, newer] : names)
    if (runsOn23())
      result = respelled(result, older, newer);
  return result;
}

std::string inTestsNames(const std::string &text) {
  std::string result = text;
  for (auto [older, newer] : names)
    if (runsOn23())
      result = respelled(result, newer, older);
  return result;
}

} // namespace tilescope::test
