// What the packing and CPU passes are built from: a pass base, and patterns that are functions.
#pragma once

#include "core/base/Error.h"
#include "core/model/Machine.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

namespace tilescope {

/// Adds the dialects whose ops these passes make.
void insertTileDialects(mlir::DialectRegistry &registry);

/// A pass on any op. `Derived` has `argument` and `description` strings and a member
/// `llvm::Error apply()`, whose error fails the pass, or `void apply()`. It may also make ops of
/// `Dialects`.
template <class Derived, class... Dialects>
struct TilePass : mlir::OperationPass<> {
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): `TargetPass` stands in between.
  TilePass() : OperationPass(id()) {}
  llvm::StringRef getName() const override { return self().argument; }
  llvm::StringRef getArgument() const override { return self().argument; }
  llvm::StringRef getDescription() const override { return self().description; }
  /// Options cannot be copied, and MLIR gives the clone their values afterwards.
  std::unique_ptr<Pass> clonePass() const override {
    if constexpr (std::is_default_constructible_v<Derived>)
      return std::make_unique<Derived>();
    else
      return std::make_unique<Derived>(self());
  }
  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    insertTileDialects(registry);
    (registry.insert<Dialects>(), ...);
  }
  void runOnOperation() override {
    if constexpr (std::is_void_v<decltype(static_cast<Derived *>(this)->apply())>)
      static_cast<Derived *>(this)->apply();
    else if (llvm::Error error = static_cast<Derived *>(this)->apply())
      fail(getOperation(), getArgument().str() + ": " + llvm::toString(std::move(error)));
  }

protected:
  /// For a rewrite whose op must not stay: where it declines, the pass fails with `lead` and the
  /// reason.
  template <class Op>
  auto required(const char *lead, llvm::Error (*rewrite)(Op, mlir::PatternRewriter &)) {
    return [=, this](Op op, mlir::PatternRewriter &rewriter) -> llvm::Error {
      std::string reason = llvm::toString(rewrite(op, rewriter));
      if (reason.empty())
        return llvm::Error::success();
      fail(op, lead + reason);
      return makeError("{0}", reason);
    };
  }

  void fail(mlir::Operation *op, const std::string &message) {
    mlir::emitError(op->getLoc(), message);
    signalPassFailure();
  }

private:
  const Derived &self() const { return static_cast<const Derived &>(*this); }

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
  /// anything; one that never declines returns nothing. It is tried on the ops that `wanted`
  /// accepts. Earlier patterns are tried first.
  template <class Op, class Rewrite>
  Rewrites &add(llvm::StringLiteral name, Rewrite rewrite,
                const std::type_identity_t<std::function<bool(Op)>> &wanted = nullptr) {
    return addPattern(
        name,
        [wanted](mlir::Operation *op) {
          auto typed = llvm::dyn_cast<Op>(op);
          return typed && (!wanted || wanted(typed));
        },
        [rewrite](mlir::Operation *op, mlir::PatternRewriter &rewriter) -> llvm::Error {
          if constexpr (std::is_void_v<decltype(rewrite(Op(), rewriter))>) {
            rewrite(llvm::cast<Op>(op), rewriter);
            return llvm::Error::success();
          } else {
            return rewrite(llvm::cast<Op>(op), rewriter);
          }
        });
  }

  /// For patterns written in the ordinary way. They are tried on each of `Ops`.
  template <class... Ops>
  mlir::RewritePatternSet &setFor() {
    filters.emplace_back(llvm::IsaPred<Ops...>);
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

/// Registers a pass without options of its own, which may also make ops of `Dialects`.
template <class... Dialects>
class PlainPass {
public:
  using Text = llvm::StringLiteral;

  /// The pass is one function of the op that it runs on.
  PlainPass(Text argument, Text description,
            const std::function<llvm::Error(mlir::Operation *)> &work) {
    mlir::registerPass([=] { return std::make_unique<Pass>(argument, description, work); });
  }

  /// The pass applies the rewrites that `addTo` adds.
  PlainPass(Text argument, Text description, void (*addTo)(Rewrites &))
      : PlainPass(argument, description, [addTo](mlir::Operation *root) {
          Rewrites rewrites(root);
          addTo(rewrites);
          return rewrites.apply();
        }) {}

private:
  struct Pass : TilePass<Pass, Dialects...> {
    Pass(Text argument, Text description, std::function<llvm::Error(mlir::Operation *)> work)
        : argument(argument), description(description), work(std::move(work)) {}
    llvm::Error apply() { return work(this->getOperation()); }

    Text argument, description;
    std::function<llvm::Error(mlir::Operation *)> work;
  };
};

/// Erases `op` if it is unused and free of effects, and then likewise the ops that fed it.
void eraseIfDead(mlir::RewriterBase &rewriter, mlir::Operation *op);

/// Replaces `op`, and erases the ops that only it used.
void replaceAndPrune(mlir::RewriterBase &rewriter, mlir::Operation *op, mlir::ValueRange values);

/// The name under which the lowering of a loop hands an annotation on to its branch.
constexpr llvm::StringLiteral loopAnnotationName = "loop_annotation";
/// Tells LLVM not to unroll `loop`.
void keepRolled(mlir::Operation *loop, mlir::PatternRewriter &rewriter);

/// Runs stock passes on `root` as a part of the current step.
llvm::Error runStockPasses(mlir::Operation *root, llvm::StringRef pipeline);

/// Adds the dialects that the passes of `pipeline` make.
void insertDialectsOf(llvm::StringRef pipeline, mlir::DialectRegistry &registry);

} // namespace tilescope
