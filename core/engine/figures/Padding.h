#pragma once

#include "core/base/Error.h"
#include "core/engine/PrintedModule.h"

#include "llvm/Support/Format.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"

namespace tilescope {

/// What a figure writes in a padded cell: the constant, or else the value's name.
inline std::string paddingText(mlir::Value padding, const PrintedModule &printed) {
  mlir::Attribute constant;
  if (!mlir::matchPattern(padding, mlir::m_Constant(&constant)))
    return printed.nameOf(padding);
  if (llvm::isa<mlir::ub::PoisonAttr>(constant))
    return "poison";
  if (auto real = llvm::dyn_cast<mlir::FloatAttr>(constant))
    return formatText("{0}", llvm::format("%g", real.getValueAsDouble()));
  std::string text;
  llvm::raw_string_ostream stream(text);
  constant.print(stream, /*elideType=*/true);
  return text;
}

} // namespace tilescope
