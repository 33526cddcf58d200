// What x86-64's instructions do, read from their AT&T syntax.
#include "core/engine/measure/InstructionSet.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace tilescope {
namespace {

/// `name` lacks the `v` of AVX.
InstructionKind::Work workOf(llvm::StringRef name, bool readsMemory) {
  if (startsWithAny(name, {"fmadd", "fmsub", "fnmadd", "fnmsub", "dp", "pdp", "pmadd", "tdp"}))
    return InstructionKind::MultiplyAdd;
  if (startsWithAny(name, {"mul", "pmul"}))
    return InstructionKind::Multiply;
  if (startsWithAny(name, {"add", "sub", "padd", "psub"}))
    return InstructionKind::Add;
  // The load unit spreads and widens what it reads.
  if (holdsAny(name, {"broadcast", "dup", "pmovsx", "pmovzx"}))
    return readsMemory ? InstructionKind::None : InstructionKind::Shuffle;
  if (holdsAny(name, {"blendm", "blendv"}))
    return InstructionKind::None;
  if (holdsAny(name,
               {"shuf", "perm", "unpck", "insert", "extract", "pinsr", "pextr", "blend", "align",
                "movlh", "movhl", "movhp", "compress", "expand", "pack", "lldq", "rldq"}))
    return InstructionKind::Shuffle;
  if (holdsAny(name, {"div", "sqrt", "max", "min", "rcp", "round", "rndscale", "cvt", "hadd",
                      "scalef", "abs"}))
    return InstructionKind::OtherArithmetic;
  return InstructionKind::None;
}

uint32_t elementBitsOf(llvm::StringRef name, bool onFloats) {
  if (name.starts_with("pdpb") || name.starts_with("pmaddub"))
    return 8;
  if (name.contains("bf16") || startsWithAny(name, {"pdpw", "pmaddwd"}))
    return 16;
  switch (name.back()) {
  case 'b':
    return 8;
  case 'h':
  case 'w':
    return 16;
  case 'q':
    return 64;
  case 'd':
    return onFloats ? 64 : 32;
  default:
    return 32;
  }
}

InstructionKind kindOf(llvm::StringRef mnemonic, llvm::StringRef operands) {
  InstructionKind kind;
  kind.multipliesIntegers = mnemonic.starts_with("imul");
  kind.onTiles = operands.contains("%tmm") || mnemonic.contains("tile");
  kind.bits = operands.contains("%zmm")   ? 512
              : operands.contains("%ymm") ? 256
              : operands.contains("%xmm") ? 128
                                          : 0;
  if (!kind.bits && !kind.onTiles)
    return kind;
  llvm::StringRef name = mnemonic;
  name.consume_front("v");
  kind.work = workOf(name, operands.contains('('));
  if (!kind.computes())
    return kind;
  kind.converts = name.starts_with("cvt");
  kind.onFloats = !startsWithAny(name, {"p", "tdp"});
  kind.scalar =
      kind.onFloats && (name.ends_with("ss") || name.ends_with("sd") || name.ends_with("sh"));
  // A tile's size is not in the instruction, so it counts as one element.
  uint32_t lanes = kind.scalar || kind.onTiles ? 1 : kind.bits / elementBitsOf(name, kind.onFloats);
  kind.operations = lanes * (kind.work == InstructionKind::MultiplyAdd ? 2 : 1);
  return kind;
}

std::optional<Address> addressOf(llvm::StringRef operands) {
  if (!operands.contains('('))
    return std::nullopt;
  auto [before, rest] = operands.split('(');
  Address address;
  llvm::to_integer(before.substr(before.rfind(' ') + 1), address.displacement);
  for (llvm::StringRef part : llvm::split(rest.split(')').first, ','))
    if (part.consume_front("%"))
      address.registers.push_back(part);
  return address;
}

/// Intel's syntax names the size of each operand in memory.
uint32_t bytesAccessed(llvm::StringRef intelSyntax, const InstructionKind &kind) {
  llvm::StringRef before = intelSyntax.split(" ptr").first;
  uint32_t each = llvm::StringSwitch<uint32_t>(before.substr(before.find_last_of(" \t") + 1))
                      .Case("byte", 1)
                      .Case("word", 2)
                      .Case("dword", 4)
                      .Case("xmmword", 16)
                      .Case("ymmword", 32)
                      .Case("zmmword", 64)
                      .Default(8);
  return std::max(each, intelSyntax.contains("gather") ? kind.bits / 8 : 0);
}

Registered<InstructionSet>
    instructions({.architecture = llvm::Triple::x86_64,
                  .kindOf = kindOf,
                  .addressOf = addressOf,
                  .bytesAccessed = bytesAccessed,
                  .stackPointer = "rsp",
                  .framePointers = {{"%rsp, %rbp", "rbp"}, {"%rsp, %rbx", "rbx"}},
                  .fmaFeature = "fma",
                  .tileRegisters = 8,
                  .modelled = true});

} // namespace
} // namespace tilescope
