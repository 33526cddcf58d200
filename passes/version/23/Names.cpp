#include "passes/version/Names.h"

#include "llvm/ADT/Twine.h"

namespace tilescope::version {

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> renamed[] = {
    {"amx.", "x86.amx."},
    {"x86vector.", "x86."},
    {"enable-amx", "enable-x86"},
    {"enable-x86vector", "enable-x86"},
};

std::string spelled(llvm::StringRef name) {
  for (auto [before, now] : renamed)
    if (name.consume_front(before))
      return (now + name).str();
  return name.str();
}

} // namespace tilescope::version
