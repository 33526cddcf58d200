// IR as ops, values and blocks, with no dialect known. `readStructure` makes it from text, and the
// engine from MLIR's own IR, so graphs are written once for both.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Allocator.h"

#include <string>
#include <vector>

namespace tilescope {

/// Ids are indices into its vectors, and lines count from 1. It points into the text that it was
/// read from.
struct Structure {
  using Id = uint32_t;
  using Ids = llvm::SmallVector<Id, 2>;
  static constexpr Id none = UINT32_MAX;

  struct Value {
    /// As its uses spell it, such as `%5#1`, and what to call it in a picture.
    llvm::StringRef name, shownName;
    /// Empty where the text leaves doubt.
    llvm::StringRef type;
    /// The op that defines it or owns its block, and for an argument that block.
    Id op = none, block = none;
    uint32_t line = 0;
    /// For an argument that is bound as in `%sum = %zero`, the value on the right.
    Id initial = none;
    /// Whether it is an argument that a loop hands from one round to the next.
    bool carried = false;
    bool used = false;
  };

  struct Block {
    Id owner = none;
    /// Which of the owner's regions it is in.
    uint32_t region = 0;
    bool isEntry = false;
    Ids arguments, ops;
    /// The ops that branch to it.
    Ids predecessors;
  };

  enum class Role : uint8_t {
    Plain,
    /// A constant, or as good as one, such as `tensor.empty`.
    Leaf,
    Function,
    /// Its regions are loops or branches.
    ControlFlow,
    /// A terminator without operands.
    IdleEnd,
  };

  struct Op {
    llvm::StringRef name;
    /// The symbol that it defines, without its `@`.
    llvm::StringRef symbol;
    Role role = Role::Plain;
    Id parent = none;
    /// The ops after it and before this one are those inside it.
    Id end = 0;
    uint32_t line = 0;
    /// Operands are in the order in which they are written.
    Ids operands, results, blocks;
    /// For a leaf, its value in a word, or empty.
    llvm::StringRef constant;

    // Only text has the rest.

    /// From its name to its first region or its location.
    llvm::StringRef head;
    /// The inside of its `loc(...)`.
    llvm::StringRef location;
    /// The types after its last colon, on both sides of any `->`, `to` or the like.
    llvm::SmallVector<llvm::StringRef, 2> types;
    /// The entries of its dictionaries. A unit attribute has no value.
    std::vector<std::pair<llvm::StringRef, llvm::StringRef>> attributes;

    bool hasAttribute(llvm::StringRef key) const;
  };

  /// In the order of the text. The first holds all others; in text it is on no line.
  std::vector<Op> ops;
  std::vector<Value> values;
  std::vector<Block> blocks;
  /// By `#name` or `!name`, its text.
  llvm::StringMap<llvm::StringRef> aliases;
  /// The first thing that no dialect could make valid, such as a bracket that is never closed or a
  /// value that is never defined. Empty for sound text.
  std::string flaw;
  /// Holds the strings that are no part of the text.
  llvm::BumpPtrAllocator strings;

  size_t opsInside(Id op) const { return ops[op].end - op - 1; }
  bool holds(Id outer, Id inner) const { return outer < inner && inner < ops[outer].end; }
  /// The first op that starts on `line`, else the last that starts before it, else `none`.
  Id opAt(uint32_t line) const;
  /// The op that defines `value`, or `none` for an argument.
  Id definerOf(Id value) const { return values[value].block == none ? values[value].op : none; }
};

/// Reads any text, in time that follows its length.
Structure readStructure(llvm::StringRef text);

} // namespace tilescope
