#include "core/protocol/TraceFinding.h"

#include "llvm/Support/MathExtras.h"

namespace tilescope {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

constexpr uint64_t elementLimit = uint64_t{1} << 32;

/// Empty unless it is a list of whole numbers from 0 up.
std::optional<std::vector<int64_t>> readCounts(const Array *list) {
  if (!list)
    return std::nullopt;
  std::vector<int64_t> counts;
  for (const Value &each : *list)
    if (counts.emplace_back(each.getAsInteger().value_or(-1)) < 0)
      return std::nullopt;
  return counts;
}

/// A tensor that has no elements yet.
std::optional<Tensor> readArgument(const Object *fields) {
  if (!fields)
    return std::nullopt;
  std::optional<ElementType> type = typeNamed(fields->getString("type").value_or(""));
  std::optional<std::vector<int64_t>> shape = readCounts(fields->getArray("shape"));
  if (!type || !shape)
    return std::nullopt;
  // An extent of 0 must not hide others from which strides would overflow.
  uint64_t span = 1;
  for (int64_t extent : *shape)
    span = llvm::SaturatingMultiply<uint64_t>(span, std::max<int64_t>(extent, 1));
  if (span > elementLimit)
    return std::nullopt;
  return Tensor{*type, std::move(*shape)};
}

uint64_t bytesNeeded(const Tensor &tensor) {
  return llvm::product_of(tensor.shape, int64_t{1}) * byteSize(tensor.type);
}

bool readArguments(const Array *list, DataSet &data) {
  if (!list)
    return false;
  for (const Value &each : *list) {
    std::optional<Tensor> argument = readArgument(each.getAsObject());
    if (!argument)
      return false;
    data.inputs.push_back(std::move(*argument));
  }
  return true;
}

bool readShared(const Value *json, DataSet &data) {
  if (!json || json->getAsNull())
    return true;
  std::vector<int64_t> pair = readCounts(json->getAsArray()).value_or(std::vector<int64_t>());
  if (pair.size() != 2 || pair[0] >= pair[1] || pair[1] >= std::ssize(data.inputs))
    return false;
  data.shared.emplace(pair[0], pair[1]);
  return data.inputs[pair[0]] == data.inputs[pair[1]];
}

bool takeElements(llvm::StringRef bytes, DataSet &data) {
  for (Tensor &input : data.inputs) {
    llvm::StringRef own = bytes.take_front(bytesNeeded(input));
    if (own.size() != bytesNeeded(input))
      return false;
    input.bytes.assign(own.bytes_begin(), own.bytes_end());
    if (input.type == ElementType::I1 && llvm::any_of(input.bytes, [](uint8_t b) { return b > 1; }))
      return false;
    bytes = bytes.drop_front(own.size());
  }
  return true;
}

} // namespace

Object findingFields(const FailingData &finding) {
  const DataSet &data = finding.data;
  Array arguments;
  for (const Tensor &input : data.inputs)
    arguments.push_back(jsonObject({{"type", input.type}, {"shape", input.shape}}));
  Value shared = nullptr;
  if (data.shared)
    shared = Array{data.shared->first, data.shared->second};
  return jsonObject({{"entry", finding.entry},
                     {"svl", finding.svlBits},
                     {"title", data.title},
                     {"ordinary", data.ordinary},
                     {"arguments", std::move(arguments)},
                     {"gaps", data.gaps},
                     {"shared", shared},
                     {"calls", data.calls},
                     {"denormals", data.denormals}});
}

std::string findingBytes(const FailingData &finding) {
  std::string bytes;
  for (const Tensor &input : finding.data.inputs)
    bytes += llvm::toStringRef(input.bytes);
  return bytes;
}

std::optional<FailingData> readFinding(const Object &fields, uint64_t size,
                                       llvm::function_ref<std::string()> bytes) {
  llvm::StringRef entry = fields.getString("entry").value_or("");
  int64_t svlBits = fields.getInteger("svl").value_or(0);
  int64_t calls = fields.getInteger("calls").value_or(1);
  if (entry.empty() || svlBits < 128 || svlBits > 2048 || !llvm::isPowerOf2_64(svlBits) ||
      calls < 1 || calls > 2)
    return std::nullopt;
  DataSet data{.title = fields.getString("title").value_or("").str(),
               .ordinary = fields.getBoolean("ordinary").value_or(true),
               .gaps = fields.getBoolean("gaps").value_or(false),
               .calls = static_cast<uint32_t>(calls),
               .denormals = fields.getBoolean("denormals").value_or(false)};
  if (!readArguments(fields.getArray("arguments"), data) || !readShared(fields.get("shared"), data))
    return std::nullopt;
  uint64_t needed = 0;
  for (const Tensor &input : data.inputs)
    needed = llvm::SaturatingAdd(needed, bytesNeeded(input));
  if (needed != size || !takeElements(bytes(), data))
    return std::nullopt;
  return FailingData{entry.str(), static_cast<uint32_t>(svlBits), std::move(data)};
}

} // namespace tilescope
