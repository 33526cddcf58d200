#include "core/text/PipelineText.h"

#include "core/base/Error.h"
#include "core/text/lit/ShellLine.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

/// Takes `{...}` from the front of `rest` and returns what is inside.
static llvm::Expected<llvm::StringRef> takeOptions(llvm::StringRef &rest, llvm::StringRef pass) {
  int depth = 0;
  for (size_t at = 0; at < rest.size(); ++at) {
    depth += (rest[at] == '{') - (rest[at] == '}');
    if (depth == 0) {
      llvm::StringRef options = rest.slice(1, at).trim();
      rest = rest.drop_front(at + 1).ltrim();
      return options;
    }
  }
  return makeError("the options of '{0}' lack their closing '}'", pass);
}

llvm::Expected<std::vector<PassSpec>> splitPipeline(llvm::StringRef text) {
  llvm::StringRef rest = text.trim();
  std::vector<PassSpec> passes;
  if (rest == "none")
    return passes;

  std::vector<std::string> anchors;
  size_t topLevelElements = 0;
  while (!rest.empty()) {
    llvm::StringRef name = rest.take_front(rest.find_first_of(",(){}"));
    rest = rest.drop_front(name.size());
    name = name.trim();
    topLevelElements += anchors.empty();
    if (name.empty() && !rest.starts_with(")") && !rest.starts_with(","))
      return makeError("the pipeline lacks a name before '{0}'", rest.take_front(30));
    if (rest.consume_front("(")) {
      anchors.push_back(name.str());
      continue;
    }
    if (!name.empty())
      passes.push_back({anchors, name.str(), ""});
    if (rest.starts_with("{")) {
      llvm::Expected<llvm::StringRef> options = takeOptions(rest, name);
      if (!options)
        return options.takeError();
      passes.back().options = options->str();
    }
    for (; rest.consume_front(")"); rest = rest.ltrim()) {
      if (anchors.empty())
        return makeError("the pipeline has a ')' too many");
      anchors.pop_back();
    }
    if (!rest.empty() && !rest.consume_front(","))
      return makeError("the pipeline lacks a ',' before '{0}'", rest.take_front(30));
  }
  if (!anchors.empty())
    return makeError("'{0}(' in the pipeline lacks its ')'", anchors.back());

  for (PassSpec &pass : passes)
    if (topLevelElements == 1 && !pass.anchors.empty() &&
        (pass.anchors.front() == "builtin.module" || pass.anchors.front() == "any"))
      pass.anchors.erase(pass.anchors.begin());
  return passes;
}

std::vector<std::pair<std::string, std::string>> splitOptions(llvm::StringRef options) {
  std::vector<std::pair<std::string, std::string>> result;
  for (options = options.trim(); !options.empty(); options = options.ltrim()) {
    int depth = 0;
    char quote = 0;
    llvm::StringRef option = options.take_while([&](char c) {
      quote = quoteAfter(c, quote);
      if (!quote)
        depth += (c == '{') - (c == '}');
      return quote || depth > 0 || !llvm::isSpace(c);
    });
    options = options.drop_front(option.size());
    auto [name, value] = option.split('=');
    result.emplace_back(name, value);
  }
  return result;
}

static void collectAnchors(llvm::ArrayRef<PassSpec> passes, int depthLeft,
                           std::set<std::string> &anchors) {
  for (const PassSpec &pass : passes) {
    anchors.insert(pass.anchors.begin(), pass.anchors.end());
    for (const auto &[name, value] : splitOptions(pass.options)) {
      llvm::StringRef text = value;
      if (depthLeft == 0 || !llvm::StringRef(name).contains("pipeline"))
        continue;
      if (text.size() > 1 && llvm::StringRef("{\"'").contains(text.front()))
        text = text.drop_front().drop_back();
      if (auto inner = llvm::expectedToOptional(splitPipeline(text)))
        collectAnchors(*inner, depthLeft - 1, anchors);
    }
  }
}

std::set<std::string> anchorsOf(llvm::ArrayRef<PassSpec> passes) {
  constexpr int depthLimit = 10;
  std::set<std::string> anchors;
  collectAnchors(passes, depthLimit, anchors);
  anchors.erase("any");
  return anchors;
}

llvm::Error noSuchAnchor(llvm::StringRef name) {
  return makeError("there is no op called '{0}', so no pass nested under it would run", name);
}

llvm::Expected<StepRef> resolveStep(llvm::StringRef text, llvm::ArrayRef<PassSpec> passes) {
  auto last = static_cast<uint32_t>(passes.size());
  if (text == "last")
    return StepRef{last};
  if (text == "input")
    return StepRef{0};
  for (auto [index, pass] : llvm::enumerate(passes))
    if (pass.name == text)
      return StepRef{static_cast<uint32_t>(index + 1)};

  std::vector<uint32_t> numbers;
  for (llvm::StringRef part : llvm::split(text, '.'))
    if (part.getAsInteger(10, numbers.emplace_back()))
      return makeError("there is no step '{0}': give a number from 0 to {1}, 'last', or a pass of "
                       "this pipeline",
                       text, last);
  StepRef step{numbers.front(), {numbers.begin() + 1, numbers.end()}};
  if (step.index > last)
    return makeError("there is no step {0}: the steps are 0 to {1}", text, last);
  if (!step.children.empty() && (step.index == 0 || llvm::is_contained(step.children, 0u)))
    return makeError("there is no step {0}: only passes have children, which count from 1", text);
  return step;
}

} // namespace tilescope
