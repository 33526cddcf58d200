#include "core/session/queries/Outline.h"

#include "core/text/Lexer.h"
#include "core/text/OpCount.h"
#include "core/text/TextStructure.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

void forEachOp(llvm::StringRef text, llvm::StringRef function,
               llvm::function_ref<void(llvm::StringRef name, uint32_t line)> visit) {
  // How far the function that is being read is indented.
  std::optional<size_t> inside;
  uint32_t number = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    ++number;
    if (line.starts_with("{-#"))
      return;
    size_t indent = line.find_first_not_of(' ');
    if (inside && indent <= *inside && line[indent] == '}')
      inside.reset();
    if (!startsOp(line))
      continue;
    if (inside || function.empty()) {
      for (llvm::StringRef name : {opNameOn(line), inlineOpOn(line)})
        if (!name.empty())
          visit(name, number);
    } else if (opensRegion(line) && functionNameOn(line).ltrim('@') == function.ltrim('@')) {
      inside = indent;
    }
  }
}

std::vector<Lifetime> outlineOf(const StepTexts &texts, llvm::StringRef function,
                                const std::atomic<bool> &cancelled) {
  Lifetimes kinds;
  llvm::StringMap<uint32_t> counts;
  for (uint32_t step = 0; step < texts.size() && !cancelled; ++step) {
    if (step == 0 || texts[step] != texts[step - 1]) {
      counts.clear();
      if (texts[step])
        texts[step]->readOnce([&](llvm::StringRef text) {
          forEachOp(text, function, [&](llvm::StringRef name, uint32_t) { ++counts[name]; });
        });
    }
    for (const auto &[name, count] : counts)
      kinds.add(name.str(), step, count);
  }
  return kinds.take();
}

} // namespace tilescope
