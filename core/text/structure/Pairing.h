// Which op of one step is which op of another, from their text alone: by location first, and then
// by what an op is and what feeds it.
#pragma once

#include "core/text/structure/Structure.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <map>
#include <optional>

namespace tilescope {

/// Whether an op multiplies, at any level.
bool isProduct(const Structure::Op &op);

/// A step's ops, with what they keep when values and aliases are renumbered.
struct KeyedOps {
  /// `ir` must outlive this.
  explicit KeyedOps(const Structure &ir);

  struct Keys {
    /// Of its location, and of the first place in that. Both are 0 where it has none.
    uint64_t location = 0, place = 0;
    /// Of the types that it states, and of those with its name, attributes and location.
    uint64_t types = 0, text = 0;
    /// Of those, and of the same of what feeds it.
    uint64_t context = 0;
  };
  const Structure &ir;
  std::vector<Keys> keys;
};

/// Ops, and for each whether it was reached only by a guess.
using Kin = std::map<Structure::Id, bool>;

class Pairing {
public:
  /// `to` may be the earlier step. Both must outlive this.
  Pairing(const KeyedOps &from, const KeyedOps &to);

  /// The op of `to` that `op` of `from` still is, or `none`.
  Structure::Id partnerOf(Structure::Id op) const { return partners[op]; }
  /// The ops of `to` that those of `from` are, became or came from.
  Kin follow(const Kin &ops) const;
  /// One of those, and whether it is a guess, at a cost that does not grow with their number.
  std::optional<std::pair<Structure::Id, bool>> firstRelativeOf(Structure::Id op) const;

private:
  using Id = Structure::Id;
  struct Relatives {
    llvm::ArrayRef<Id> ops;
    bool guess = false;
  };

  void pair(Id op, Id other, bool guess);
  void pairInOrder(llvm::function_ref<uint64_t(const KeyedOps &, Id)> keyOf, bool guess);
  void pairMoved(llvm::function_ref<uint64_t(const KeyedOps &, Id)> keyOf);
  void index();
  void findStandIns();
  Relatives copiesOf(Id op) const;
  /// By key, how many ops of `from` without a partner have it.
  using Counts = std::map<uint64_t, size_t>;
  /// `followed` are those whose heirs are wanted together.
  Relatives heirsOf(Id op, const Counts &followed = {}) const;
  /// Of a product's heirs, those that multiply.
  Relatives productHeirsOf(Id op) const;
  Relatives freshWith(uint64_t key, const Counts &followed) const;

  const KeyedOps &from, &to;
  /// By op of `from`, and by op of `to`.
  std::vector<Id> partners, backwards;
  std::vector<bool> guessed;
  /// For an op without a partner, the op that stands where it stood, or `none`.
  std::vector<Id> standIns;
  /// The ops of `to` that have no partner, and all of them, by several keys each.
  std::map<uint64_t, std::vector<Id>> fresh, all;
  Counts orphans;
};

} // namespace tilescope
