// MLIR refuses to load a layout that does not divide its shape, and does not say which number is
// at fault.
#include "core/base/Error.h"
#include "core/engine/Diagnostics.h"
#include "passes/xegpu/Tiling.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/AsmParser/AsmParser.h"

namespace tilescope {
namespace {

/// Reads "cannot distribute [64, 96] using #xegpu.layout<...>".
std::string explainMisfit(llvm::StringRef message) {
  auto [sizes, attribute] = message.split("cannot distribute [").second.split("] using ");
  if (attribute.empty())
    return "";
  xe::Dims shape;
  for (llvm::StringRef size : llvm::split(sizes, ", "))
    if (size.getAsInteger(10, shape.emplace_back()) || shape.back() < 1)
      return "";
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<mlir::xegpu::XeGPUDialect>();
  mlir::ScopedDiagnosticHandler silence(&context, [](mlir::Diagnostic &) {});
  xe::Tiling tiling = xe::Tiling::of(mlir::parseAttribute(attribute, &context));
  for (xe::Kind kind : {xe::Kind::Subgroup, xe::Kind::Inst, xe::Kind::Lane})
    if (std::optional<std::string> problem = tiling.misfit(kind, shape))
      return formatText("the {0} layout does not fit: {1}", xe::kindName(kind), *problem);
  if (!tiling.has(xe::Kind::Subgroup))
    return "";
  bool rounds = false, shares = false;
  for (auto [extent, owners, block] :
       llvm::zip(shape, tiling.visible(tiling.sgLayout), tiling.blockShape(shape))) {
    rounds |= extent > owners * block;
    shares |= extent < owners * block;
  }
  return rounds && shares ? "the subgroups go round-robin along one dimension and share data along "
                            "another, and MLIR takes only one of the two at a time"
                          : "";
}

Registered<DiagnosticExplainer> explainer({explainMisfit});

} // namespace
} // namespace tilescope
