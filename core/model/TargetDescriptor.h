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

/// A difference between MLIR 22 and another version, for which a file may fail to load.
struct VersionChange {
  /// Matches the line and the message, in that order.
  const char *expression;
  const char *age;
  const char *advice;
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
  /// Parts of the names of its matrix products; of its other ops, intrinsics and built-ins that
  /// multiply and add; and of the instructions that do so in its assembly.
  std::vector<std::string> matrixProducts, otherMultiplyAdds, multiplyInstructions;
  /// How its layout attributes start, up to the first `<`.
  std::vector<std::string> layoutAttributes;
  /// Its pipelines that hold `gpu-module-to-binary`.
  std::vector<std::string> binaryPipelines;
  std::vector<VersionChange> versionChanges;
  /// Its part of the glossary, in the form of core/text/glossary.
  const char *terms = "", *passNotes = "";
};

/// One list of all targets, joined: `ofAllTargets(&TargetDescriptor::backends)`.
template <class T>
std::vector<T> ofAllTargets(std::vector<T> TargetDescriptor::*list) {
  std::vector<T> all;
  for (const TargetDescriptor &target : Registered<TargetDescriptor>::all())
    all.insert(all.end(), (target.*list).begin(), (target.*list).end());
  return all;
}

/// Whether `text` contains a word of any target's `list`.
bool holdsTargetWord(llvm::StringRef text, std::vector<std::string> TargetDescriptor::*list);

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
