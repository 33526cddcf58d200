#include "test/tools/WeightedModel.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

namespace tilescope::test {

std::string weightedModel(int layers, int side, WeightForm form) {
  std::string text = formatText("!x = tensor<3x{0}xf32>\n!w = tensor<{0}x{0}xf32>\n"
                                "func.func @model(%v0: !x, %bias: !x) -> !x {{\n",
                                side);
  std::vector<std::string> resources;
  std::mt19937 random(side);
  std::uniform_real_distribution<float> small(-0.1F, 0.1F);
  std::vector<float> weights(size_t(side) * side);
  for (int layer = 0; layer < layers; ++layer) {
    std::ranges::generate(weights, [&] { return small(random); });
    std::string digits = llvm::toHex(
        {reinterpret_cast<const char *>(weights.data()), weights.size() * sizeof(float)},
        /*LowerCase=*/form == WeightForm::LowerCaseHex);
    text += formatText("  %weights{0} = arith.constant ", layer);
    if (form == WeightForm::Resource) {
      text += formatText("dense_resource<layer{0}>", layer);
      resources.push_back(formatText("layer{0}: \"0x04000000", layer) + digits + "\"");
    } else if (form == WeightForm::List) {
      std::vector<std::string> rows;
      for (auto row = weights.begin(); row != weights.end(); row += side)
        rows.push_back(formatText("[{0:@[F6]}]", llvm::make_range(row, row + side)));
      text += "dense<[" + llvm::join(rows, ", ") + "]>";
    } else {
      text += "dense<\"0x" + digits + "\">";
    }
    text += formatText(" : !w\n  %v{1} = linalg.matmul ins(%v{0}, %weights{0} : !x, !w) "
                       "outs(%bias : !x) -> !x\n",
                       layer, layer + 1);
  }
  text += formatText("  return %v{0} : !x\n}\n", layers);
  if (!resources.empty())
    text +=
        "{-#\ndialect_resources: { builtin: {\n" + llvm::join(resources, ",\n") + "\n} }\n#-}\n";
  return text;
}

} // namespace tilescope::test
