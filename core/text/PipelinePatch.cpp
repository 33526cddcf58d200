#include "core/text/PipelinePatch.h"

#include "core/base/Error.h"
#include "core/text/OptCommand.h"
#include "core/text/PipelineText.h"
#include "core/text/Scanner.h"
#include "core/text/lit/RunLine.h"

#include <map>

namespace tilescope {
namespace {

/// A pass, whatever the order of its options.
struct Setting {
  std::vector<std::string> anchors;
  std::string name;
  std::map<std::string, std::string> options;
  bool operator==(const Setting &) const = default;
};
using Settings = std::vector<Setting>;

Settings settingsOf(llvm::ArrayRef<PassSpec> passes) {
  Settings settings;
  for (const PassSpec &pass : passes) {
    auto options = splitOptions(pass.options);
    settings.push_back({pass.anchors, pass.name, {options.begin(), options.end()}});
  }
  return settings;
}

std::string optionText(const std::string &name, const std::string &value) {
  return value.empty() ? name : name + "=" + value;
}

/// The front of `text` that a shell would take for one word.
llvm::StringRef shellWordAt(llvm::StringRef text) {
  size_t end = 0;
  while (end < text.size() && !llvm::isSpace(text[end]))
    end = text[end] == '"' || text[end] == '\''
              ? std::min(text.find(text[end], end + 1), text.size()) + 1
              : end + 1;
  return text.take_front(end);
}

/// Tries edits of a file's lit directives, and keeps those that read back as they should.
class RunLineEditor {
public:
  RunLineEditor(llvm::StringRef file, llvm::StringRef folder, size_t index)
      : text(file), folder(folder), index(index), lines(read(file)) {}

  std::vector<std::optional<Settings>> read(llvm::StringRef file) const {
    std::vector<std::optional<Settings>> all;
    for (const RunLine &line : readRunLines(file, folder)) {
      auto passes = llvm::expectedToOptional(splitPipeline(line.pipeline));
      all.push_back(passes && line.problem.empty() ? std::optional(settingsOf(*passes))
                                                   : std::nullopt);
    }
    return all;
  }

  bool changeOptions(const Settings &wanted) {
    if (index >= lines.size() || !lines[index] || lines[index]->size() != wanted.size())
      return false;
    for (auto [pass, goal] : llvm::enumerate(wanted)) {
      std::map<std::string, std::string> all = (*lines[index])[pass].options;
      all.insert(goal.options.begin(), goal.options.end());
      for (const std::string &name : llvm::make_first_range(all))
        if (!changeOption(pass, name, goal))
          return false;
    }
    return lines[index] == wanted;
  }

  bool changePipeline(llvm::ArrayRef<PassSpec> passes) {
    constexpr llvm::StringLiteral flag = "-pass-pipeline=";
    std::string word = shellWord(pipelineText(passes));
    return index < lines.size() && llvm::any_of(
                                       placesOf(flag),
                                       [&](size_t at) {
                                         at += flag.size();
                                         size_t length =
                                             shellWordAt(llvm::StringRef(text).substr(at)).size();
                                         return tryEdit(at, length, word, settingsOf(passes));
                                       });
  }

  std::string text;

private:
  std::vector<size_t> placesOf(llvm::StringRef part) const {
    std::vector<size_t> places;
    llvm::StringRef all = text;
    for (size_t at = all.find(part); at != all.npos; at = all.find(part, at + 1)) {
      llvm::StringRef lineSoFar = all.slice(all.rfind('\n', at) + 1, at);
      if (lineSoFar.contains("RUN:") || lineSoFar.contains("DEFINE:"))
        places.push_back(at);
    }
    return places;
  }

  /// No other RUN line may change with it.
  bool tryEdit(size_t at, size_t length, const std::string &replacement, const Settings &goal) {
    std::string edited = std::string(text).replace(at, length, replacement);
    std::vector<std::optional<Settings>> expected = lines;
    expected[index] = goal;
    if (read(edited) != expected)
      return false;
    text = std::move(edited);
    lines = std::move(expected);
    return true;
  }

  bool addOption(const std::string &pass, const std::string &option, const Settings &next) {
    return llvm::any_of(placesOf(pass), [&](size_t at) {
      at += pass.size();
      llvm::StringRef rest = llvm::StringRef(text).substr(at);
      for (llvm::StringRef opening : {"{", "=\"", "='"})
        if (rest.starts_with(opening))
          return tryEdit(at + opening.size(), 0, option + " ", next);
      if (llvm::StringRef word = shellWordAt(rest); word.consume_front("="))
        return tryEdit(at + 1, word.size(), shellWord(word.str() + " " + option), next);
      return tryEdit(at, 0, "=" + shellWord(option), next) ||
             tryEdit(at, 0, "{" + option + "}", next);
    });
  }

  bool changeOption(size_t pass, const std::string &name, const Setting &goal) {
    Settings next = *lines[index];
    std::map<std::string, std::string> &options = next[pass].options;
    auto spell = [&](const std::map<std::string, std::string> &all) {
      return all.contains(name) ? optionText(name, all.at(name)) : "";
    };
    std::string was = spell(options), now = spell(goal.options);
    if (was == now)
      return true;
    options.erase(name);
    if (!now.empty())
      options[name] = goal.options.at(name);
    if (was.empty())
      return addOption(goal.name, now, next);
    // An option that goes takes a space with it, or all that was there for options.
    std::vector<std::string> forms{was};
    if (now.empty())
      forms = {"{" + was + "}", "=\"" + was + "\"", "='" + was + "'",
               " " + was,       was + " ",          "=" + was};
    return llvm::any_of(forms, [&](const std::string &form) {
      return llvm::any_of(placesOf(form),
                          [&](size_t at) { return tryEdit(at, form.size(), now, next); });
    });
  }

  llvm::StringRef folder;
  size_t index;
  std::vector<std::optional<Settings>> lines;
};

} // namespace

llvm::Expected<RunLinePatch> withRunLine(llvm::StringRef file, llvm::StringRef folder,
                                         uint32_t runLine, const OptInvocation &wanted) {
  Settings goal = settingsOf(wanted.passes);
  if (RunLineEditor editor(file, folder, runLine - 1); editor.changeOptions(goal))
    return RunLinePatch{editor.text, runLine};
  // `mlir-opt` lacks our passes.
  bool hasTool = file.contains(optToolFor(wanted.passes, wanted.dialects, wanted.tool)) ||
                 file.contains("tilescope-opt");
  RunLineEditor editor(file, folder, runLine - 1);
  if (hasTool && editor.changePipeline(wanted.passes))
    return RunLinePatch{editor.text, runLine};
  std::string text = writeRunLine(wanted, "-o /dev/null") + file.str();
  if (auto lines = editor.read(text); lines.empty() || lines.front() != goal)
    return makeError("this pipeline cannot be written as a RUN line");
  return RunLinePatch{text, 1};
}

llvm::Expected<std::string> withReproducerPipeline(llvm::StringRef file,
                                                   llvm::ArrayRef<PassSpec> passes) {
  llvm::StringRef rest = file.rsplit("mlir_reproducer").second.split("pipeline:").second.ltrim();
  llvm::StringRef old = stringAt(rest);
  if (old.empty())
    return makeError("the file's reproducer block has no pipeline to replace");
  std::string text = file.drop_back(rest.size()).str() + '"';
  llvm::raw_string_ostream stream(text);
  llvm::printEscapedString(pipelineText(passes), stream);
  stream << '"' << rest.drop_front(old.size());
  return text;
}

} // namespace tilescope
