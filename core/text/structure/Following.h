#pragma once

#include "core/text/structure/Pairing.h"

namespace tilescope {

/// Some ops on their way through steps, with a lead: the relative that best stands for the first.
class Trail {
public:
  /// From `first` up to `end`.
  Trail(const KeyedOps &step, Structure::Id first, Structure::Id end);

  void advance(const KeyedOps &from, const KeyedOps &to);

  /// Empty once they are gone.
  Kin kin;
  Structure::Id lead;

private:
  std::string name;
  bool multiplies;
};

} // namespace tilescope
