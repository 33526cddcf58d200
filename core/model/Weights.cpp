#include "core/model/Weights.h"

#include "core/base/Error.h"
#include "core/model/Program.h"

#include <cstring>

namespace tilescope {
namespace {

constexpr llvm::StringLiteral hexWords = " bytes of weights ",
                              plainWords = " characters of weights ";
constexpr size_t hashDigits = 16;

size_t find(llvm::StringRef text, llvm::StringRef word, size_t from) {
  const void *found = memmem(text.data() + from, text.size() - from, word.data(), word.size());
  return found ? static_cast<const char *>(found) - text.data() : llvm::StringRef::npos;
}

// LLVM's hex functions take a branch or a table for each digit. These two loops become vector code.

/// Absent unless the digits are as MLIR prints them.
std::optional<std::string> bytesOf(llvm::StringRef digits) {
  auto isDigit = [](uint8_t c) { return uint8_t(c - '0') < 10 || uint8_t(c - 'A') < 6; };
  auto valueOf = [](uint8_t c) { return (c & 15) + 9 * (c >> 6); };
  std::string bytes(digits.size() / 2, '\0');
  const char *from = digits.data();
  char *to = bytes.data();
  uint8_t faults = digits.size() % 2;
  for (size_t at = 0, size = bytes.size(); at < size; ++at) {
    uint8_t high = from[2 * at], low = from[2 * at + 1];
    faults |= uint8_t(!isDigit(high)) | uint8_t(!isDigit(low));
    to[at] = char(valueOf(high) << 4 | valueOf(low));
  }
  return faults ? std::nullopt : std::optional(std::move(bytes));
}

/// The bytes lie in the second half of the `2 * size` that their digits take.
void spellInPlace(char *digits, size_t size) {
  auto digitOf = [](uint8_t value) { return char(value + (value < 10 ? '0' : 'A' - 10)); };
  std::array<uint8_t, 4096> block;
  for (size_t done = 0; done < size; done += block.size()) {
    size_t count = std::min(block.size(), size - done);
    std::memcpy(block.data(), digits + size + done, count);
    char *to = digits + 2 * done;
    for (size_t at = 0; at < count; ++at) {
      to[2 * at] = digitOf(block[at] >> 4);
      to[2 * at + 1] = digitOf(block[at] & 15);
    }
  }
}

/// The stand-in for `literal`, or itself where it cannot be stored.
std::string setAside(llvm::StringRef literal, bool mayBeHex) {
  std::optional<std::string> bytes = mayBeHex ? bytesOf(literal) : std::nullopt;
  std::optional<BlobId> id = BlobStore::shared().add(bytes ? *bytes : literal);
  return id ? StandIn{*id, bytes.has_value()}.text() : literal.str();
}

/// Replaces each long run on one line between `opening` and `closing`.
std::optional<std::string> shorten(llvm::StringRef text, llvm::StringRef opening, char closing) {
  bool isHex = closing == '"';
  std::optional<std::string> shorter;
  size_t copied = 0;
  for (size_t start = 0; (start = find(text, opening, start)) != llvm::StringRef::npos;) {
    // A resource starts with its alignment.
    size_t alignmentDigits = isHex && !text.take_front(start).ends_with("dense<") ? 8 : 0;
    start += opening.size();
    size_t end = std::min(text.find(closing, start), text.size());
    llvm::StringRef literal = text.slice(start + alignmentDigits, end);
    if (literal.size() >= 2 * leastWeightBytes && !literal.contains('\n') &&
        !literal.contains('\r')) {
      shorter = std::move(shorter).value_or("");
      *shorter += text.slice(copied, start + alignmentDigits);
      *shorter += setAside(literal, isHex);
      copied = end;
    }
    start = end;
  }
  if (shorter)
    *shorter += text.substr(copied);
  return shorter;
}

} // namespace

std::string StandIn::text() const {
  return formatText("<<{0}{1}{2:x-16}>>", id.size, isHex ? hexWords : plainWords, id.hash);
}

std::vector<StandIn> standInsOf(llvm::StringRef text) {
  std::vector<StandIn> found;
  for (size_t at = 0; (at = find(text, "<<", at)) != llvm::StringRef::npos; ++at) {
    StandIn standIn;
    llvm::StringRef rest = text.substr(at + 2);
    if (rest.consumeInteger(10, standIn.id.size))
      continue;
    standIn.isHex = rest.consume_front(hexWords);
    if ((!standIn.isHex && !rest.consume_front(plainWords)) ||
        rest.take_front(hashDigits).getAsInteger(16, standIn.id.hash) ||
        !rest.substr(hashDigits).starts_with(">>"))
      continue;
    standIn.place = text.slice(at, rest.data() - text.data() + hashDigits + 2);
    found.push_back(standIn);
  }
  return found;
}

std::optional<std::string> withStandIns(llvm::StringRef text) {
  if (text.size() < 2 * leastWeightBytes)
    return std::nullopt;
  constexpr size_t magicSize = 4;
  if (isBytecode(text))
    return text.take_front(magicSize).str() + setAside(text.substr(magicSize), /*mayBeHex=*/false);
  std::optional<std::string> withoutHex = shorten(text, "\"0x", '"');
  std::optional<std::string> withoutLists =
      shorten(withoutHex ? *withoutHex : text, "dense<[", '>');
  return withoutLists ? std::move(withoutLists) : std::move(withoutHex);
}

std::unique_ptr<llvm::MemoryBuffer> withWeights(llvm::StringRef text, llvm::StringRef name) {
  std::vector<StandIn> standIns = standInsOf(text);
  std::erase_if(standIns, [](const StandIn &each) { return !BlobStore::shared().holds(each.id); });
  auto lengthOf = [](const StandIn &each) { return each.id.size * (each.isHex ? 2 : 1); };
  size_t size = text.size();
  for (const StandIn &each : standIns)
    size += lengthOf(each) - each.place.size();

  // Bytecode's resources are used where they lie.
  auto whole = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(size, name, llvm::Align(256));
  if (!whole)
    llvm::report_bad_alloc_error("there is no memory for the weights");
  char *to = whole->getBufferStart();
  const char *from = text.begin();
  for (const StandIn &each : standIns) {
    to = std::copy(from, each.place.begin(), to);
    if (!BlobStore::shared().read(each.id, to + lengthOf(each) - each.id.size))
      llvm::report_fatal_error("the temporary file of weights cannot be read", false);
    if (each.isHex)
      spellInPlace(to, each.id.size);
    to += lengthOf(each);
    from = each.place.end();
  }
  std::copy(from, text.end(), to);
  return whole;
}

} // namespace tilescope
