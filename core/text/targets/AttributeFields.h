#pragma once

#include "core/model/Layout.h"

namespace tilescope {

/// The `key = value` pairs of an attribute such as `#a.b<{x = 1, y = [2, 3]}>`. A getter that meets
/// a fault notes it and gives a harmless value, so a reader takes all its fields and then calls
/// `finish`.
class AttributeFields {
public:
  explicit AttributeFields(llvm::StringRef attribute);

  /// `#a.b`, and its `b`.
  llvm::StringRef name() const { return head; }
  llvm::StringRef kind() const { return head.split('.').second; }
  /// The inside of a `[...]` that stands in front of the fields, or empty.
  llvm::StringRef takeLeadingList() { return std::exchange(leadingList, {}); }

  bool has(llvm::StringRef key) const;
  /// Without a `fallback`, the field has to be there.
  llvm::StringRef text(llvm::StringRef key);
  int64_t number(llvm::StringRef key, std::optional<int64_t> fallback = {});
  int64_t powerOfTwo(llvm::StringRef key, std::optional<int64_t> fallback = {});
  int64_t oneOf(llvm::StringRef key, llvm::ArrayRef<int64_t> choices,
                std::optional<int64_t> fallback = {});
  bool flag(llvm::StringRef key);
  /// A list of any length, and one of `length`.
  Indices numbers(llvm::StringRef key);
  Indices numbers(llvm::StringRef key, size_t length);
  Indices powersOfTwo(llvm::StringRef key, size_t length);
  /// Each dimension below `rank` once.
  Indices order(llvm::StringRef key, size_t rank);
  /// Lists of `rank` numbers; none where the field is missing.
  std::vector<Indices> bases(llvm::StringRef key, size_t rank);

  /// Notes a fault, which completes a sentence about the attribute.
  void refuse(const llvm::Twine &fault);
  /// The first field that nobody asked for, or else the first fault.
  llvm::Error finish() const;

private:
  void addFields(llvm::StringRef list, bool nested);
  Indices listIn(llvm::StringRef key, llvm::StringRef list);

  struct Field {
    llvm::StringRef key, value;
    bool read = false;
  };
  llvm::StringRef head, leadingList;
  std::vector<Field> fields;
  std::string firstFault;
};

} // namespace tilescope
