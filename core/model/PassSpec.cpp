#include "core/model/PassSpec.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

std::string PassSpec::text() const {
  std::string result;
  for (const std::string &anchor : anchors)
    result += anchor + "(";
  result += name;
  if (!options.empty())
    result += "{" + options + "}";
  result.append(anchors.size(), ')');
  return result;
}

std::string pipelineText(llvm::ArrayRef<PassSpec> passes) {
  auto texts = llvm::map_range(passes, [](const PassSpec &pass) { return pass.text(); });
  return "builtin.module(" + llvm::join(llvm::to_vector(texts), ",") + ")";
}

} // namespace tilescope
