#include "core/model/TargetDescriptor.h"

#include "core/model/BackendId.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

bool holdsTargetWord(llvm::StringRef text, std::vector<std::string> TargetDescriptor::*list) {
  return llvm::any_of(Registered<TargetDescriptor>::all(), [&](const TargetDescriptor &target) {
    return llvm::any_of(target.*list, [&](llvm::StringRef word) { return text.contains(word); });
  });
}

const std::vector<Preset> &allPresets() {
  static const std::vector<Preset> all = ofAllTargets(&TargetDescriptor::presets);
  return all;
}

std::vector<std::string> presetNames() {
  std::vector<std::string> names;
  for (const Preset &preset : allPresets())
    names.push_back(preset.name);
  return names;
}

const Preset *findPreset(llvm::StringRef name) {
  auto found = std::ranges::find(allPresets(), name, &Preset::name);
  return found == allPresets().end() ? nullptr : &*found;
}

std::string backendChoices() {
  std::vector<std::string> names{"auto", BackendId::native().name, BackendId::emulated().name};
  llvm::append_range(names, ofAllTargets(&TargetDescriptor::backends));
  return llvm::join(names, ", ");
}

bool mayHaveConflicts(llvm::StringRef text) {
  return llvm::any_of(Registered<TargetDescriptor>::all(), [&](const TargetDescriptor &target) {
    return !target.conflictDialect.empty() && text.contains(target.conflictDialect);
  });
}

const ConflictPasses *findRepairPass(llvm::StringRef name) {
  for (const TargetDescriptor &target : Registered<TargetDescriptor>::all())
    if (!name.empty() && target.conflictPasses.repair == name)
      return &target.conflictPasses;
  return nullptr;
}

} // namespace tilescope
