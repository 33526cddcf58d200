#include "core/numerics/Npy.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Regex.h"

#include <array>
#include <cstring>

namespace tilescope {
namespace {

constexpr llvm::StringLiteral magic("\x93NUMPY");

/// In the order of `ElementType`.
constexpr std::array<llvm::StringLiteral, 15> typeCodes{
    "b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "V1", "V1", "V2", "f2", "f4", "f8"};

/// The first group of `pattern` after `key` in the header's dictionary.
std::optional<llvm::StringRef> field(llvm::StringRef header, const char *key, const char *pattern) {
  llvm::SmallVector<llvm::StringRef> groups;
  if (!llvm::Regex(formatText("['\"]{0}['\"] *: *{1}", key, pattern)).match(header, &groups))
    return std::nullopt;
  return groups[1];
}

bool isF8(ElementType type) { return isFloat(type) && byteSize(type) == 1; }

llvm::Expected<ElementType> typeOfRawBytes(llvm::StringRef code, llvm::StringRef header,
                                           std::optional<ElementType> wanted) {
  if (std::optional<ElementType> named = typeNamed(header.rsplit('#').second.trim());
      named && isF8(*named))
    return *named;
  if (!wanted || !isF8(*wanted))
    return makeError("its type '{0}' is one raw byte, and does not say which f8 type that is; save "
                     "it as float32",
                     code);
  // NumPy's own raw bytes have no byte order, and ml_dtypes' do.
  if (code == "<V1" && wanted == ElementType::F8E5M2)
    return makeError("its type '<V1' is how ml_dtypes saves the small types other than f8E5M2; "
                     "save it as float8_e5m2 or float32");
  return *wanted;
}

llvm::Expected<ElementType> elementType(llvm::StringRef code, llvm::StringRef header,
                                        std::optional<ElementType> wanted) {
  llvm::StringRef kind = code.ltrim("<>|=");
  if (kind == "V1")
    return typeOfRawBytes(code, header, wanted);
  if (kind == "f1")
    return ElementType::F8E5M2;
  const auto *known = llvm::find(typeCodes, kind);
  if (known == typeCodes.end())
    return makeError("its type '{0}' is not a boolean, an integer or a real number", code);
  return static_cast<ElementType>(known - typeCodes.begin());
}

/// The tensor whose elements `stored` holds with the first index fastest.
Tensor fromFortranOrder(const Tensor &stored) {
  Tensor result = stored;
  size_t width = byteSize(stored.type);
  for (int64_t from = 0; from < stored.size(); ++from) {
    int64_t rest = from, to = 0;
    for (int64_t extent : stored.shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&result.bytes[to * width], &stored.bytes[from * width], width);
  }
  return result;
}

} // namespace

llvm::Expected<Tensor> parseNpy(llvm::StringRef bytes, std::optional<ElementType> wanted) {
  if (!bytes.consume_front(magic) || bytes.size() < 6)
    return makeError("it is not a .npy file");
  bool shortLength = bytes[0] == 1;
  size_t length = shortLength ? llvm::support::endian::read16le(bytes.data() + 2)
                              : llvm::support::endian::read32le(bytes.data() + 2);
  bytes = bytes.drop_front(shortLength ? 4 : 6);
  llvm::StringRef header = bytes.take_front(length), data = bytes.substr(length);
  auto code = field(header, "descr", "['\"]([^'\"]*)['\"]");
  auto order = field(header, "fortran_order", "(True|False)");
  auto extents = field(header, "shape", "\\(([0-9L, ]*)\\)");
  if (!code || !order || !extents)
    return makeError("its header does not describe a plain array");

  Tensor tensor;
  if (llvm::Error error = elementType(*code, header, wanted).moveInto(tensor.type))
    return error;
  size_t width = byteSize(tensor.type);
  uint64_t needed = width;
  for (llvm::StringRef extent : llvm::split(*extents, ',')) {
    if (extent.trim().empty())
      continue;
    if (extent.trim(" L").getAsInteger(10, tensor.shape.emplace_back()))
      return makeError("its shape ({0}) cannot be read", *extents);
    needed = llvm::SaturatingMultiply<uint64_t>(needed, tensor.shape.back());
  }
  if (needed > data.size())
    return makeError("it has {0} bytes of data, too few for {1}", data.size(), tensor.typeText());

  tensor.bytes.assign(data.bytes_begin(), data.bytes_begin() + needed);
  if (code->starts_with(">"))
    for (auto element = tensor.bytes.begin(); element != tensor.bytes.end(); element += width)
      std::reverse(element, element + width);
  return *order == "True" ? fromFortranOrder(tensor) : tensor;
}

std::string npyBytes(const Tensor &tensor) {
  std::string header = formatText("{{'descr': '{0}{1}', 'fortran_order': False, 'shape': (",
                                  byteSize(tensor.type) == 1 ? '|' : '<',
                                  typeCodes[static_cast<size_t>(tensor.type)]);
  header += formatText("{0:$[, ]}{1}", llvm::iterator_range(tensor.shape),
                       tensor.shape.size() == 1 ? ",), }" : "), }");
  if (isF8(tensor.type))
    header += " # " + typeName(tensor.type).str();
  // The format wants the data to start at a multiple of 64 bytes.
  size_t preamble = magic.size() + 4;
  header.resize(llvm::alignTo(preamble + header.size() + 1, 64) - preamble, ' ');
  header.back() = '\n';
  std::string bytes = magic.str();
  bytes += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return (bytes + header).append(llvm::toStringRef(tensor.bytes));
}

std::string fileStem(llvm::StringRef name) {
  std::string stem;
  llvm::copy_if(name, std::back_inserter(stem),
                [](char c) { return llvm::isAlnum(c) || c == '_'; });
  return stem;
}

} // namespace tilescope
