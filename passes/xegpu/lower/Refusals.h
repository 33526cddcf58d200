#pragma once

#include "core/base/Error.h"
#include "passes/xegpu/LayoutMismatch.h"

namespace tilescope::xe {

/// For patterns whose op must not stay: keeps a reason for declining, to fail the pass with.
class Refusals {
public:
  template <class Op>
  auto watching(llvm::Error (*rewrite)(Op, mlir::PatternRewriter &)) {
    return [this, rewrite](Op op, mlir::PatternRewriter &rewriter) -> llvm::Error {
      llvm::Error error = rewrite(op, rewriter);
      if (!error)
        return error;
      const std::string reason = llvm::toString(std::move(error));
      if (first.empty())
        first = describeOp(op) + " cannot be lowered: " + reason;
      return makeError("{0}", reason);
    };
  }

  /// `driver`, if that is an error; else the first refusal, if there was one.
  llvm::Error after(llvm::Error driver) const {
    return driver || first.empty() ? std::move(driver) : makeError("{0}", first);
  }

private:
  std::string first;
};

} // namespace tilescope::xe
