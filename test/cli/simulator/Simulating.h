// Runs a kernel in the simulator, and hands back its arguments before and after.
#pragma once

#include "test/cli/Running.h"

#include "llvm/Support/Path.h"

#include <functional>

namespace tilescope::test {

inline std::string kernelSource(llvm::StringRef parameters, llvm::StringRef body) {
  return formatText(
      "gpu.module @m [#xevm.target<chip = \"pvc\">] {{\n"
      "gpu.func @k({0}) kernel {{ %c0 = arith.constant 0 : index\n{1}\ngpu.return }}\n",
      parameters, body);
}

class Simulated {
public:
  Simulated(llvm::StringRef source, std::vector<std::string> flags = {}) {
    flags.insert(flags.end(),
                 {"--json", "--save-inputs", folder.path("in"), "--output", folder.path("out")});
    if (!llvm::is_contained(flags, "-p"))
      flags.insert(flags.end(), {"-p", "none"});
    result = onSource("run", source, flags);
  }

  Tensor before(int argument) const { return read("in", argument); }
  Tensor after(int argument) const { return read("out", argument); }

  /// Checks that the run was clean, and each element of an argument.
  void expect(int argument, const std::function<double(int64_t)> &element) const {
    INFO(result.err);
    REQUIRE(result.status == 0);
    CHECK(jsonAt(result, "backend") == "emulated");
    const Tensor actual = after(argument);
    for (int64_t i = 0; i < actual.size(); ++i)
      if (actual.at(i) != element(i))
        FAIL("element " << i << " of argument " << argument << " is " << actual.at(i) << ", not "
                        << element(i));
  }

  Result result;

private:
  Tensor read(const char *when, int argument) const {
    return loadNpy(folder.path(formatText("{0}/arg{1}.npy", when, argument)));
  }

  Scratch folder;
};

/// Checks that every step of `pipeline` runs and gives the results of the input.
inline void checkEveryStep(llvm::StringRef source, const std::string &pipeline) {
  const Result result = onSource("check", source, {"-p", pipeline});
  INFO(result.out << result.err);
  CHECK(result.status == 0);
  CHECK_FALSE(llvm::StringRef(result.out).contains("not-run"));
}

/// The path of a library in test/libraries.
inline std::string testLibrary(llvm::StringRef name) {
  const std::string programs = llvm::sys::path::parent_path(findProgram("tilescope")).str();
  return formatText("{0}/../lib/lib{1}.so", programs, name);
}

/// MLIR's own way from lane-level XeGPU to the built-ins that SPIR-V calls.
inline const std::string stockToBuiltins =
    "gpu.module(xegpu-vector-linearize,convert-math-to-xevm,convert-xegpu-to-xevm,"
    "convert-gpu-to-llvm-spv{use-64bit-index=true},convert-xevm-to-llvm)";

} // namespace tilescope::test
