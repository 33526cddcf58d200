// What AArch64's instructions do.
#include "core/engine/measure/InstructionSet.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

InstructionKind kindOf(llvm::StringRef mnemonic, llvm::StringRef operands) {
  InstructionKind kind;
  llvm::StringRef first = operands.ltrim("{ ");
  bool onVectors = startsWithAny(first, {"v", "z", "q"});
  kind.multipliesIntegers = !onVectors && (mnemonic == "madd" || mnemonic == "mul");
  kind.onTiles = operands.contains("za");
  kind.onFloats = startsWithAny(mnemonic, {"f", "bf"});
  if (!onVectors && !kind.onFloats)
    return kind;
  kind.bits = 128;
  if (holdsAny(mnemonic, {"mla", "mls", "mad", "msub", "dot", "mop"}))
    kind.work = InstructionKind::MultiplyAdd;
  else if (mnemonic.contains("mul"))
    kind.work = InstructionKind::Multiply;
  else if (holdsAny(mnemonic, {"add", "sub"}))
    kind.work = InstructionKind::Add;
  else if (holdsAny(mnemonic, {"div", "sqrt", "max", "min", "cvt", "abs", "neg"}))
    kind.work = InstructionKind::OtherArithmetic;
  else if (startsWithAny(mnemonic, {"zip", "uzp", "trn", "ext", "tbl", "ins", "dup", "rev"}))
    kind.work = InstructionKind::Shuffle;
  if (!kind.computes())
    return kind;
  kind.scalar = !onVectors;
  uint32_t lanes = kind.scalar ? 1 : holdsAny(first.split(',').first, {".2d", ".d"}) ? 2 : 4;
  kind.operations = lanes * (kind.work == InstructionKind::MultiplyAdd ? 2 : 1);
  return kind;
}

std::optional<Address> addressOf(llvm::StringRef operands) {
  if (!operands.contains('['))
    return std::nullopt;
  Address address;
  for (llvm::StringRef part : llvm::split(operands.rsplit('[').second.split(']').first, ',')) {
    part = part.trim();
    if (part.consume_front("#"))
      llvm::to_integer(part, address.displacement);
    else if (part.starts_with("x") || part == "sp")
      address.registers.push_back(part);
  }
  return address;
}

uint32_t bytesAccessed(llvm::StringRef, const InstructionKind &kind) { return kind.bits ? 16 : 8; }

// A function may ask for more than its CPU is known to have, so all instructions are read.
Registered<InstructionSet>
    instructions({.architecture = llvm::Triple::aarch64,
                  .features = "+all",
                  .kindOf = kindOf,
                  .addressOf = addressOf,
                  .bytesAccessed = bytesAccessed,
                  .stackPointer = "sp",
                  .framePointers = {{"x29, sp", "x29"}, {"x19, sp", "x19"}}});

} // namespace
} // namespace tilescope
