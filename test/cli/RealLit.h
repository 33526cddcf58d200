#pragma once

#include "core/base/Error.h"
#include "test/support/Test.h"

#include "llvm/Support/Path.h"

namespace tilescope::test {

/// A suite for lit itself, with LLVM's own tools and then ours on its path.
class RealLit {
public:
  /// Returns the test's path.
  std::string add(llvm::StringRef text) { return folder.write(nameOf(count++), text); }

  /// For each test in the order of adding, in the words of `steps --json`.
  std::vector<std::string> verdicts() const {
    auto folderOf = [](const char *tool) {
      return llvm::sys::path::parent_path(findProgram(tool)).str();
    };
    folder.write("lit.cfg", formatText(R"(import lit.formats
config.name = "suite"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.environment["PATH"] = "{0}:{1}:" + config.environment["PATH"]
config.environment["LLVM_DISABLE_SYMBOLIZATION"] = "1"
)",
                                       folderOf("FileCheck"), folderOf("tilescope-opt")));
    Result result = run({"lit", "--show-all", folder.path()});
    std::vector<std::string> found;
    for (size_t index = 0; index < count; ++index) {
      auto ended = [&](const char *how) {
        return llvm::StringRef(result.out)
            .contains(formatText("\n{0}: suite :: {1}", how, nameOf(index)));
      };
      if (ended("FAIL") || ended("XPASS"))
        found.emplace_back("failed");
      else
        found.emplace_back(ended("PASS")    ? "passed"
                           : ended("XFAIL") ? "expected-failure"
                                            : result.err);
    }
    return found;
  }

  Scratch folder;

private:
  static std::string nameOf(size_t index) { return formatText("t{0}.mlir", index); }
  size_t count = 0;
};

} // namespace tilescope::test
