#include "core/text/SideEffects.h"

#include "core/base/Error.h"
#include "core/model/TargetDescriptor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tilescope {

constexpr const char *quotesAndBraces = "\"'{}";
constexpr const char *loadsUnseenScripts = "loads scripts that cannot be read beforehand";

/// Assembly and bitcode are made in memory. Binaries take a vendor's assembler and linker. A format
/// that could be part of another option's value does not count.
static bool hasInMemoryFormat(llvm::StringRef options) {
  auto [before, after] = options.split("format=");
  bool plain = (before.empty() || before.ends_with(" ")) &&
               before.find_first_of(quotesAndBraces) == llvm::StringRef::npos &&
               !after.contains("format");
  return plain &&
         llvm::is_contained({"isa", "assembly", "llvm", "offloading"}, after.split(' ').first);
}

std::string sideEffectOf(const PassSpec &pass) {
  if (pass.name == "snapshot-op-locations")
    return "writes a file";
  if (pass.name == "gpu-module-to-binary" && !hasInMemoryFormat(pass.options))
    return "starts a GPU vendor's tools";
  return "";
}

std::string refusalOf(const PassSpec &pass, llvm::StringRef effect) {
  return formatText(
      "{0} {1}, and a file may not ask for that on its own. If you trust the file, pass --trust",
      pass.name, effect);
}

/// What a pass or pipeline of this name can do, with any options.
static std::string possibleEffectOf(llvm::StringRef name) {
  static const std::vector<std::string> ofTargets =
      ofAllTargets(&TargetDescriptor::binaryPipelines);
  // These hold gpu-module-to-binary. So does the sparsifier, once it has a `gpu-triple`.
  if (llvm::is_contained(ofTargets, name) ||
      llvm::is_contained({"gpu-lower-to-nvvm-pipeline", "gpu-lower-to-rocdl-pipeline",
                          "test-spirv-cpu-runner-pipeline", "test-vulkan-runner-pipeline",
                          "gpu-triple"},
                         name))
    return "can start a GPU vendor's tools";
  PassSpec pass{{}, name.str(), ""};
  return pass.loadsScripts() ? loadsUnseenScripts : sideEffectOf(pass);
}

static llvm::Error checkWords(llvm::StringRef text) {
  auto endsWord = [](char c) {
    return llvm::isSpace(c) || c == '\0' || llvm::StringRef(",(){}[]=\"'\\").contains(c);
  };
  while (!text.empty()) {
    llvm::StringRef word = text.take_until(endsWord);
    if (std::string effect = possibleEffectOf(word); !effect.empty())
      return llvm::make_error<NeedsTrust>(refusalOf({{}, word.str(), ""}, effect));
    text = text.drop_front(word.size());
    // MLIR prints a quote or a line end within a string as a backslash and two hex digits.
    bool escape =
        text.size() > 2 && text[0] == '\\' && llvm::all_of(text.substr(1, 2), llvm::isHexDigit);
    text = text.substr(escape ? 3 : 1);
  }
  return llvm::Error::success();
}

llvm::Error checkHarmless(const PassSpec &pass) {
  // These two are harmless where their options are in plain sight, and say so.
  bool cleared = pass.loadsScripts() ||
                 (pass.name == "gpu-module-to-binary" && hasInMemoryFormat(pass.options));
  return checkWords(PassSpec{pass.anchors, cleared ? "" : pass.name, pass.options}.text());
}

llvm::Error checkLoadsNoUnseenScripts(const PassSpec &pass) {
  const PassSpec loader{{}, "transform-preload-library", ""};
  if (llvm::StringRef(pass.options).contains(loader.name))
    return llvm::make_error<NeedsTrust>(refusalOf(loader, loadsUnseenScripts));
  return llvm::Error::success();
}

llvm::Error checkScriptsHarmless(llvm::ArrayRef<llvm::StringRef> printedModules) {
  auto runsPasses = [](llvm::StringRef ir) { return ir.contains("apply_registered_pass"); };
  if (llvm::none_of(printedModules, runsPasses))
    return llvm::Error::success();
  // A script can take a pass's options from any attribute of any of the modules.
  for (llvm::StringRef ir : printedModules)
    if (llvm::Error error = checkWords(ir))
      return error;
  return llvm::Error::success();
}

llvm::Expected<std::vector<std::string>> settleLibraryPaths(PassSpec &pass) {
  constexpr llvm::StringLiteral key = "transform-library-paths=";
  llvm::StringRef list = pass.options;
  std::vector<std::string> paths;
  if (list.empty())
    return paths;
  bool plain = list.consume_front(key);
  for (llvm::StringRef item : llvm::split(list, ',')) {
    llvm::StringRef path = item.trim("\"'{} \t\n\v\f\r");
    plain &= !path.empty() && path.find_first_of(quotesAndBraces) == llvm::StringRef::npos;
    // A tool would take `-` for its standard input, and `@name` for a file of flags.
    paths.push_back((path.starts_with("/") ? "" : "./") + path.str());
  }
  if (!plain)
    return llvm::make_error<NeedsTrust>(refusalOf(pass, loadsUnseenScripts));
  pass.options = (key + "{" + llvm::join(paths, ",") + "}").str();
  return paths;
}

} // namespace tilescope
