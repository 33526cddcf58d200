#pragma once

#include "core/base/Fields.h"

#include <string>
#include <vector>

namespace tilescope {

struct PassOption {
  std::string name;
  /// Such as `<int>`; empty for a switch.
  std::string valueHint;
  std::string description;
  std::string defaultValue;
  /// The words that an option with a fixed set of values takes.
  std::vector<std::string> choices;
  TILESCOPE_FIELDS(name, valueHint, description, defaultValue, choices)
};

struct PassEntry {
  std::string name;
  std::string description;
  /// Whether it expands into other passes, as a preset does.
  bool isPipeline = false;
  std::vector<PassOption> options;
  TILESCOPE_FIELDS(name, description, isPipeline, options)
};

/// Every registered pass and pipeline, by name.
struct CatalogRequest {
  static constexpr const char *name = "catalog";
  using Answer = std::vector<PassEntry>;
};

} // namespace tilescope
