#include "app/cli/OptSpellings.h"

#include "app/cli/Terminal.h"
#include "core/base/Error.h"
#include "core/text/OptCommand.h"
#include "core/text/PipelineText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <CLI/CLI.hpp>

namespace tilescope {
namespace {

using Words = std::vector<std::string>;

/// A word such as `--name=value` or `-name`.
struct Flag {
  llvm::StringRef name;
  std::optional<llvm::StringRef> value;
};

std::optional<Flag> readFlag(llvm::StringRef word) {
  if (!word.consume_front("--") && !word.consume_front("-"))
    return std::nullopt;
  auto [name, value] = word.split('=');
  if (name.empty() || !llvm::isAlpha(name.front()))
    return std::nullopt;
  // As in `-U3`.
  if (word.size() > 1 && llvm::all_of(word.drop_front(), llvm::isDigit))
    return Flag{word.take_front(), word.drop_front()};
  return Flag{name, word.contains('=') ? std::optional(value) : std::nullopt};
}

/// Our option for a flag, which may have its name from `mlir-opt`.
const CLI::Option *findOption(const CLI::App &command, llvm::StringRef flag) {
  std::string name = llvm::StringSwitch<llvm::StringRef>(flag)
                         .Case("mlir-print-debuginfo", "locations")
                         .Case("mlir-print-op-generic", "generic")
                         .Default(flag)
                         .str();
  for (const CLI::Option *option : command.get_options())
    if (option->check_lname(name) || option->check_sname(name))
      return option;
  return nullptr;
}

bool takesValue(const CLI::Option *option) {
  return option && option->get_items_expected_max() > 0;
}

/// Flags of `mlir-opt` and `mlir-runner` that ask for what happens anyway, or only for a printout.
bool makesNoDifference(llvm::StringRef flag) {
  return flag.starts_with("mlir-print-ir-") ||
         llvm::is_contained({"mlir-disable-threading", "mlir-timing", "mlir-print-debuginfo",
                             "mlir-print-op-generic", "verify-each", "run-reproducer",
                             "entry-point-result"},
                            flag);
}

/// Those of them that cannot do without a value.
bool needsIgnoredValue(llvm::StringRef flag) {
  return llvm::is_contained({"mlir-print-ir-before", "mlir-print-ir-after",
                             "mlir-print-ir-tree-dir", "entry-point-result"},
                            flag);
}

/// Takes the command's name out of `arguments`, where flags may stand before it. Null for none.
const CLI::App *takeCommand(const CLI::App &app, Words &arguments) {
  size_t at = 0;
  for (; at < arguments.size(); ++at) {
    std::optional<Flag> flag = readFlag(arguments[at]);
    if (!flag)
      break;
    at +=
        !flag->value && (takesValue(findOption(app, flag->name)) || needsIgnoredValue(flag->name));
  }
  for (const CLI::App *command : app.get_subcommands({}))
    if (at < arguments.size() && command->get_name() == arguments[at]) {
      arguments.erase(arguments.begin() + static_cast<ptrdiff_t>(at));
      return command;
    }
  return nullptr;
}

class Respeller {
public:
  Respeller(const CLI::App &app, const CLI::App &command) : app(app), command(command) {}

  llvm::Expected<Words> respell(llvm::ArrayRef<std::string> arguments) {
    if (&command != &app)
      words.push_back(command.get_name());
    for (rest = arguments; !rest.empty() && rest.front() != "--";) {
      const std::string &word = rest.consume_front();
      std::optional<Flag> flag = readFlag(word);
      if (!flag)
        words.push_back(word);
      else if (llvm::Error error = add(word, *flag))
        return error;
    }
    if (splitsInput && !llvm::is_contained(words, "--split")) {
      printNote("the first chunk is opened; --split chooses another");
      llvm::append_values(words, "--split", "1");
    }
    if (llvm::Error error = addPipeline())
      return error;
    llvm::append_range(words, rest);
    return words;
  }

private:
  llvm::Error add(llvm::StringRef word, Flag flag) {
    llvm::StringRef spelled = word.split('=').first;
    if (const CLI::Option *option = findOption(command, flag.name)) {
      if (takesValue(option) && !flag.value && rest.empty())
        return makeError("{0} needs a value", spelled);
      if (takesValue(option) && !flag.value)
        flag.value = rest.consume_front();
      addOption(*option, flag.value);
    } else if (flag.name == "split-input-file") {
      if (flag.value && !flag.value->empty() && *flag.value != "// -----")
        return makeError("{0} takes another marker than '// -----' only in a RUN line", spelled);
      splitsInput = true;
    } else if (makesNoDifference(flag.name)) {
      if (needsIgnoredValue(flag.name) && !flag.value && !rest.empty())
        rest.consume_front();
      printNote(formatText("{0} has no effect here", spelled));
    } else if (isToolFlag(flag.name) || isOfAnotherCommand(flag.name)) {
      return makeError("{0} is no flag of this command; --help lists those", spelled);
    } else {
      (pipeline ? passesAfter : passesBefore)
          .push_back({{}, flag.name.str(), flag.value.value_or("").trim().str()});
      llvm::append_values(words, passFlagOption, spelled.str());
    }
    return llvm::Error::success();
  }

  void addOption(const CLI::Option &option, std::optional<llvm::StringRef> value) {
    if (option.check_lname("pipeline"))
      pipeline = value->trim().empty() ? "none" : value->str();
    else if (takesValue(&option))
      llvm::append_values(words, option.get_name(), value->str());
    else
      words.push_back(option.get_name() + (value ? "=" + value->str() : ""));
  }

  bool isOfAnotherCommand(llvm::StringRef flag) const {
    return findOption(app, flag) ||
           llvm::any_of(app.get_subcommands({}),
                        [&](const CLI::App *other) { return findOption(*other, flag); });
  }

  /// Passes given as flags run before or after those of `-p`, as they stand.
  llvm::Error addPipeline() {
    if (!passesBefore.empty() || !passesAfter.empty()) {
      llvm::Expected<std::vector<PassSpec>> given = splitPipeline(pipeline.value_or("none"));
      if (!given)
        return given.takeError();
      std::vector<PassSpec> all = passesBefore;
      llvm::append_range(all, *given);
      llvm::append_range(all, passesAfter);
      pipeline = passListText(all);
    }
    if (pipeline)
      llvm::append_values(words, "--pipeline", *pipeline);
    return llvm::Error::success();
  }

  const CLI::App &app, &command;
  llvm::ArrayRef<std::string> rest;
  Words words;
  std::optional<std::string> pipeline;
  std::vector<PassSpec> passesBefore, passesAfter;
  bool splitsInput = false;
};

} // namespace

llvm::Expected<Words> respell(const CLI::App &app, Words arguments) {
  const CLI::App *command = takeCommand(app, arguments);
  return Respeller(app, command ? *command : app).respell(arguments);
}

} // namespace tilescope
