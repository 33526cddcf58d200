#include "test/bench/LargeLog.h"

#include "core/base/Error.h"
#include "test/tools/Pipelines.h"

#include <fstream>

namespace tilescope {

std::string generatedModule(int functions) {
  std::string text;
  for (int index = 0; index < functions; ++index)
    text += formatText(
        R"(func.func @f{0}(%a: tensor<{1}x{2}xf32>, %b: tensor<{2}x{3}xf32>, %c: tensor<{1}x{3}xf32>) -> tensor<{1}x{3}xf32> {{
  %p = linalg.matmul ins(%a, %b : tensor<{1}x{2}xf32>, tensor<{2}x{3}xf32>) outs(%c : tensor<{1}x{3}xf32>) -> tensor<{1}x{3}xf32>
  %r = arith.addf %p, %c : tensor<{1}x{3}xf32>
  return %r : tensor<{1}x{3}xf32>
}
)",
        index, 16 + index % 37, 8 + index % 23, 24 + index % 11);
  return text;
}

std::string writeLog(const test::Scratch &scratch, size_t megabytes) {
  std::string once = test::run({"mlir-opt", scratch.write("a.mlir", generatedModule(60)),
                                std::string("--pass-pipeline=") + test::modelPipeline,
                                "--mlir-print-ir-after-all"})
                         .err;
  std::string path = scratch.path(formatText("{0}.log", megabytes));
  std::ofstream log(path);
  for (size_t size = 0; size < megabytes * 1'000'000; size += once.size())
    log << once;
  return path;
}

} // namespace tilescope
