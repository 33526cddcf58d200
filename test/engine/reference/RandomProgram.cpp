#include "test/engine/reference/RandomProgram.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

namespace tilescope::test {
namespace {

using ValueKind::MemRef, ValueKind::Scalar, ValueKind::Vector;

const Type anIndex{Scalar, "index"};

std::optional<ElementType> storedAs(const Type &type) {
  return typeNamed(type.element == "index" ? "i64" : type.element);
}

void setBits(Tensor &tensor, int64_t offset, uint64_t bits) {
  bits &= tensor.type == ElementType::I1 ? 1 : ~uint64_t(0);
  std::memcpy(&tensor.bytes[offset * byteSize(tensor.type)], &bits, byteSize(tensor.type));
}

std::string literal(const Tensor &tensor, llvm::ArrayRef<int64_t> shape, int64_t &next) {
  if (shape.empty()) {
    uint64_t bits = tensor.bitsAt(next++);
    if (tensor.type == ElementType::I1)
      return bits ? "true" : "false";
    return isFloat(tensor.type)
               ? "0x" + llvm::utohexstr(bits)
               : std::to_string(llvm::SignExtend64(bits, 8 * byteSize(tensor.type)));
  }
  std::vector<std::string> parts;
  for (int64_t index = 0; index < shape.front(); ++index)
    parts.push_back(literal(tensor, shape.drop_front(), next));
  return "[" + llvm::join(parts, ", ") + "]";
}

std::string definition(const Value &value, const Tensor &data) {
  int64_t next = 0;
  std::string elements = literal(data, data.shape, next);
  if (value.type.kind == Scalar)
    return fill(value.type.element == "i1" ? "$0 = arith.constant $1\n"
                                           : "$0 = arith.constant $1 : #0\n",
                {value, elements});
  if (value.type.kind != MemRef)
    return fill("$0 = arith.constant dense<$1> : #0\n", {value, elements});
  return fill(R"($0_data = arith.constant dense<$1> : #2
    $0 = memref.alloca() : #0
    bufferization.materialize_in_destination $0_data in writable $0 : (#2, #0) -> ()
    )",
              {value, elements, value.type.as(ValueKind::Tensor)});
}

std::string printing(const Value &value) {
  const Type &type = value.type;
  if (type.kind == Scalar)
    return fill("func.call @show_#0($0) : (#0) -> ()\n", {value});
  std::string text, closing;
  Value source = value;
  if (type.kind == Vector && type.rank() > 1) {
    source = {value.name + "_flat", type.with({type.size()})};
    text = fill("$0 = vector.shape_cast $1 : #1 to #0\n", {source, value});
  }
  std::vector<std::string> indices;
  for (int64_t extent : source.type.shape) {
    indices.push_back(fill("$0_$1", {value, std::ssize(indices)}));
    text += fill("affine.for $0 = 0 to $1 {\n", {indices.back(), extent});
    closing += "}";
  }
  const char *read = type.kind == Vector   ? "$0_e = vector.extract $0[$1] : $2 from #0\n"
                     : type.kind == MemRef ? "$0_e = memref.load $0[$1] : #0\n"
                                           : "$0_e = tensor.extract $0[$1] : #0\n";
  return text + fill(read, {source, indices, type}) +
         printing({source.name + "_e", type.scalar()}) + closing + "\n";
}

std::vector<std::string> each(const std::vector<Value> &values, llvm::StringRef pattern) {
  std::vector<std::string> texts;
  for (const Value &value : values)
    texts.push_back(fill(pattern, {value}));
  return texts;
}

} // namespace

std::string Type::text() const {
  if (kind == Scalar)
    return element;
  std::string layout =
      strided ? fill(", strided<[$0], offset: ?>", {std::vector<std::string>(shape.size(), "?")})
              : "";
  return fill("$0<$1$2$3$4>",
              {kind == Vector   ? "vector"
               : kind == MemRef ? "memref"
                                : "tensor",
               shape.empty() ? "" : extentsText(shape), shape.empty() ? "" : "x", element, layout});
}

int64_t Type::width() const {
  return element == "index" ? 64 : std::stoi(llvm::StringRef(element).ltrim("bfi").str());
}

int64_t Type::size() const { return llvm::product_of(shape); }

Piece::Piece(const Shape &numbers)
    : text(llvm::join(llvm::map_range(numbers, [](int64_t each) { return std::to_string(each); }),
                      ", ")) {}

Piece::Piece(const std::vector<std::string> &texts) : text(llvm::join(texts, ", ")) {}

std::string fill(llvm::StringRef pattern, const std::vector<Piece> &pieces) {
  std::string text;
  for (size_t at = 0; at < pattern.size(); ++at) {
    char mark = pattern[at];
    if ((mark == '$' || mark == '#') && at + 1 < pattern.size() && llvm::isDigit(pattern[at + 1])) {
      const Piece &piece = pieces.at(pattern[++at] - '0');
      text += mark == '$' ? piece.text : piece.type;
    } else {
      text += mark;
    }
  }
  return text;
}

Shape permuted(const Shape &shape, const Shape &order) {
  Shape result;
  for (int64_t axis : order)
    result.push_back(shape[axis]);
  return result;
}

std::string dimensions(const Shape &positions) {
  auto spell = [](int64_t position) { return position < 0 ? "0" : fill("d$0", {position}); };
  return llvm::join(llvm::map_range(positions, spell), ", ");
}

std::string affineMap(int64_t loops, const std::string &results) {
  return fill("affine_map<($0) -> ($1)>", {dimensions(firstNumbers(loops)), results});
}

Shape firstNumbers(int64_t count) {
  Shape numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::string RandomProgram::pick(llvm::StringRef words) {
  llvm::SmallVector<llvm::StringRef> all;
  words.split(all, ' ');
  return all[between(0, std::ssize(all) - 1)].str();
}

Shape RandomProgram::shape(int64_t rank, int64_t most) {
  Shape result(rank);
  for (int64_t &extent : result)
    extent = between(1, most);
  return result;
}

Shape RandomProgram::permutation(int64_t count) {
  Shape order = firstNumbers(count);
  for (int64_t last = count - 1; last > 0; --last)
    std::swap(order[last], order[between(0, last)]);
  return order;
}

Value RandomProgram::argument(const Type &type, const std::function<void(Tensor &, int64_t)> &set) {
  // An integer of an odd width comes as a wider one.
  if (!storedAs(type))
    return temporary(type, "arith.trunci $0 : #0 to #R", {argument(type.of("i64"), set)});
  Tensor &data = inputs.emplace_back(Tensor::zeros(*storedAs(type), type.shape));
  for (int64_t offset = 0; offset < data.size(); ++offset)
    set(data, offset);
  return arguments.emplace_back(fill("%a$0", {std::ssize(arguments)}), type);
}

Value RandomProgram::input(const Type &type, bool special) {
  return argument(type, [&](Tensor &data, int64_t offset) {
    bool ordinary = !special || between(0, 2) > 0;
    if (!type.isFloat()) {
      uint64_t least = uint64_t(1) << (type.width() - 1);
      const uint64_t limits[]{0, 1, ~uint64_t(0), least, least - 1, random(), random()};
      return setBits(data, offset, ordinary ? between(-100, 100) : limits[between(0, 6)]);
    }
    const llvm::fltSemantics &format = floatSemantics(data.type);
    const double limits[]{0,
                          1,
                          0.5,
                          2.5,
                          INFINITY,
                          NAN,
                          1000.25,
                          llvm::APFloat::getLargest(format).convertToDouble(),
                          llvm::APFloat::getSmallestNormalized(format).convertToDouble()};
    double size =
        ordinary ? static_cast<double>(between(1'000, 400'000)) / 100'003 : limits[between(0, 8)];
    data.set(offset, chance() ? size : -size);
  });
}

Value RandomProgram::input(const Type &type, int64_t least, int64_t most) {
  return argument(type,
                  [&](Tensor &data, int64_t offset) { data.set(offset, between(least, most)); });
}

Value RandomProgram::given(const Type &type, const Shape &elements) {
  return argument(type, [&](Tensor &data, int64_t offset) { data.set(offset, elements[offset]); });
}

Value RandomProgram::any(const Type &type) {
  for (const Value &value : llvm::reverse(usable))
    if (value.type.text() == type.text() && between(0, 2) == 0)
      return value;
  return input(type);
}

Value RandomProgram::latest(const Type &type) {
  for (const Value &value : llvm::reverse(usable))
    if (value.type.kind == type.kind && value.type.element == type.element &&
        value.type.rank() > 0 && value.type.rank() < 4 && value.type.size() < 50 && chance())
      return value;
  return input(type);
}

Value RandomProgram::constant(const Type &type, const Piece &value) {
  return temporary(type,
                   type.kind == Scalar ? "arith.constant $0 : #R" : "arith.constant dense<$0> : #R",
                   {value});
}

std::string RandomProgram::index(int64_t value) {
  return (chance() ? constant(anIndex, value) : given(anIndex, {value})).name;
}

std::vector<std::string> RandomProgram::indices(const Shape &values) {
  std::vector<std::string> names;
  for (int64_t value : values)
    names.push_back(index(value));
  return names;
}

std::vector<std::string> RandomProgram::mixed(const Shape &values) {
  std::vector<std::string> names;
  for (int64_t value : values)
    names.push_back(chance() ? index(value) : std::to_string(value));
  return names;
}

static std::string replaced(llvm::StringRef text, llvm::StringRef old, const std::string &with) {
  return llvm::join(llvm::split(text, old), with);
}

void RandomProgram::statement(llvm::StringRef pattern, const std::vector<Piece> &pieces) {
  body += "  " + replaced(fill(pattern, pieces), "%_", fill("%v$0_", {++patterns})) + "\n";
}

Value RandomProgram::temporary(const Type &result, llvm::StringRef pattern,
                               const std::vector<Piece> &pieces) {
  statement((pattern.contains("%_r") ? "" : "%_r = ") + replaced(pattern, "#R", result.text()),
            pieces);
  return {fill("%v$0_r", {patterns}), result};
}

void RandomProgram::giveBack(const Value &value) {
  if (storedAs(value.type))
    return results.push_back(value);
  body += fill("  $0_wide = arith.extsi $0 : #0 to #1\n", {value, value.type.of("i64")});
  results.push_back({value.name + "_wide", value.type.of("i64")});
}

Value RandomProgram::output(const Type &result, llvm::StringRef pattern,
                            const std::vector<Piece> &pieces) {
  Value value = temporary(result, pattern, pieces);
  giveBack(value);
  return value;
}

Value RandomProgram::op(const Type &result, llvm::StringRef pattern,
                        const std::vector<Piece> &pieces) {
  return usable.emplace_back(output(result, pattern, pieces));
}

void RandomProgram::alsoOutput(const Type &type, llvm::StringRef local) {
  giveBack({fill("%v$0_$1", {patterns, local.str()}), type});
}

std::string RandomProgram::text() const {
  return fill("func.func @$0($1) -> ($2) {\n$3  return $4$5$2\n}\n",
              {name, each(arguments, "$0: #0"), each(results, "#0"), body, each(results, "$0"),
               results.empty() ? "" : " : "});
}

std::string RandomProgram::callerText() const {
  std::string text = fill("func.func @call_$0() {\n", {name});
  for (auto [value, data] : llvm::zip(arguments, inputs))
    text += definition(value, data);
  text += fill("$0$1func.call @$2($3) : ($4) -> ($5)\nvector.print str \"=\\n\"\n",
               {each(results, "$0"), results.empty() ? "" : " = ", name, each(arguments, "$0"),
                each(arguments, "#0"), each(results, "#0")});
  for (const Value &value : results)
    text += printing(value);
  for (const Value &value : arguments)
    text += value.type.kind == MemRef ? printing(value) : "";
  return text + "vector.print str \"=\\n\"\nreturn\n}\n";
}

std::string helperFunctions() {
  std::string text = R"(
    func.func private @triangle(%n: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %more = arith.cmpi sgt, %n, %zero : i32
      %r = scf.if %more -> i32 {
        %less = arith.subi %n, %one : i32
        %rest = func.call @triangle(%less) : (i32) -> i32
        %sum = arith.addi %rest, %n : i32
        scf.yield %sum : i32
      } else {
        scf.yield %n : i32
      }
      return %r : i32
    }
    memref.global "private" constant @table : memref<2x3xi16> = dense<[[3, -1, 4], [-15, 9, 26]]>
  )";
  for (llvm::StringRef element : llvm::split("i1 i8 i16 i32 i64 index f16 bf16 f32 f64", ' ')) {
    Type type{Scalar, element.str()};
    text += fill(R"(func.func private @show_$0(%x: $0) {
      %bits = arith.$1 %x : $0 to i$2
      %number = arith.index_castui %bits : i$2 to index
      vector.print %number : index
      return
    }
    )",
                 {type, element == "index" ? "index_cast" : "bitcast", type.width()});
  }
  return text;
}

} // namespace tilescope::test
