// Generic code names no target: what it needs of one comes from a descriptor or from hooks.
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <map>

using namespace tilescope::test;

namespace {

/// The generic places that may name a target, with the words that each may use.
const std::map<std::string, std::string> exceptions{
    // It describes the CPUs of every architecture, and this lists those that code is made for.
    {"core/model/Machine.cpp", "x86 aarch64 avx sme sve"},
    {"core/engine/execute/CodeGenerator.cpp", "x86 aarch64"},
    // Inline assembly for the host.
    {"core/numerics/PeakSpeed.cpp", "x86 avx"},
    {"core/numerics/Bandwidth.cpp", "x86 avx"},
    // The figure of a pack can show the tile that a block is loaded into.
    {"core/model/figures/Pack", "amx"},
    {"viz/figures/pack/", "amx"},
    // An example of a pattern's name.
    {"app/gui/inspect/BreakOn.cpp", "amx"},
};

/// `needsAArch64` is `needs_aarch64`, and `ToAMX` is `to_amx`.
std::string withWordsApart(llvm::StringRef text) {
  std::string apart;
  char previous = ' ';
  for (char c : text) {
    if (llvm::isUpper(c) && (llvm::isLower(previous) || llvm::isDigit(previous)))
      apart += '_';
    apart += llvm::toLower(previous = c);
  }
  return apart;
}

std::vector<std::string> targetWordsIn(llvm::StringRef text) {
  // A name counts only at the start of a word, but for `fmopa`: `isMessage` has no SME in it.
  static const llvm::Regex word(
      "(dpas|triton|mopa|xevm|xe_?gpu|aarch64|qemu|level.?zero|x86|amx|avx|neon|s[mv]e([^a-z]|$))");
  std::vector<std::string> words;
  std::string apart = withWordsApart(text);
  llvm::SmallVector<llvm::StringRef> parts;
  for (llvm::StringRef rest = apart; word.match(rest, &parts);
       rest = rest.substr(parts[0].end() - rest.begin())) {
    const char *start = parts[0].begin();
    if (parts[0] == "mopa" || start == apart.data() || !llvm::isAlnum(start[-1]))
      words.push_back(parts[0].drop_back(parts[2].size()).str());
  }
  return words;
}

/// A comment may take a target as its example. A `//` within a string starts none.
llvm::StringRef withoutComment(llvm::StringRef line) {
  bool inString = false;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\\')
      ++at;
    else if (line[at] == '"')
      inString = !inString;
    else if (!inString && line.substr(at).starts_with("//"))
      return line.take_front(at);
  }
  return line;
}

bool isExcused(llvm::StringRef file, llvm::StringRef word) {
  return llvm::any_of(exceptions, [&](const auto &exception) {
    return file.starts_with(exception.first) &&
           llvm::is_contained(llvm::split(exception.second, ' '), word);
  });
}

/// A file whose path names a target is that target's own.
std::string faultsOf(const std::string &file, llvm::StringRef text) {
  std::string faults;
  if (!targetWordsIn(file).empty())
    return faults;
  llvm::SmallVector<llvm::StringRef> lines;
  text.split(lines, '\n');
  for (auto [index, line] : llvm::enumerate(lines))
    for (const std::string &word : targetWordsIn(withoutComment(line)))
      if (!isExcused(file, word))
        faults += file + ":" + std::to_string(index + 1) + " names " + word + "\n";
  return faults;
}

/// The glossary's prose may take a target as its example too, so only its keys count.
std::string keysOf(llvm::StringRef glossary) {
  std::string keys;
  for (llvm::StringRef line : llvm::split(glossary, '\n'))
    keys += (line.starts_with(" ") ? "" : line.split(": ").first.str()) + "\n";
  return keys;
}

} // namespace

TEST_CASE("target words: generic code has none") {
  std::string faults;
  size_t scanned = 0;
  for (std::string top : {"app", "core", "viz", "passes/common", "passes/emulate"})
    for (const std::string &file : filesBelow(sourcePath(top), "")) {
      llvm::StringRef suffix = llvm::sys::path::extension(file);
      if (!llvm::is_contained({".h", ".cpp", ".inc"}, suffix))
        continue;
      std::string path = top + file.substr(sourcePath(top).size()), text = readFile(file);
      faults += faultsOf(path, path.starts_with("core/text/glossary") ? keysOf(text) : text);
      ++scanned;
    }
  REQUIRE(scanned > 100);
  INFO(faults << "Ask the target's TargetDescriptor or TargetHooks instead.");
  CHECK(faults.empty());
}

TEST_CASE("target words: the scan finds them in names and strings, and not within other words") {
  for (const char *code :
       {"needsAArch64(module)", "type->isX86_AMXTy()", R"("#xegpu.layout<")", "XeGPUDialect",
        "readXeGpu()", R"("fmopa")", R"("// " + dpas)", R"("arm_sme.zero")", "avx512f"}) {
    INFO(code);
    CHECK(!faultsOf("core/A.cpp", code).empty());
  }
  CHECK(faultsOf("core/A.cpp", "isMessage(svector(), rgb(0x86B4FF)); // as for AMX").empty());
  CHECK(faultsOf("core/engine/targets/sme/A.cpp", "needsAArch64()").empty());
  CHECK(faultsOf("viz/figures/pack/A.cpp", "amx\ndpas") == "viz/figures/pack/A.cpp:2 names dpas\n");
}
