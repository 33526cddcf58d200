// All that generic code knows of a target. The window links no MLIR, so the half that works on live
// IR is registered apart, as the `TargetHooks` of core/engine/targets.
#pragma once

#include "core/base/Registered.h"

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tilescope {

/// A pipeline that a `PresetRegistration` of the same name builds.
struct Preset {
  std::string name;
  /// A few words for the menu.
  std::string summary;
  /// A file that names no pipeline gets the last preset that its ops choose, or else the first.
  std::string chosenByDialect;
  bool chosenByScalableVectors = false;
  /// Whether a sweep can vary its options `block-factors` and `tile-sizes`.
  bool hasBlocks = false, hasTiles = false;
};

struct CpuFeature {
  /// As LLVM names it, and as the user reads it.
  std::string name, label;
};

struct ConflictPasses {
  /// The pass that `ConflictRepair::pass` gives options to.
  std::string repair;
  /// The pass that lowers the conversions which a repair adds, and a whole pipeline that has it.
  std::string lowerConversions, fallbackPipeline;
};

/// `static Registered<TargetDescriptor> target({.order = 50, .presets = {...}});`
struct TargetDescriptor {
  /// Its place in menus and lists.
  int order = 0;
  std::vector<Preset> presets;
  /// What its presets look for in the host's CPU.
  std::vector<CpuFeature> cpuFeatures;
  /// The back ends that its hooks add.
  std::vector<std::string> backends;
  /// A step whose text names this dialect may have conflicts. Empty where the target finds none.
  std::string conflictDialect;
  ConflictPasses conflictPasses;
};

/// Those of all targets, in order. Call it only once `main` has begun, when all are registered.
const std::vector<Preset> &allPresets();
std::vector<std::string> presetNames();
/// Null where there is none.
const Preset *findPreset(llvm::StringRef name);

/// All that `--backend` takes, with commas between.
std::string backendChoices();

bool mayHaveConflicts(llvm::StringRef text);
/// The passes among which `name` is the one that repairs, or null.
const ConflictPasses *findRepairPass(llvm::StringRef name);

} // namespace tilescope
