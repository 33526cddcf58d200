#pragma once

#include "core/model/Snapshot.h"

#include <optional>

namespace tilescope {

struct ShapedAttribute {
  std::string text;
  std::vector<int64_t> shape;
};

/// For IR that does not parse: the first layout attribute on `line`, or for line 0 in the whole
/// text, with its aliases spelled out and with the shape of the type that it belongs to.
std::optional<ShapedAttribute> layoutInText(const Snapshot &text, uint32_t line);

} // namespace tilescope
