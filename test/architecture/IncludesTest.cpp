// Holds every arrow between folders: what a source may include, directly or through other headers.
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <map>

using namespace tilescope::test;

namespace {

/// A place is a file, a folder's own files (`core/engine`), or all below one (`core/text/**`).
/// `mlir` and `imgui` stand for those libraries.
struct Row {
  std::string folder;
  /// The places that it may reach beside itself. A `-` takes one away again.
  std::string reach;
};

const std::string values = "core/base core/model/** ";
const std::string shared = values + "core/protocol/** core/text/** core/numerics ";
const std::string noSocket = "-core/protocol/Channel.h -core/protocol/Packet.h ";
const std::string front = shared + "core/session/** viz/** ";
const std::string pass = values + "mlir passes/common passes/version ";
const std::string cpuPass = pass + "passes/cpu passes/pack passes/x86/** ";
const std::string emulator = values + "-core/model/Layout.h mlir passes/emulate passes/version ";
const std::string anyEngine = shared + "mlir passes/common passes/emulate passes/version " +
                              "core/engine/** -core/engine/targets/** core/engine/targets ";
const std::string engine = anyEngine + "-core/engine/serve -core/protocol/Channel.h ";

/// A source belongs to the first row that holds it.
const std::vector<Row> arrows{
    {"core/base", ""},
    {"core/model/**", "core/base"},
    {"core/protocol/**", values},
    {"core/text/**", values},
    {"core/numerics", shared + noSocket},
    {"core/session", shared + "core/session/feeds"},
    {"core/session/feeds", shared + "core/session"},
    {"core/session/queries", shared + "core/session core/session/feeds"},
    {"viz/**", shared + noSocket},
    {"app/cli/**", front + "app/gui/MainLoop.h"},
    {"app/gui/**", front + "imgui"},

    {"passes/version/**", "mlir"},
    {"passes/common/**", pass + "passes/common/faults"},
    {"passes/lit", pass},
    {"passes/cpu", pass},
    {"passes/pack", cpuPass},
    {"passes/x86/**", cpuPass},
    {"passes/amx", cpuPass},
    {"passes/sme", pass + "passes/cpu"},
    {"passes/xegpu/**", pass},
    {"app/opt", pass},
    {"app/probe", "mlir"},

    // What judges the passes shares no logic with them.
    {"passes/emulate", emulator},
    {"passes/emulate/sme", emulator},
    {"passes/emulate/x86", emulator},
    {"passes/emulate/xegpu/**", emulator},
    {"core/engine/reference/**", values + "-core/model/Layout.h mlir core/numerics"},

    {"core/engine", engine},
    {"core/engine/check", engine},
    {"core/engine/execute", engine},
    {"core/engine/figures", engine},
    {"core/engine/graphs", engine},
    {"core/engine/inside", engine},
    {"core/engine/inside/causes", engine},
    {"core/engine/inside/recorded", engine},
    {"core/engine/lit", engine},
    {"core/engine/measure", engine},
    {"core/engine/reduce", engine},
    {"core/engine/textual", engine},
    {"core/engine/trace", engine},
    {"core/engine/traffic", engine},
    {"core/engine/targets", engine},
    {"core/engine/targets/sme/**", engine + "passes/cpu passes/sme"},
    {"core/engine/targets/x86", engine + "passes/emulate/x86 passes/x86 passes/amx"},
    {"core/engine/targets/xegpu", engine + "passes/emulate/xegpu passes/xegpu"},
    {"core/engine/serve", anyEngine},
    {"app/worker", shared + "mlir core/engine core/engine/serve passes/common"},
};

bool holds(llvm::StringRef place, llvm::StringRef file) {
  if (place.consume_back("**"))
    return file.starts_with(place);
  return file == place || llvm::sys::path::parent_path(file) == place;
}

/// The last place that holds `file` decides.
bool mayReach(const Row &row, llvm::StringRef file) {
  bool allowed = false;
  for (llvm::StringRef place : llvm::split(row.reach, ' ')) {
    bool denies = place.consume_front("-");
    if (!place.empty() && holds(place, file))
      allowed = !denies;
  }
  return allowed || holds(row.folder, file);
}

/// Each source's text by its path.
using Tree = std::map<std::string, std::string>;

/// The files of `tree`, and the libraries with a rule, that `file` includes itself.
std::vector<std::string> includesOf(const Tree &tree, const std::string &file) {
  static const llvm::Regex directive(
      R"(^[[:blank:]]*#[[:blank:]]*include[[:blank:]]*["<]([^">]+))");
  std::vector<std::string> found;
  for (llvm::StringRef line : llvm::split(tree.at(file), '\n')) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (!line.contains("include") || !directive.match(line, &parts))
      continue;
    llvm::SmallString<128> beside(llvm::sys::path::parent_path(file));
    llvm::sys::path::append(beside, parts[1]);
    llvm::sys::path::remove_dots(beside, /*remove_dot_dot=*/true);
    if (tree.contains(std::string(beside)))
      found.emplace_back(beside);
    else if (tree.contains(parts[1].str()) || parts[1].starts_with("test/"))
      found.emplace_back(parts[1]);
    else if (parts[1].starts_with("mlir"))
      found.emplace_back("mlir");
    else if (parts[1].contains("imgui") || parts[1].starts_with("GLFW/"))
      found.emplace_back("imgui");
  }
  return found;
}

/// A line for each file without a row, and for each chain of includes that its row forbids.
std::string faultsOf(const Tree &tree) {
  std::map<std::string, std::vector<std::string>> includes;
  for (const std::string &file : llvm::make_first_range(tree))
    includes[file] = includesOf(tree, file);

  std::string faults;
  for (const std::string &file : llvm::make_first_range(tree)) {
    auto row = llvm::find_if(arrows, [&](const Row &each) { return holds(each.folder, file); });
    if (row == arrows.end()) {
      faults += "no row for " + file + "\n";
      continue;
    }
    std::map<std::string, std::string> chainTo{{file, file}};
    for (std::vector<std::string> waiting{file}; !waiting.empty();) {
      std::string from = waiting.back();
      waiting.pop_back();
      for (const std::string &to : includes[from]) {
        if (!chainTo.try_emplace(to, chainTo[from] + " > " + to).second)
          continue;
        if (mayReach(*row, to))
          waiting.push_back(to);
        else
          faults += chainTo[to] + "\n";
      }
    }
  }
  return faults;
}

std::string including(const std::string &file) { return "#include \"" + file + "\"\n"; }

} // namespace

TEST_CASE("includes: each source reaches only what its folder may") {
  Tree tree;
  for (std::string top : {"app", "core", "passes", "viz"})
    for (const std::string &file : filesBelow(sourcePath(top), ""))
      if (llvm::StringRef suffix = llvm::sys::path::extension(file);
          suffix.starts_with(".h") || suffix.starts_with(".c") || suffix == ".inc")
        tree[top + file.substr(sourcePath(top).size())] = readFile(file);
  REQUIRE(llvm::is_contained(includesOf(tree, "app/opt/main.cpp"), "mlir"));
  std::string faults = faultsOf(tree);
  INFO(faults);
  CHECK(faults.empty());
}

TEST_CASE("includes: the table forbids what the design does") {
  auto [from, to] = GENERATE(table<std::string, std::string>({
      {"passes/emulate/x86/A.cpp", "core/model/Layout.h"},
      {"passes/emulate/x86/A.cpp", "passes/x86/B.h"},
      {"passes/emulate/A.cpp", "passes/common/B.h"},
      {"passes/xegpu/A.cpp", "passes/emulate/xegpu/B.h"},
      {"core/engine/reference/A.cpp", "core/model/Layout.h"},
      {"core/engine/reference/A.cpp", "passes/common/B.h"},
      {"core/engine/reference/A.cpp", "core/engine/B.h"},
      {"core/engine/inside/A.cpp", "core/engine/serve/B.h"},
      {"core/engine/A.cpp", "core/protocol/Channel.h"},
      {"core/engine/figures/A.cpp", "core/engine/targets/xegpu/B.h"},
      {"core/session/A.cpp", "core/engine/B.h"},
      {"core/model/A.h", "core/protocol/B.h"},
  }));
  CHECK(faultsOf({{from, including(to)}, {to, ""}}) == from + " > " + to + "\n");
}

TEST_CASE("includes: no spelling, header between or new folder slips past the table") {
  CHECK(faultsOf({{"viz/A.cpp", " # include <mlir/IR/Value.h>"}}) == "viz/A.cpp > mlir\n");
  CHECK(faultsOf({{"app/cli/A.cpp", "#include <imgui.h>"}}) == "app/cli/A.cpp > imgui\n");
  CHECK(faultsOf({{"core/base/A.cpp", including("../text/B.h")}, {"core/text/B.h", ""}}) ==
        "core/base/A.cpp > core/text/B.h\n");
  CHECK(faultsOf({{"passes/emulate/A.cpp", including("core/model/B.h")},
                  {"core/model/B.h", including("core/model/Layout.h")},
                  {"core/model/Layout.h", ""}}) ==
        "passes/emulate/A.cpp > core/model/B.h > core/model/Layout.h\n");
  CHECK(faultsOf({{"core/engine/new/A.cpp", ""}}) == "no row for core/engine/new/A.cpp\n");
}
