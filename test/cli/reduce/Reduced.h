// Reduces a program, and runs the result as lit would, with LLVM's own tools.
#pragma once

#include "core/base/Installation.h"
#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tilescope::test {

inline std::string replacedIn(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
  return llvm::join(llvm::split(text, from), to);
}

/// Stops at the first RUN line that fails.
inline Result runAsLit(const std::string &test) {
  using llvm::sys::path::parent_path;
  Scratch scratch;
  std::string tools = parent_path(findProgram("mlir-opt")).str();
  std::string script = "set -eo pipefail\nPATH=" + tools + ":" + programPath("") + ":$PATH\n";
  for (llvm::StringRef line : llvm::split(test, '\n'))
    if (line.consume_front("// RUN: "))
      script += line.str() + "\n";
  for (std::string library : {"mlir_runner_utils", "mlir_c_runner_utils"})
    script =
        replacedIn(script, "%" + library, parent_path(tools).str() + "/lib/lib" + library + ".so");
  script = replacedIn(script, "%s", scratch.write("test.mlir", test));
  return run({"env", "LLVM_DISABLE_SYMBOLIZATION=1", "bash", "-c", script});
}

struct Reduced {
  Json json;
  std::string test, report;
};

inline Reduced reduce(llvm::StringRef program, std::vector<std::string> flags) {
  Scratch scratch;
  flags.insert(flags.begin(), {"reduce", scratch.write("input.mlir", program), "-o",
                               scratch.path("small.mlir"), "--report", scratch.path("bug.md")});
  Json json = tilescopeJson(flags);
  return {json, readFile(scratch.path("small.mlir")), readFile(scratch.path("bug.md"))};
}

inline std::vector<std::string> withPlugin(const std::string &plugin, const std::string &pipeline) {
  return {"--load-pass-plugin", programPath("lib" + plugin + "-plugin.so"), "-p", pipeline};
}

} // namespace tilescope::test
