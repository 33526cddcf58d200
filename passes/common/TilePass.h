// What the packing and CPU passes are built from: a pass base, and patterns that are functions.
#pragma once

#include "core/base/Error.h"
#include "core/model/Machine.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"

namespace tilescope {

/// Adds the dialects whose ops these passes make.
void insertTileDialects(mlir::DialectRegistry &registry);

/// A pass on any op. `Derived` has static `argument` and `description` strings and a member
/// `llvm::Error apply()`, whose error fails the pass. It may also make ops of `Dialects`.
template <class Derived, class... Dialects>
struct TilePass : mlir::OperationPass<> {
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): `TargetPass` stands in between.
  TilePass() : OperationPass(id()) {}
  llvm::StringRef getName() const override { return Derived::argument; }
  llvm::StringRef getArgument() const override { return Derived::argument; }
  llvm::StringRef getDescription() const override { return Derived::description; }
  std::unique_ptr<Pass> clonePass() const override { return std::make_unique<Derived>(); }
  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    insertTileDialects(registry);
    (registry.insert<Dialects>(), ...);
  }
  void runOnOperation() override {
    if (llvm::Error error = static_cast<Derived *>(this)->apply()) {
      mlir::emitError(getOperation()->getLoc())
          << Derived::argument << ": " << llvm::toString(std::move(error));
      signalPassFailure();
    }
  }

private:
  static mlir::TypeID id() {
    static mlir::SelfOwningTypeID owned;
    return owned;
  }
};

/// A pass with a `target` option. `Derived` has `llvm::Error applyFor(const Machine &)`.
template <class Derived, class... Dialects>
struct TargetPass : TilePass<Derived, Dialects...> {
  mlir::Pass::Option<std::string> target{*this, "target", llvm::cl::desc("The CPU to compile for"),
                                         llvm::cl::init("native")};
  llvm::Error apply() {
    llvm::Expected<Machine> cpu = Machine::named(target);
    return cpu ? static_cast<Derived *>(this)->applyFor(*cpu) : cpu.takeError();
  }

private:
  TargetPass() = default;
  friend Derived;
};

/// Patterns that are tried on the ops which exist when `apply` starts, and on no op that they make.
/// The rest of the IR is neither folded nor reordered, so a step shows only its own work.
class Rewrites {
public:
  explicit Rewrites(mlir::Operation *root) : root(root), patterns(root->getContext()) {}

  /// `rewrite(op, rewriter)` returns its reason for declining as an error, before it changes
  /// anything. It is tried on the ops that `wanted` accepts. Earlier patterns are tried first.
  template <class Op, class Rewrite>
  Rewrites &add(llvm::StringLiteral name, Rewrite rewrite, bool (*wanted)(Op) = nullptr) {
    return addPattern(
        name,
        [wanted](mlir::Operation *op) {
          auto typed = llvm::dyn_cast<Op>(op);
          return typed && (!wanted || wanted(typed));
        },
        [rewrite](mlir::Operation *op, mlir::PatternRewriter &rewriter) -> llvm::Error {
          return rewrite(llvm::cast<Op>(op), rewriter);
        });
  }

  /// For patterns written in the ordinary way. They are tried on each `Op`.
  template <class Op>
  mlir::RewritePatternSet &setFor() {
    filters.emplace_back(llvm::IsaPred<Op>);
    return patterns;
  }
  enum class Order { ProducersFirst, UsersFirst };
  llvm::Error apply(Order order = Order::ProducersFirst);

private:
  using Filter = std::function<bool(mlir::Operation *)>;
  using Function = std::function<llvm::Error(mlir::Operation *, mlir::PatternRewriter &)>;
  struct FunctionPattern;
  Rewrites &addPattern(llvm::StringRef name, const Filter &wanted, Function rewrite);

  mlir::Operation *root;
  mlir::RewritePatternSet patterns;
  std::vector<Filter> filters;
};

/// Erases `op` if it is unused and free of effects, and then likewise the ops that fed it.
void eraseIfDead(mlir::RewriterBase &rewriter, mlir::Operation *op);

/// Replaces `op`, and erases the ops that only it used.
void replaceAndPrune(mlir::RewriterBase &rewriter, mlir::Operation *op, mlir::ValueRange values);

/// Runs stock passes on `root` as a part of the current step.
llvm::Error runStockPasses(mlir::Operation *root, llvm::StringRef pipeline);

/// Adds the dialects that the passes of `pipeline` make.
void insertDialectsOf(llvm::StringRef pipeline, mlir::DialectRegistry &registry);

} // namespace tilescope
