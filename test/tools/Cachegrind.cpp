#include "test/tools/Cachegrind.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::test {

bool hasCachegrind() { return !findProgram("valgrind").empty() && !findProgram("clang").empty(); }

llvm::Expected<std::string> compileKernel(const Scratch &scratch, llvm::StringRef kernel,
                                          int64_t floats) {
  std::string source = formatText("__attribute__((noinline)) {0}\n"
                                  "_Alignas(4096) float data[{1}];\n"
                                  "int main(void) {{ kernel(data); }\n",
                                  kernel, floats);
  std::string program = scratch.path("kernel");
  Result built = run({"clang", "-O1", scratch.write("kernel.c", source), "-o", program});
  if (built.status != 0)
    return makeError("{0}", built.err);
  return program;
}

llvm::Expected<CachegrindRun> runCachegrind(const std::string &program, const std::string &first,
                                            const std::string &last) {
  std::string output = program + ".counts";
  Result result = run({"valgrind", "--tool=cachegrind", "--cache-sim=yes", "--D1=" + first,
                       "--LL=" + last, "--cachegrind-out-file=" + output, program});
  if (result.status != 0)
    return makeError("{0}", result.err);
  CachegrindRun counts{.seconds = result.seconds};
  std::string text = readFile(output);
  llvm::SmallVector<llvm::StringRef> events;
  llvm::StringRef function;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.starts_with("events:"))
      llvm::SplitString(line, events);
    if (line.consume_front("fn="))
      function = line;
    if (function != "kernel" || line.empty() || !llvm::isDigit(line.front()))
      continue;
    llvm::SmallVector<llvm::StringRef> numbers;
    llvm::SplitString(line, numbers);
    for (auto [event, number] : llvm::zip(events, numbers)) {
      counts.firstMisses += event.starts_with("D1m") ? std::stoll(number.str()) : 0;
      counts.lastMisses += event.starts_with("DLm") ? std::stoll(number.str()) : 0;
    }
  }
  return counts;
}

} // namespace tilescope::test
