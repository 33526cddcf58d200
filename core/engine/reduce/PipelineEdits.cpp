// The edits that shorten the pipeline.
#include "core/engine/reduce/Edits.h"
#include "core/text/PipelineText.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

Edits passEdits(Specimen &specimen, bool keepLast) {
  std::vector<PassSpec> &passes = specimen.passes;
  Edits edits;
  for (size_t count = std::max<size_t>(passes.size(), 1) - 1; count > 0; count /= 2)
    for (size_t first = 0; first + count <= passes.size() - (keepLast ? 1 : 0); first += count)
      edits.emplace_back([&passes, first, count] {
        auto start = passes.begin() + static_cast<ptrdiff_t>(first);
        passes.erase(start, start + static_cast<ptrdiff_t>(count));
      });
  return edits;
}

Edits optionEdits(Specimen &specimen) {
  Edits edits;
  for (PassSpec &pass : specimen.passes) {
    std::vector<std::string> options;
    for (const auto &[name, value] : splitOptions(pass.options))
      options.push_back(value.empty() ? name : name + "=" + value);
    if (options.size() > 1)
      edits.emplace_back([&pass] { pass.options.clear(); });
    for (size_t index = 0; index < options.size(); ++index) {
      std::vector<std::string> others = options;
      others.erase(others.begin() + static_cast<ptrdiff_t>(index));
      edits.emplace_back([&pass, others] { pass.options = llvm::join(others, " "); });
    }
  }
  return edits;
}

} // namespace tilescope
