#include "core/engine/targets/sme/aarch64/Requirements.h"

#include "core/base/Error.h"
#include "passes/version/Modes.h"

#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope::aarch64 {
namespace {

using Kind = SmeInstruction::Kind;
constexpr StringLiteral sizeLetters = "bhwdq";

int64_t bytesOf(Type type) { return getElementTypeOrSelf(type).getIntOrFloatBitWidth() / 8; }

std::optional<SmeInstruction> outerProductOf(Operation *op, StringRef name, bool intrinsic) {
  Type source = getElementTypeOrSelf(op->getOperand(intrinsic ? 2 : 0));
  bool isFloat = isa<FloatType>(source);
  auto [signs, form] = name.split("mop");
  bool subtracts = form.starts_with("s");
  int64_t ways = 1;
  if (auto plain = dyn_cast<arm_sme::OuterProductOp>(op))
    subtracts = plain.getKind() == arm_sme::CombiningKind::Sub;
  else if (form.size() > 1)
    ways = form.ends_with("4way") || (form.ends_with("wide") && !isFloat) ? 4 : 2;
  if (!isFloat && ways == 1)
    return std::nullopt;
  StringRef prefix = !isFloat ? signs : source.isBF16() ? "bf" : "f";
  return SmeInstruction{Kind::OuterProduct, (prefix + (subtracts ? "mops" : "mopa")).str(),
                        ways * bytesOf(source), bytesOf(source)};
}

StringRef modeOf(Operation *function, ArrayRef<StringRef> attributes) {
  const auto *found =
      llvm::find_if(attributes, [&](StringRef name) { return version::hasMode(function, name); });
  return found == attributes.end() ? "" : found->drop_front(StringRef("arm_").size());
}

void addNeed(std::vector<Need> &needs, StringRef name, std::string reason, Operation *op) {
  if (llvm::none_of(needs, [&](const Need &need) { return need.name == name; }))
    needs.push_back({name.str(), std::move(reason), op});
}

bool usesScalableVectors(Operation *op) {
  return isa<vector::VectorScaleOp, LLVM::vscale>(op) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<ScalableVectorType>);
}

/// Whether `op` is or becomes a call to a function that knows nothing of ZA or streaming mode.
bool callsPlainFunction(Operation *op) {
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    Operation *callee = call.resolveCallable();
    return !callee || zaModeOf(callee).empty() || zaModeOf(callee) == "new_za";
  }
  return isa<memref::AllocOp, memref::DeallocOp, memref::CopyOp, vector::PrintOp>(op);
}

} // namespace

std::string SmeInstruction::feature() const {
  if (kind != Kind::OuterProduct)
    return "sme";
  if (tileBytes == 8)
    return isFloat() ? "sme-f64f64" : "sme-i16i64";
  if (tileBytes == 2)
    return mnemonic[0] == 'b' ? "sme-b16b16" : "sme-f16f16";
  return !isFloat() && ways() == 2 ? "sme2" : "sme";
}

std::string SmeInstruction::text() const {
  if (kind == Kind::Zero || kind == Kind::SelectPredicate)
    return "the " + mnemonic + " instruction";
  if (kind == Kind::OuterProduct)
    return formatText("{0}{1} of {2}-bit elements",
                      ways() > 1 ? formatText("{0}-way ", ways()) : "", mnemonic, 8 * sourceBytes);
  std::string name = (vertical ? "vertical " : "horizontal ") + mnemonic;
  if (kind == Kind::Load || kind == Kind::Store)
    return name;
  return formatText("{0} {1} a {2}-bit tile", name, kind == Kind::Read ? "from" : "to",
                    8 * tileBytes);
}

std::optional<SmeInstruction> instructionOf(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name.starts_with("arm_sve.") && name.ends_with(".psel"))
    return SmeInstruction{Kind::SelectPredicate, "psel"};
  if (!name.consume_front("arm_sme."))
    return std::nullopt;
  bool intrinsic = name.consume_front("intr.");
  if (name == "outerproduct" || name.contains("mop"))
    return outerProductOf(op, name, intrinsic);
  if (name == "zero")
    return SmeInstruction{Kind::Zero, "zero"};

  auto layout = op->getAttrOfType<arm_sme::TileSliceLayoutAttr>("layout");
  bool vertical =
      layout ? layout.getValue() == arm_sme::TileSliceLayout::Vertical : name.ends_with(".vert");
  if (!layout && !vertical && !name.ends_with(".horiz"))
    return std::nullopt;
  bool loads = name.contains("load") || name.starts_with("ld1");
  bool stores = name.contains("store") || name.starts_with("st1");
  bool writes = name.starts_with("insert") || name.starts_with("write");
  int64_t bytes = !intrinsic ? bytesOf(cast<arm_sme::ArmSMETileOpInterface>(op).getTileType())
                  : loads || stores ? int64_t(1) << sizeLetters.find(name[3])
                                    : bytesOf(op->getOperand(writes ? 2 : 0).getType());
  if (!loads && !stores)
    return SmeInstruction{writes ? Kind::Write : Kind::Read, "mova", bytes, bytes, vertical};
  return SmeInstruction{loads ? Kind::Load : Kind::Store,
                        std::string(loads ? "ld1" : "st1") + sizeLetters[llvm::Log2_64(bytes)],
                        bytes, bytes, vertical};
}

StringRef streamingModeOf(Operation *function) {
  return modeOf(function, {"arm_streaming", "arm_locally_streaming", "arm_streaming_compatible"});
}

StringRef zaModeOf(Operation *function) {
  return modeOf(function,
                {"arm_new_za", "arm_in_za", "arm_out_za", "arm_inout_za", "arm_preserves_za"});
}

std::vector<Need> featuresOf(Operation *function) {
  std::vector<Need> needs;
  StringRef mode = streamingModeOf(function);
  bool streams = mode.ends_with("streaming");
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    StringRef name = op->getName().getStringRef();
    std::optional<SmeInstruction> instruction = instructionOf(op);
    if (name.starts_with("arm_sme.") || instruction)
      addNeed(needs, "sme", instruction ? instruction->text() : name.str(), op);
    if (instruction)
      addNeed(needs, instruction->feature(), instruction->text(), op);
    if (name.starts_with("arm_sve.") && name.contains(".zip.x"))
      addNeed(needs, "sme2", name.str(), op);
    if (name.starts_with("arm_sve.") && name.ends_with("mmla"))
      addNeed(needs, name.ends_with("bfmmla") ? "bf16" : "i8mm", name.str(), op);
    if (!streams && usesScalableVectors(op))
      addNeed(needs, "sve", "scalable vectors outside streaming mode", op);
  });
  if (!mode.empty() || !zaModeOf(function).empty())
    addNeed(needs, "sme", "its mode", function);
  return needs;
}

std::vector<Need> abiRoutinesOf(Operation *function) {
  std::vector<Need> needs;
  StringRef streaming = streamingModeOf(function), za = zaModeOf(function);
  if (za == "new_za")
    addNeed(needs, "__arm_tpidr2_save", "saves a caller's ZA before this function takes it",
            function);
  if (streaming == "locally_streaming")
    addNeed(needs, "__arm_get_current_vg",
            "on a CPU without SVE, tells the unwinder the vector length outside streaming mode",
            function);
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!streaming.empty() && isa<memref::CopyOp, LLVM::MemcpyOp>(op))
      addNeed(needs, "__arm_sc_memcpy", "copies memory without leaving streaming mode", op);
    if (!callsPlainFunction(op))
      return;
    if (!za.empty())
      addNeed(needs, "__arm_tpidr2_restore", "brings ZA back after a call that may have taken it",
              op);
    if (streaming == "streaming_compatible")
      addNeed(needs, "__arm_sme_state", "finds out whether a call must leave streaming mode", op);
  });
  return needs;
}

} // namespace tilescope::aarch64
