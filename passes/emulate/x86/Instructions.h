// The x86 instructions behind the `amx` and `x86vector` dialects, in portable C++ after Intel's
// manual. Compiled code calls them with the operands of the LLVM intrinsic in a `Operands`.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"

#include <cstdint>
#include <cstring>

namespace tilescope::x86 {

/// A vector, a number, a pointer, or a mask with one bit for each lane. A tile is a `Tile *`.
struct Register {
  alignas(64) unsigned char bytes[64];

  template <class T>
  T get(size_t lane = 0) const {
    T value;
    std::memcpy(static_cast<void *>(&value), bytes + lane * sizeof(T), sizeof(T));
    return value;
  }
  template <class T>
  void set(size_t lane, T value) {
    std::memcpy(bytes + lane * sizeof(T), &value, sizeof(T));
  }
  bool bit(size_t lane) const { return bytes[lane / 8] >> lane % 8 & 1; }
};

struct Tile {
  Register rows[16];
  uint16_t rowCount, rowBytes;
};

struct Operands {
  /// For an instruction that makes a tile, the caller puts the tile's address in `out[0]`.
  Register out[2];
  Register in[6];
  /// Of the first result, where that is a vector.
  uint32_t lanes, laneBytes;
};

struct Instruction {
  /// The CPU features, as LLVM spells them, any one of which provides the instruction.
  llvm::SmallVector<llvm::StringRef, 2> features;
  void (*execute)(Operands &frame);

  bool usesTiles() const { return features.front().starts_with("amx-"); }
};

/// By the intrinsic's name, without the suffix of an overload.
using InstructionTable = llvm::StringMap<Instruction>;

void addTileInstructions(InstructionTable &table);
void addVectorInstructions(InstructionTable &table);

} // namespace tilescope::x86
