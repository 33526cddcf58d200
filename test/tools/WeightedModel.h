#pragma once

#include <string>

namespace tilescope::test {

enum class WeightForm : uint8_t { Hex, LowerCaseHex, Resource, List };

/// A chain of matmuls, each by its own seeded f32 weights of `side` x `side`.
std::string weightedModel(int layers, int side, WeightForm form);

} // namespace tilescope::test
