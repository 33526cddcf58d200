#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

#include <string>

namespace tilescope {

/// A fault in the program being debugged, such as a pass that failed, as opposed to bad usage or
/// input. The command line exits with 1 for a finding and with 2 for any other error.
class Finding : public llvm::ErrorInfo<Finding> {
public:
  static inline char ID = 0;
  explicit Finding(std::string text) : text(std::move(text)) {}
  void log(llvm::raw_ostream &os) const override { os << text; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

private:
  std::string text;
};

/// `llvm::formatv` into a string.
template <class... Args>
std::string formatText(const char *pattern, Args &&...args) {
  return llvm::formatv(pattern, std::forward<Args>(args)...).str();
}

template <class... Args>
llvm::Error makeError(const char *pattern, Args &&...args) {
  return llvm::createStringError(formatText(pattern, std::forward<Args>(args)...));
}

template <class... Args>
llvm::Error makeFinding(const char *pattern, Args &&...args) {
  return llvm::make_error<Finding>(formatText(pattern, std::forward<Args>(args)...));
}

} // namespace tilescope
