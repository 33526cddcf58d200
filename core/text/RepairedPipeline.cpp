#include "core/text/RepairedPipeline.h"

#include "core/model/TargetDescriptor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tilescope {

std::string repairedPipeline(llvm::ArrayRef<PassSpec> passes, uint32_t step,
                             const ConflictRepair &repair) {
  const ConflictPasses *target = findRepairPass(llvm::StringRef(repair.pass).split('{').first);
  assert(target && "a repair's pass is in its target's descriptor");
  llvm::ArrayRef<PassSpec> before = passes.take_front(step);
  std::vector<PassSpec> rest = passes.drop_front(before.size());
  std::erase_if(rest, [&](const PassSpec &pass) { return pass.name == target->repair; });
  bool lowersConversions = llvm::any_of(
      rest, [&](const PassSpec &pass) { return pass.name == target->lowerConversions; });
  bool keepRest = !rest.empty() && (lowersConversions || !repair.converts);

  std::vector<std::string> parts;
  llvm::append_range(parts, llvm::map_range(before, std::mem_fn(&PassSpec::text)));
  parts.push_back(repair.pass);
  if (keepRest)
    llvm::append_range(parts, llvm::map_range(rest, std::mem_fn(&PassSpec::text)));
  else
    parts.push_back(target->fallbackPipeline);
  return llvm::join(parts, ",");
}

} // namespace tilescope
