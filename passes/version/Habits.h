#pragma once

namespace tilescope::version {

/// Where the versions behave differently, and we explain or imitate them.
struct Habits {
  /// Whether the vectorizer looks at the constants among a `tensor.pad`'s low paddings, and not
  /// only at those that are given by values.
  bool vectorizerSeesConstantPadding;
  /// Whether it takes a 1-D convolution that is written as a `linalg.generic`.
  bool vectorizesGenericConvolutions;
  /// Whether FileCheck's `--check-prefix` takes a list, as `--check-prefixes` does.
  bool checkPrefixTakesList;
};

extern const Habits habits;

} // namespace tilescope::version
