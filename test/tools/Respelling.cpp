#include "test/tools/Respelling.h"

#include "core/base/Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"

#include <regex>

namespace tilescope::test {

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> names[] = {
    {"amx.tile", "x86.amx.tile"},
    {"xegpu-blocking", "tile-xegpu-blocking"},
    {"x86vector.avx", "x86.avx"},
    {"transform.apply_patterns.x86vector.", "transform.apply_patterns.x86."},
};

int engineVersion() {
  static const bool is23 =
      LLVM_VERSION_MAJOR == 23 || !llvm::sys::fs::exists(programPath("tilescope-worker"));
  return is23 ? 23 : 22;
}

/// Only at the start of a name, so that `llvm.x86.avx2` stays.
static std::string respelled(llvm::StringRef rest, llvm::StringRef from, llvm::StringRef to) {
  std::string result;
  for (size_t at = 0; (at = rest.find(from)) != llvm::StringRef::npos;) {
    result += rest.take_front(at);
    bool within = !result.empty() &&
                  (result.back() == '.' || result.back() == '-' || llvm::isAlnum(result.back()));
    result += within ? from : to;
    rest = rest.drop_front(at + from.size());
  }
  return result + rest.str();
}

/// MLIR 23's `lower_unpack` has a fifth result.
static std::string withFifthResult(const std::string &text) {
  if (!llvm::StringRef(text).contains(":4 = transform.structured.lower_unpack"))
    return text;
  static const std::regex fourResults(R"(:4( = transform.structured.lower_unpack.*)\))");
  return std::regex_replace(text, fourResults, R"(:5$1, !transform.op<"linalg.copy">))");
}

std::string inEnginesNames(const std::string &text) {
  std::string result = engineVersion() == 23 ? withFifthResult(text) : text;
  for (auto [older, newer] : names)
    if (engineVersion() == 23)
      result = respelled(result, older, newer);
  return result;
}

std::string inTestsNames(const std::string &text) {
  std::string result = text;
  for (auto [older, newer] : names)
    if (engineVersion() == 23)
      result = respelled(result, newer, older);
  return result;
}

} // namespace tilescope::test
