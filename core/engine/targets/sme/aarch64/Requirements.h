// What SME code asks of the machine that runs it.
#pragma once

#include "mlir/IR/Operation.h"

namespace tilescope::aarch64 {

/// The instruction that an op becomes, or that the loop which it becomes repeats.
struct SmeInstruction {
  enum class Kind : uint8_t { OuterProduct, Load, Store, Write, Read, Zero, SelectPredicate };
  Kind kind = Kind::OuterProduct;
  /// `fmopa`, `usmops`, `ld1w`, `mova`.
  std::string mnemonic;
  /// The size of the tile's elements, and of those of an outer product's sources.
  int64_t tileBytes = 1, sourceBytes = 1;
  bool vertical = false;

  int64_t ways() const { return tileBytes / sourceBytes; }
  bool isFloat() const { return llvm::StringRef(mnemonic).contains("fmop"); }
  /// As LLVM names it: `sme`, `sme2`, `sme-f64f64`.
  std::string feature() const;
  /// `4-way smopa of 8-bit elements`, `vertical ld1q`.
  std::string text() const;
  auto operator<=>(const SmeInstruction &) const = default;
};

/// For an `arm_sme` op or intrinsic, or `psel`. Absent where there is no such instruction.
std::optional<SmeInstruction> instructionOf(mlir::Operation *op);

/// The attribute that sets a function's mode, without its `arm_`, or empty.
llvm::StringRef streamingModeOf(mlir::Operation *function);
llvm::StringRef zaModeOf(mlir::Operation *function);

/// Something that is needed, and the first op that needs it.
struct Need {
  std::string name, reason;
  mlir::Operation *op;
};

/// The architecture features that `function` needs, by LLVM's names.
std::vector<Need> featuresOf(mlir::Operation *function);
/// The support routines of the SME calling convention that its machine code may call.
std::vector<Need> abiRoutinesOf(mlir::Operation *function);

} // namespace tilescope::aarch64
