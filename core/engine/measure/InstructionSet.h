// What a profile needs to know of an architecture's instructions. A target registers its own.
#pragma once

#include "core/base/Registered.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/TargetParser/Triple.h"

namespace tilescope {

/// What an instruction does to data.
struct InstructionKind {
  enum Work : uint8_t {
    /// It moves data as it is, or works on general registers.
    None,
    Shuffle,
    MultiplyAdd,
    Multiply,
    Add,
    OtherArithmetic
  };

  Work work = None;
  bool onFloats = false, scalar = false;
  /// A product in general registers, which may be of data or of an address.
  bool multipliesIntegers = false;
  /// It turns numbers into another type.
  bool converts = false;
  /// It uses a matrix unit's registers.
  bool onTiles = false;
  /// Of its widest vector register, or 0.
  uint32_t bits = 0;
  /// With a multiply-add as two.
  uint32_t operations = 0;

  bool computes() const { return work >= MultiplyAdd; }
  bool multiplies() const { return work == MultiplyAdd || work == Multiply; }
};

/// An operand in memory.
struct Address {
  int64_t displacement = 0;
  llvm::SmallVector<llvm::StringRef, 2> registers;
};

/// Its functions read instructions as LLVM prints them.
struct InstructionSet {
  llvm::Triple::ArchType architecture;
  /// What the disassembler is told in place of the machine's features, or null.
  const char *features = nullptr;
  InstructionKind (*kindOf)(llvm::StringRef mnemonic, llvm::StringRef operands);
  std::optional<Address> (*addressOf)(llvm::StringRef operands);
  /// It gets the instruction in LLVM's second syntax for the architecture.
  uint32_t (*bytesAccessed)(llvm::StringRef otherSyntax, const InstructionKind &kind);
  llvm::StringRef stackPointer;
  /// How the operands start with which a prologue points a register at its frame, and its name.
  std::vector<std::pair<llvm::StringRef, llvm::StringRef>> framePointers;
  /// The feature that a CPU needs for FMA, or null where all have it.
  const char *fmaFeature = nullptr;
  /// How many matrix registers it has, where their number is fixed.
  uint32_t tileRegisters = 0;
  /// Whether LLVM's models of its CPUs are good enough to give cycles.
  bool modelled = false;
};

inline bool startsWithAny(llvm::StringRef text, std::initializer_list<llvm::StringRef> words) {
  return llvm::any_of(words, [&](llvm::StringRef word) { return text.starts_with(word); });
}

inline bool holdsAny(llvm::StringRef text, std::initializer_list<llvm::StringRef> words) {
  return llvm::any_of(words, [&](llvm::StringRef word) { return text.contains(word); });
}

} // namespace tilescope
