// What the tests of `run`, `check` and `inspect` share.
#pragma once

#include "core/base/Error.h"
#include "core/numerics/Npy.h"
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::test {

/// Runs `tilescope COMMAND - FLAGS...` on `source`.
inline Result onSource(const std::string &command, llvm::StringRef source,
                       std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"tilescope", command, "-"});
  return run(flags, source);
}

/// The value at a path such as `steps/2/verdict`, as JSON prints it, but without quotes. The test
/// fails where there is none.
inline std::string jsonAt(const Result &result, llvm::StringRef path) {
  llvm::json::Value root = result.json();
  const llvm::json::Value *value = &root;
  for (llvm::StringRef key : llvm::split(path, '/')) {
    size_t index = 0;
    if (const auto *list = value->getAsArray();
        list && !key.getAsInteger(10, index) && index < list->size())
      value = &(*list)[index];
    else if (const auto *object = value->getAsObject(); object && object->get(key))
      value = object->get(key);
    else
      FAIL("no " << path.str() << " in " << result.out << result.err);
  }
  return value->getAsString() ? value->getAsString()->str() : formatText("{0}", *value);
}

/// C += A * B on tensors. Sizes are as in types, so they may be `?`.
inline std::string matmulSource(llvm::StringRef m, llvm::StringRef n, llvm::StringRef k,
                                llvm::StringRef operand = "f32", llvm::StringRef sum = "f32") {
  return formatText(R"(!a = tensor<{0}x{2}x{3}>
!b = tensor<{2}x{1}x{3}>
!c = tensor<{0}x{1}x{4}>
func.func @matmul(%a: !a, %b: !b, %c: !c) -> !c {{
  %r = linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  return %r : !c
}
)",
                    m, n, k, operand, sum);
}

inline Tensor loadNpy(const std::string &path) { return unwrap(parseNpy(readFile(path))); }

/// What a plain loop makes of the three arguments that `--save-inputs` has put in `folder`.
inline Tensor plainMatmul(const std::string &folder) {
  Tensor a = loadNpy(folder + "/arg0.npy"), b = loadNpy(folder + "/arg1.npy"),
         c = loadNpy(folder + "/arg2.npy");
  for (int64_t offset = 0, columns = c.shape[1], depth = a.shape[1]; offset < c.size(); ++offset) {
    double sum = c.at(offset);
    for (int64_t k = 0; k < depth; ++k)
      sum += a.at(offset / columns * depth + k) * b.at(k * columns + offset % columns);
    c.set(offset, sum);
  }
  return c;
}

} // namespace tilescope::test
