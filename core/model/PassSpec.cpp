#include "core/model/PassSpec.h"

#include <algorithm>

namespace tilescope {

std::string PassSpec::text() const { return passListText(*this); }

std::string passListText(llvm::ArrayRef<PassSpec> passes) {
  std::string text;
  llvm::ArrayRef<std::string> open;
  for (const PassSpec &pass : passes) {
    size_t shared = std::ranges::mismatch(open, pass.anchors).in1 - open.begin();
    text.append(open.size() - shared, ')');
    text += text.empty() ? "" : ",";
    open = pass.anchors;
    for (const std::string &anchor : open.drop_front(shared))
      text += anchor + "(";
    text += pass.options.empty() ? pass.name : pass.name + "{" + pass.options + "}";
  }
  return text.append(open.size(), ')');
}

std::string pipelineText(llvm::ArrayRef<PassSpec> passes) {
  return "builtin.module(" + passListText(passes) + ")";
}

} // namespace tilescope
