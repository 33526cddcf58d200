#pragma once

#include "core/base/Fields.h"

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tilescope {

/// Names a way to run a step. It is no enum, since targets add their own. The default value is no
/// back end: none was chosen, or none ran.
struct BackendId {
  /// As `--backend` takes it and results show it.
  std::string name;

  /// The machine's own instructions, whose time is a speed.
  static BackendId native() { return {"native"}; }
  /// The host, with emulators in place of the target's instructions.
  static BackendId emulated() { return {"emulated"}; }
  /// The reference, which compiles nothing.
  static BackendId interpreted() { return {"interpreted"}; }
  /// What the user typed, where `auto` chooses none. The worker refuses one that it does not have.
  static BackendId typed(llvm::StringRef text) { return {text == "auto" ? "" : text.str()}; }

  explicit operator bool() const { return !name.empty(); }
  bool operator==(const BackendId &) const = default;
  TILESCOPE_FIELDS(name)
};

} // namespace tilescope
