// The sentences in which mismatches are told.
#include "core/base/Error.h"
#include "core/model/LineText.h"
#include "passes/xegpu/LayoutMismatch.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tilescope::xe {

std::string consequence(const LayoutMismatch &mismatch) {
  const OwnerChange &owners = mismatch.difference.owners;
  StringRef owner = kindName(mismatch.kind);
  if (owners.sent > 0)
    return formatText("{0} of {1} elements change {2}, and {3} must cross {2}s", owners.changed,
                      owners.total, owner, bytesText(mismatch.bytesCrossing()));
  if (owners.changed > 0)
    return formatText("every {0} already holds what it needs, and more", owner);
  if (mismatch.kind == Kind::Inst)
    return "they differ in instruction tiles only";
  return mismatch.kind == Kind::Lane ? "the lanes are the same, and only the packing differs"
                                     : "the subgroups are the same, and only the blocks differ";
}

std::string roleOf(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<xegpu::TensorDescType>(use.get().getType()))
    return "its descriptor";
  if (isa<xegpu::DpasOp>(op))
    return std::string(1, "ABC"[use.getOperandNumber()]);
  if (isa<xegpu::AnchorLayoutInterface>(op) && Slot{op}.operand() == &use)
    return "its value";
  return op->getNumOperands() == 1 ? "its source"
                                   : formatText("operand {0}", use.getOperandNumber());
}

std::string describeUse(const LayoutMismatch &found) {
  std::string has = formatText("{0} ({1})", found.have.tiling.brief(found.kind),
                               describeAnchor(found.have.reason));
  std::string wants = found.want.tiling.brief(found.kind);
  if (found.want.reason.anchor.op != found.op)
    wants += " (" + describeAnchor(found.want.reason) + ")";
  Operation *op = found.op;
  if (isa<LoopLikeOpInterface>(op))
    return formatText("the loop's init has {0}, but its yield has {1}", has, wants);
  if (isa<scf::YieldOp, scf::ConditionOp>(op))
    return formatText(isa<LoopLikeOpInterface>(op->getParentOp())
                          ? "the loop's yield has {0}, but its init and result have {1}"
                          : "this branch yields {0}, but the result has {1}",
                      has, wants);
  return formatText("{0} wants {1} as {2}, but it has {3}", op->getName().stripDialect(),
                    roleOf(*found.use), wants, has);
}

std::string describeOp(Operation *op) {
  std::string name = op->getName().stripDialect().str();
  auto place = op->getLoc()->findInstanceOf<FileLineColRange>();
  if (!place)
    return name;
  return name + " at " + lineText(place.getStartLine(), unlessInput(place.getFilename()));
}

std::string describeAnchor(const Reason &reason) {
  return (reason.stated ? "stated by " : "set up by ") + describeOp(reason.anchor.op);
}

std::string bytesText(int64_t bytes) {
  return bytes % 1024 == 0 && bytes > 0 ? formatText("{0} KiB", bytes / 1024)
                                        : formatText("{0} B", bytes);
}

} // namespace tilescope::xe
