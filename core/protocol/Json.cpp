#include "core/protocol/Json.h"

#include "llvm/ADT/Sequence.h"

namespace tilescope {

using llvm::json::Value;

llvm::json::Object jsonObject(std::initializer_list<JsonEntry> entries, llvm::json::Object base) {
  for (const JsonEntry &entry : entries)
    base[entry.key.str()] = std::move(entry.value);
  return base;
}

Value toJson(Severity severity) { return severityName(severity); }
Value toJson(StepStatus status) { return statusName(status); }
Value toJson(ElementType type) { return typeName(type); }
Value toJson(ConflictCause cause) {
  constexpr const char *names[] = {"use",
                                   "descriptor",
                                   "hardware",
                                   "split-k",
                                   "reshape",
                                   "orders",
                                   "misfit",
                                   "rule",
                                   "narrow-insert",
                                   "missing",
                                   "undistributed",
                                   "conversion",
                                   "cross-reduction",
                                   "banks"};
  return names[size_t(cause)];
}

Value toJson(const BackendId &backend) { return orNull(bool(backend), backend.name); }
Value toJson(const StepRef &step) { return step.text(); }

Value toJson(ReferenceKind kind) {
  return kind == ReferenceKind::Compiled ? "compiled" : "interpreter";
}

Value toJson(ChildKind kind) {
  return std::array{"rewrite", "fold", "transform"}[static_cast<size_t>(kind)];
}

Value toJson(Graph::Mark mark) {
  return std::array{"plain", "faint", "anchor", "warning", "problem"}[static_cast<size_t>(mark)];
}

Value toJson(const Handle &handle) {
  return jsonFields(handle, {{handle.isResult ? "result" : "operand", handle.position}});
}

Value toJson(const Attempt &attempt) {
  return jsonFields(attempt, {{"step", attempt.steps.front()}, {"reason", attempt.outcome()}});
}

Value toJson(const Tensor &tensor) {
  constexpr int64_t listedWhole = 65536;
  if (tensor.size() > listedWhole)
    return jsonFields(tensor);
  auto element = [&](int64_t offset) -> Value {
    if (tensor.type == ElementType::I64)
      return static_cast<int64_t>(tensor.bitsAt(offset));
    if (tensor.type == ElementType::U64)
      return tensor.bitsAt(offset);
    return std::isfinite(tensor.at(offset)) ? Value(tensor.at(offset)) : tensor.textAt(offset);
  };
  return jsonFields(tensor, {{"values", llvm::map_range(llvm::seq(tensor.size()), element)}});
}

} // namespace tilescope
