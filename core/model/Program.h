#pragma once

#include "core/model/Capability.h"
#include "core/model/PassSpec.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

/// MLIR text or bytecode, and the file name that its locations carry.
struct Source {
  std::string name;
  std::string bytes;
  bool operator==(const Source &) const = default;
  TILESCOPE_FIELDS(JSON_AS(name, source), NO_JSON(bytes))
};

inline bool isBytecode(llvm::StringRef bytes) { return bytes.starts_with("ML\xEFR"); }

/// The machine that presets compile for and that runs imitate.
struct Target {
  /// An LLVM CPU name, or `native`.
  std::string cpu = "native";
  /// The length of scalable vectors.
  uint32_t svlBits = 512;
  uint32_t threads = 1;
  bool operator==(const Target &) const = default;
  TILESCOPE_FIELDS(cpu, JSON_AS(svlBits, svl), threads)
};

/// How the IR is read, as `mlir-opt`'s flags of the same names say.
struct Dialects {
  bool allowUnregistered = false;
  std::vector<std::string> dialectPlugins;
  std::vector<std::string> passPlugins;
  bool operator==(const Dialects &) const = default;
  TILESCOPE_FIELDS(allowUnregistered, NO_JSON(dialectPlugins, passPlugins))
};

/// Who may have a pass start a program or write a file.
enum class Trust : uint8_t {
  Nobody,   ///< The pipeline comes from a file.
  Pipeline, ///< The user gave the pipeline, but not what a transform script asks for.
  File,     ///< The user vouches for the file as well.
};

/// All that a worker needs to rebuild the IR at any step.
struct Program {
  Source source;
  std::vector<PassSpec> passes;
  Target target;
  Dialects dialects;
  /// Without `Passes` the steps were made elsewhere, as in a log, and the worker asks for their
  /// text.
  std::vector<Capability> capabilities = allCapabilities();
  Trust trust = Trust::Nobody;
  /// Differs from one opening to the next, between which other files may have changed.
  uint64_t opening = 0;
  TILESCOPE_FIELDS(JSON_INLINE(source), passes, JSON_INLINE(target), JSON_INLINE(dialects),
                   NO_JSON(capabilities, trust, opening))

  bool has(Capability wanted) const { return llvm::is_contained(capabilities, wanted); }
};

} // namespace tilescope
