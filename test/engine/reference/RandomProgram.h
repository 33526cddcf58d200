// Builds one random function as text, with data for its arguments.
#pragma once

#include "core/model/Execution.h"

#include <random>

namespace tilescope::test {

using Shape = std::vector<int64_t>;

struct Type {
  ValueKind kind = ValueKind::Scalar;
  std::string element;
  /// Negative where dynamic.
  Shape shape;
  /// Whether a memref's strides and offset are dynamic.
  bool strided = false;

  std::string text() const;
  bool isFloat() const { return element[0] == 'f' || element[0] == 'b'; }
  int64_t width() const;
  int64_t rank() const { return std::ssize(shape); }
  int64_t size() const;
  Type of(std::string other) const { return {kind, std::move(other), shape, strided}; }
  Type with(Shape other) const { return {kind, element, std::move(other), strided}; }
  Type as(ValueKind other) const { return {other, element, shape}; }
  Type scalar() const { return {ValueKind::Scalar, element}; }
  Type dynamic() const { return with(Shape(shape.size(), -1)); }
};

struct Value {
  std::string name;
  Type type;
};

/// What a pattern's `$N` and `#N` stand for. Lists get commas.
struct Piece {
  Piece(const Value &value) : text(value.name), type(value.type.text()) {}
  Piece(const Type &given) : text(given.element), type(given.text()) {}
  Piece(std::string given) : text(std::move(given)) {}
  Piece(const char *given) : text(given) {}
  Piece(int64_t number) : text(std::to_string(number)) {}
  Piece(int number) : Piece(int64_t(number)) {}
  Piece(const Shape &numbers);
  Piece(const std::vector<std::string> &texts);

  std::string text, type;
};
std::string fill(llvm::StringRef pattern, const std::vector<Piece> &pieces);

Shape permuted(const Shape &shape, const Shape &order);
/// `d2, d0`, where a negative entry is the constant 0.
std::string dimensions(const Shape &positions);
std::string affineMap(int64_t loops, const std::string &results);
Shape firstNumbers(int64_t count);

class RandomProgram {
public:
  RandomProgram(std::string name, uint64_t seed) : name(std::move(name)), random(seed) {}

  int64_t between(int64_t least, int64_t most) { return least + random() % (most - least + 1); }
  bool chance() { return between(0, 1); }
  /// One of the words.
  std::string pick(llvm::StringRef words);
  Shape shape(int64_t rank, int64_t most = 4);
  Shape permutation(int64_t count);

  /// A new argument. Special values are infinities, NaNs, zeros and the limits of the type.
  Value input(const Type &type, bool special = true);
  /// A new argument whose elements are whole numbers of this range.
  Value input(const Type &type, int64_t least, int64_t most);
  Value given(const Type &type, const Shape &elements);
  /// An earlier result of this type, or a new argument.
  Value any(const Type &type);
  /// Often the latest result of `type`'s kind and element that has a rank above 0.
  Value latest(const Type &type);
  Value constant(const Type &type, const Piece &value);
  /// A constant or an argument.
  std::string index(int64_t value);
  std::vector<std::string> indices(const Shape &values);
  /// The same, where the op also takes plain numbers.
  std::vector<std::string> mixed(const Shape &values);

  /// Adds ops. In the pattern, `#R` is `result`, and names that start with `%_` are made unique.
  /// The value is `%_r`, which a pattern of one op may leave out.
  Value temporary(const Type &result, llvm::StringRef pattern,
                  const std::vector<Piece> &pieces = {});
  /// The same for a value that the function returns.
  Value output(const Type &result, llvm::StringRef pattern, const std::vector<Piece> &pieces = {});
  /// The same for one that later ops may use too.
  Value op(const Type &result, llvm::StringRef pattern, const std::vector<Piece> &pieces = {});
  /// Returns another of the names in the latest pattern.
  void alsoOutput(const Type &type, llvm::StringRef local);
  void statement(llvm::StringRef pattern, const std::vector<Piece> &pieces = {});

  std::string text() const;
  /// `@call_NAME`, which calls the function and prints `=` and then the bits of each output.
  std::string callerText() const;

  const std::string name;
  std::vector<Tensor> inputs;
  /// For the recipes: the element type that they should mostly use, and a container for it.
  Type theme;

private:
  Value argument(const Type &type, const std::function<void(Tensor &, int64_t)> &set);
  void giveBack(const Value &value);

  std::mt19937_64 random;
  std::vector<Value> arguments, usable, results;
  std::string body;
  int patterns = 0;
};

/// Functions that the recipes and the callers use.
std::string helperFunctions();

using Recipe = void (*)(RandomProgram &);
struct Family {
  std::vector<Recipe> recipes;
  /// The types that a function's theme is drawn from.
  const char *elements;
};
Family integerPrograms();
Family floatPrograms();
Family controlPrograms();
Family tensorPrograms();
Family structuredPrograms();
Family memRefPrograms();
Family vectorPrograms();
Family transferPrograms();

} // namespace tilescope::test
