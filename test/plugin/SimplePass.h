#pragma once

#include "mlir/Pass/Pass.h"

using PassBody = mlir::LogicalResult (*)(mlir::Operation *);

struct SimplePass : mlir::PassWrapper<SimplePass, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SimplePass)
  SimplePass(llvm::StringRef flag, PassBody body) : flag(flag), body(body) {}
  llvm::StringRef getArgument() const override { return flag; }
  void runOnOperation() override {
    if (failed(body(getOperation())))
      signalPassFailure();
  }
  llvm::StringRef flag;
  PassBody body;
};

inline void addPass(llvm::StringRef flag, PassBody body) {
  mlir::registerPass([=] { return std::make_unique<SimplePass>(flag, body); });
}
