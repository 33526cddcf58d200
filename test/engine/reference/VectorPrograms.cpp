// Random uses of the vector dialect.
#include "test/engine/reference/RandomProgram.h"

namespace tilescope::test {
namespace {

using ValueKind::MemRef, ValueKind::Vector;

Type vectorOf(RandomProgram &p, Shape shape) { return {Vector, p.theme.element, std::move(shape)}; }
Value someVector(RandomProgram &p) { return p.latest(vectorOf(p, p.shape(p.between(1, 3)))); }

std::string someKind(RandomProgram &p) {
  return p.pick(p.theme.isFloat() ? "add add mul minnumf maxnumf minimumf maximumf"
                                  : "add mul minsi minui maxsi maxui and or xor");
}

Value someMask(RandomProgram &p, const Shape &shape) {
  Type type{Vector, "i1", shape};
  Shape limits;
  for (int64_t extent : shape)
    limits.push_back(p.between(1, extent));
  switch (p.between(0, 2)) {
  case 0:
    return p.input(type);
  case 1:
    return p.temporary(type, "vector.constant_mask [$0] : #R", {limits});
  default:
    limits.back() += p.between(-2, 2);
    return p.temporary(type, "vector.create_mask $0 : #R", {p.indices(limits)});
  }
}

/// One op, at times within a `vector.mask` of this shape.
void maybeMasked(RandomProgram &p, const Type &result, const Shape &shape, const std::string &op) {
  if (p.chance())
    p.op(result, op);
  else
    p.op(result, "vector.mask $0 { " + op + " } : #0 -> #R", {someMask(p, shape)});
}

void broadcastAndTranspose(RandomProgram &p) {
  Value source = someVector(p);
  Shape shape = source.type.shape;
  std::ranges::replace(shape, 1, 2);
  if (shape.size() < 3)
    shape.insert(shape.begin(), p.between(1, 2));
  Value wide = p.op(source.type.with(shape), "vector.broadcast $0 : #0 to #R", {source});
  Shape order = p.permutation(wide.type.rank());
  p.op(source.type.with(permuted(shape, order)), "vector.transpose $0, [$1] : #0 to #R",
       {wide, order});
}

void extractAndInsert(RandomProgram &p) {
  Value source = someVector(p);
  Shape rest = source.type.shape, from, to;
  for (int64_t count = p.between(1, source.type.rank()); count > 0; --count) {
    from.push_back(p.between(0, rest.front() - 1));
    to.push_back(p.between(0, rest.front() - 1));
    rest.erase(rest.begin());
  }
  // Only a position in a vector of one dimension is lowered where it is dynamic.
  auto position = [&](const Shape &at) {
    return source.type.rank() == 1 ? Piece(p.mixed(at)) : Piece(at);
  };
  Value part = p.op(rest.empty() ? source.type.scalar() : source.type.with(rest),
                    "vector.extract $0[$1] : #R from #0", {source, position(from)});
  p.op(source.type, "vector.insert $0, $1[$2] : #0 into #R",
       {part, p.any(source.type), position(to)});
}

void stridedSlices(RandomProgram &p) {
  Value source = someVector(p);
  Shape sizes, from, to, ones(source.type.rank(), 1);
  for (int64_t extent : source.type.shape) {
    sizes.push_back(p.between(1, extent));
    from.push_back(p.between(0, extent - sizes.back()));
    to.push_back(p.between(0, extent - sizes.back()));
  }
  Value part = p.op(
      source.type.with(sizes),
      "vector.extract_strided_slice $0 {offsets = [$1], sizes = [$2], strides = [$3]} : #0 to #R",
      {source, from, sizes, ones});
  if (sizes.size() > 1 && p.chance())
    part = p.any(source.type.with({sizes.begin() + 1, sizes.end()}));
  p.op(source.type,
       "vector.insert_strided_slice $0, $1 {offsets = [$2], strides = [$3]} : #0 into #R",
       {part, p.any(source.type), to, Shape(part.type.rank(), 1)});
}

void shuffle(RandomProgram &p) {
  Value first = someVector(p);
  Shape shape = first.type.shape, picks(p.between(1, 5));
  shape[0] = p.between(1, 3);
  Value second = p.any(first.type.with(shape));
  for (int64_t &pick : picks)
    pick = p.between(0, first.type.shape[0] + shape[0] - 1);
  shape[0] = std::ssize(picks);
  p.op(first.type.with(shape), "vector.shuffle $0, $1 [$2] : #0, #1", {first, second, picks});
}

void interleave(RandomProgram &p) {
  Value first = someVector(p);
  Shape shape = first.type.shape;
  shape.back() *= 2;
  p.op(first.type.with(shape), "vector.interleave $0, $1 : #0 -> #R", {first, p.any(first.type)});
  p.op(first.type, "%_r, %_odd = vector.deinterleave $0 : #0 -> #R",
       {p.input(first.type.with(shape))});
  p.alsoOutput(first.type, "odd");
}

void casts(RandomProgram &p) {
  Value source = someVector(p);
  Shape shape = permuted(source.type.shape, p.permutation(source.type.rank()));
  p.op(source.type.with(shape), "vector.shape_cast $0 : #0 to #R", {source});
  shape = source.type.shape;
  shape.back() *= source.type.width() / 8;
  p.op({Vector, "i8", shape}, "vector.bitcast $0 : #0 to #R", {source});
  p.op(source.type, "vector.bitcast $0 : #0 to #R", {p.input({Vector, "i8", shape})});
}

void elements(RandomProgram &p) {
  Type type = vectorOf(p, {2, 2});
  p.op(type,
       "%_a, %_b, %_c = vector.to_elements $0 : #0\n  %_r = vector.from_elements %_c, %_a, %_b, "
       "%_a : #R",
       {p.any(type.with({3}))});
  p.op({Vector, "index", p.shape(1, 9)}, "vector.step : #R");
}

void reduction(RandomProgram &p) {
  Value source = p.any(vectorOf(p, p.shape(1, 9)));
  std::string start = p.chance() ? ", " + p.any(source.type.scalar()).name : "";
  maybeMasked(p, source.type.scalar(), source.type.shape,
              fill("vector.reduction <$0>, $1$2 : #1 into #R", {someKind(p), source, start}));
}

void multiReduction(RandomProgram &p) {
  Value source = someVector(p);
  Shape reduced, kept;
  for (int64_t axis = 0; axis < source.type.rank(); ++axis) {
    if (p.chance() || (reduced.empty() && axis + 1 == source.type.rank()))
      reduced.push_back(axis);
    else
      kept.push_back(source.type.shape[axis]);
  }
  Type type = kept.empty() ? source.type.scalar() : source.type.with(kept);
  std::string op = fill("vector.multi_reduction <$0>, $1, $2 [$3] : #1 to #R",
                        {someKind(p), source, p.any(type), reduced});
  // See stock-bugs/masked-unit-reduction.mlir.
  if (type.size() == source.type.size())
    p.op(type, op);
  else
    maybeMasked(p, type, source.type.shape, op);
}

void scan(RandomProgram &p) {
  Value source = someVector(p);
  int64_t axis = p.between(0, source.type.rank() - 1);
  Shape rest = source.type.shape;
  rest.erase(rest.begin() + axis);
  Value start = p.any(source.type.with(rest));
  p.op(source.type,
       "%_r, %_last = vector.scan <$0>, $1, $2 {inclusive = $3, reduction_dim = $4 : i64} : #1, #2",
       {someKind(p), source, start, p.pick("true false"), axis});
  p.alsoOutput(start.type, "last");
}

void outerProduct(RandomProgram &p) {
  Shape shape = p.shape(2);
  Type type = vectorOf(p, shape);
  Value a = p.any(type.with({shape[0]})), b = p.any(type.with({shape[1]}));
  p.op(type, "vector.outerproduct $0, $1 : #0, #1", {a, b});
  maybeMasked(p, type, shape,
              fill("vector.outerproduct $0, $1, $2 {kind = #vector.kind<$3>} : #0, #1",
                   {a, b, p.any(type), someKind(p)}));
  if (type.isFloat())
    p.op(type, "vector.fma $0, $1, $2 : #R", {p.any(type), p.any(type), p.any(type)});
}

void contract(RandomProgram &p) {
  // Each loop is in the left operand, the right one or the result as these bits say.
  constexpr int left = 1, right = 2, result = 4;
  Shape roles{left | right}, sizes;
  for (int role : {left | result, right | result, left | right | result, left | right})
    if (p.chance() && roles.size() < 4)
      roles.insert(roles.begin() + p.between(0, std::ssize(roles)), role);
  sizes = p.shape(std::ssize(roles), 3);
  std::vector<std::string> maps, iterators;
  std::vector<Value> operands;
  for (int side : {left, right, result}) {
    Shape loops = p.permutation(std::ssize(roles));
    std::erase_if(loops, [&](int64_t loop) { return !(roles[loop] & side); });
    maps.push_back(affineMap(std::ssize(roles), dimensions(loops)));
    operands.push_back(
        p.any(loops.empty() ? p.theme.scalar() : vectorOf(p, permuted(sizes, loops))));
  }
  for (int64_t role : roles)
    iterators.emplace_back(role & result ? "\"parallel\"" : "\"reduction\"");
  p.op(operands[2].type,
       "vector.contract {indexing_maps = [$0], iterator_types = [$1]} $2, $3, $4 : #2, #3 into #R",
       {maps, iterators, operands[0], operands[1], operands[2]});
}

/// The operands and attributes of a transfer, with parts out of bounds.
struct Transfer {
  Transfer(RandomProgram &p, const Shape &base, bool broadcasts) {
    Shape axes = p.permutation(std::ssize(base)), start, maskShape(base.size());
    axes.resize(p.between(1, std::ssize(base)));
    bool masked = p.chance();
    if (broadcasts && p.between(0, 2) == 0)
      axes.insert(axes.begin() + p.between(0, std::ssize(axes)), -1);
    // See stock-bugs/masked-transposed-transfer.mlir.
    masked &= axes.size() == 1 || (llvm::is_sorted(axes) && axes.front() >= 0);
    for (int64_t extent : base)
      start.push_back(p.between(0, extent - 1));
    std::vector<std::string> inBounds;
    for (int64_t axis : axes) {
      shape.push_back(p.between(1, 4));
      bool fits = axis < 0 || (start[axis] + shape.back() <= base[axis] && p.chance());
      inBounds.emplace_back(fits ? "true" : "false");
      if (axis >= 0)
        maskShape[axis] = shape.back();
    }
    std::erase(maskShape, 0);
    indices = p.indices(start);
    rest = fill("$0 {permutation_map = $1, in_bounds = [$2]}",
                {masked ? ", " + someMask(p, maskShape).name : "",
                 affineMap(std::ssize(base), dimensions(axes)), inBounds});
  }
  Shape shape;
  std::vector<std::string> indices;
  std::string rest;
};

Value someBase(RandomProgram &p) {
  return p.input(
      {p.chance() ? MemRef : ValueKind::Tensor, p.theme.element, p.shape(p.between(1, 3), 5)});
}

void transferRead(RandomProgram &p) {
  Value base = someBase(p);
  Transfer transfer(p, base.type.shape, true);
  p.op(vectorOf(p, transfer.shape), "vector.transfer_read $0[$1], $2$3 : #0, #R",
       {base, transfer.indices, p.any(base.type.scalar()), transfer.rest});
}

void transferWrite(RandomProgram &p) {
  Value base = someBase(p);
  Transfer transfer(p, base.type.shape, false);
  std::string op =
      fill("vector.transfer_write $0, $1[$2]$3 : #0, #1",
           {p.any(vectorOf(p, transfer.shape)), base, transfer.indices, transfer.rest});
  if (base.type.kind == MemRef)
    p.statement(op);
  else
    p.op(base.type, op);
}

void maskedTransfers(RandomProgram &p) {
  Value base = p.input({ValueKind::Tensor, p.theme.element, p.shape(2, 5)});
  Type type = vectorOf(p, p.shape(2));
  std::vector<std::string> origin = p.indices({0, 0});
  p.op(type, "vector.mask $0 { vector.transfer_read $1[$2], $3 : #1, #R } : #0 -> #R",
       {someMask(p, type.shape), base, origin, p.any(type.scalar())});
  p.op(base.type, "vector.mask $0 { vector.transfer_write $3, $1[$2] : #3, #R } : #0 -> #R",
       {someMask(p, type.shape), base, origin, p.any(type)});
}

void loadAndStore(RandomProgram &p) {
  Value base = p.input({MemRef, p.theme.element, {4, 7}});
  Type type = vectorOf(p, p.shape(1));
  const char *dialect = p.chance() ? "vector." : "affine.vector_";
  p.op(type, "$0load $1[$2] : #1, #R", {dialect, base, p.indices(p.shape(2, 3))});
  p.statement("$0store $1, $2[$3] : #2, #1",
              {dialect, p.any(type), base, p.indices(p.shape(2, 3))});
}

void maskedLoadAndStore(RandomProgram &p) {
  Value base = p.input({MemRef, p.theme.element, {3, 9}});
  Type type = vectorOf(p, p.shape(1, 6));
  p.op(type, "vector.$0 $1[$2], $3, $4 : #1, #3, #R into #R",
       {p.pick("maskedload expandload"), base, p.indices(p.shape(2, 2)), someMask(p, type.shape),
        p.any(type)});
  p.statement("vector.$0 $1[$2], $3, $4 : #1, #3, #4",
              {p.pick("maskedstore compressstore"), base, p.indices(p.shape(2, 2)),
               someMask(p, type.shape), p.any(type)});
}

void gatherAndScatter(RandomProgram &p) {
  Value base = p.input({MemRef, p.theme.element, {3, 9}});
  Type type = vectorOf(p, p.shape(p.between(1, 2), 3)), row = vectorOf(p, p.shape(1, 6));
  std::string whole = p.pick("i32 i64 index");
  p.op(type, "vector.gather $0[$1] [$2], $3, $4 : #0, #2, #3, #R into #R",
       {base, p.indices(p.shape(2, 2)), p.input(type.of(whole), -1, 6), someMask(p, type.shape),
        p.any(type)});
  p.statement("vector.scatter $0[$1] [$2], $3, $4 : #0, #2, #3, #4",
              {base, p.indices(p.shape(2, 2)), p.given(row.of(whole), p.permutation(7)),
               someMask(p, row.shape), p.any(row)});
}

} // namespace

Family vectorPrograms() {
  return {{broadcastAndTranspose, extractAndInsert, stridedSlices, shuffle, interleave, casts,
           elements, reduction, multiReduction, scan, outerProduct, contract},
          "i8 i32 i64 f16 f32 f64"};
}

Family transferPrograms() {
  return {{transferRead, transferWrite, maskedTransfers, loadAndStore, transferRead, transferWrite,
           maskedLoadAndStore, gatherAndScatter},
          "i8 i32 f16 f32 f64"};
}

} // namespace tilescope::test
