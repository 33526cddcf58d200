// Random uses of tensors, memrefs, linalg and TOSA.
#include "test/engine/reference/RandomProgram.h"

namespace tilescope::test {
namespace {

using ValueKind::MemRef, ValueKind::Scalar;

const Type anIndex{Scalar, "index"};

Type tensorOf(RandomProgram &p, Shape shape) {
  return {ValueKind::Tensor, p.theme.element, std::move(shape)};
}
Value someTensor(RandomProgram &p) { return p.latest(tensorOf(p, p.shape(p.between(1, 3)))); }
Value empty(RandomProgram &p, const Type &type) { return p.temporary(type, "tensor.empty() : #R"); }
std::string arithmetic(const Type &type, const char *name) {
  return fill("arith.$0$1", {name, type.isFloat() ? "f" : "i"});
}

Shape pointIn(RandomProgram &p, const Shape &shape) {
  Shape point;
  for (int64_t extent : shape)
    point.push_back(p.between(0, extent - 1));
  return point;
}

struct Slice {
  Slice(RandomProgram &p, const Shape &shape) {
    Shape offsets = pointIn(p, shape), steps = p.shape(std::ssize(shape), 2), sizes;
    for (size_t axis = 0; axis < shape.size(); ++axis)
      sizes.push_back(p.between(1, (shape[axis] - 1 - offsets[axis]) / steps[axis] + 1));
    text = fill("[$0] [$1] [$2]", {p.mixed(offsets), sizes, p.mixed(steps)});
    kept = sizes;
    if (sizes.size() > 1 && p.chance())
      std::erase(kept, 1);
  }
  std::string text;
  /// Its sizes, at times without those of 1.
  Shape kept;
};

/// `[[0, 1], [2]]`, for dimensions of which the one at `axis` and the next are one.
std::string joining(int64_t rank, int64_t axis) {
  std::vector<std::string> groups;
  for (int64_t each = 0; each < rank; each += each == axis ? 2 : 1)
    groups.push_back(fill("[$0]", {each == axis ? Shape{each, each + 1} : Shape{each}}));
  return fill("[$0]", {groups});
}

/// Splits one dimension in two.
Value expand(RandomProgram &p, const Value &source, const char *dialect) {
  Shape shape = source.type.shape;
  int64_t axis = p.between(0, source.type.rank() - 1), inner = shape[axis] % 2 ? 1 : 2;
  shape[axis] /= inner;
  shape.insert(shape.begin() + axis + p.between(0, 1), inner);
  return p.temporary(source.type.with(shape),
                     "$0.expand_shape $1 $2 output_shape [$3] : #1 into #R",
                     {dialect, source, joining(std::ssize(shape), axis), shape});
}

void extractSlice(RandomProgram &p) {
  Value source = someTensor(p);
  Slice slice(p, source.type.shape);
  p.op(source.type.with(slice.kept), "tensor.extract_slice $0$1 : #0 to #R", {source, slice.text});
}

void insertSlice(RandomProgram &p) {
  Value whole = someTensor(p);
  Slice slice(p, whole.type.shape);
  p.op(whole.type, "tensor.insert_slice $0 into $1$2 : #0 into #R",
       {p.any(whole.type.with(slice.kept)), whole, slice.text});
}

void elements(RandomProgram &p) {
  Value source = someTensor(p);
  Value element = p.op(source.type.scalar(), "tensor.extract $0[$1] : #0",
                       {source, p.indices(pointIn(p, source.type.shape))});
  p.op(source.type, "tensor.insert $0 into $1[$2] : #R",
       {element, source, p.indices(pointIn(p, source.type.shape))});
  p.op(tensorOf(p, {2, 1, 2}), "tensor.from_elements $0, $1, $1, $0 : #R",
       {element, p.any(element.type)});
  p.op(tensorOf(p, p.shape(2)), "tensor.splat $0 : #R", {element});
}

void pad(RandomProgram &p) {
  Value source = someTensor(p);
  Shape low, high, shape;
  std::vector<std::string> arguments;
  for (int64_t extent : source.type.shape) {
    low.push_back(p.between(0, 2));
    high.push_back(p.between(0, 1));
    arguments.push_back(fill("%_i$0: index", {std::ssize(shape)}));
    shape.push_back(low.back() + extent + high.back());
  }
  p.op(source.type.with(shape), R"(%_d = tensor.cast $0 : #0 to #1
  %_p = tensor.pad %_d low[$2] high[$3] {
  ^bb0($4):
    %_first = arith.cmpi eq, %_i0, $7 : index
    %_v = arith.select %_first, $5, $6 : #5
    tensor.yield %_v : #5
  } : #1 to #1
  %_r = tensor.cast %_p : #1 to #R)",
       {source, source.type.dynamic(), p.mixed(low), p.mixed(high), arguments,
        p.any(source.type.scalar()), p.any(source.type.scalar()), p.index(0)});
}

void reshapes(RandomProgram &p) {
  Value wide = expand(p, someTensor(p), "tensor");
  Shape shape = wide.type.shape;
  int64_t axis = p.between(0, wide.type.rank() - 2);
  shape[axis + 1] *= shape[axis];
  shape.erase(shape.begin() + axis);
  Value joined = p.op(wide.type.with(shape), "tensor.collapse_shape $0 $1 : #0 into #R",
                      {wide, joining(wide.type.rank(), axis)});
  Shape other = permuted(shape, p.permutation(std::ssize(shape)));
  p.op(wide.type.with(other), "tensor.reshape $0($1) : (#0, #1) -> #R",
       {joined, p.given({ValueKind::Tensor, "i32", {std::ssize(other)}}, other)});
}

void concat(RandomProgram &p) {
  Value first = someTensor(p);
  int64_t axis = p.between(0, first.type.rank() - 1);
  Shape shape = first.type.shape;
  shape[axis] = p.between(1, 3);
  Value second = p.any(first.type.with(shape));
  shape[axis] += 2 * first.type.shape[axis];
  p.op(first.type.with(shape), "tensor.concat dim($0) $1, $2, $1 : (#1, #2, #1) -> #R",
       {axis, first, second});
}

void generate(RandomProgram &p) {
  Value source = p.input(tensorOf(p, p.shape(2)));
  p.op(source.type.with({source.type.shape[1], source.type.shape[0]}),
       R"(%_n = tensor.dim $0, $2 : #0
  %_m = tensor.dim $0, $3 : #0
  %_g = tensor.generate %_n, %_m {
  ^bb0(%_i: index, %_j: index):
    %_v = tensor.extract $0[%_j, %_i] : #0
    tensor.yield %_v : $1
  } : #1
  %_r = tensor.cast %_g : #1 to #R)",
       {source, source.type.dynamic(), p.index(1), p.index(0)});
}

/// Tiles of which the last is shorter, in a loop that is parallel or is not.
void tiledLoop(RandomProgram &p) {
  Type type = tensorOf(p, {p.between(1, 9), 3});
  bool parallel = p.chance();
  std::string tile = fill(R"(%_n = affine.min affine_map<(d0) -> ($0 - d0, 4)>(%_i)
    %_a = tensor.extract_slice $1[%_i, 0] [%_n, 3] [1, 1] : #1 to #2
    %_b = tensor.extract_slice %_out[%_i, 0] [%_n, 3] [1, 1] : #1 to #2
    %_c = linalg.sub ins(%_a, %_b : #2, #2) outs(%_b : #2) -> #2)",
                          {type.shape[0], p.any(type), type.with({-1, 3})});
  p.op(type,
       parallel ? R"(%_r = scf.forall (%_i) = ($0) to ($1) step ($2) shared_outs(%_out = $3) -> #R {
    $4
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %_c into %_out[%_i, 0] [%_n, 3] [1, 1] : #5 into #R
    }
  })"
                : R"(%_r = scf.for %_i = $0 to $1 step $2 iter_args(%_out = $3) -> #R {
    $4
    %_d = tensor.insert_slice %_c into %_out[%_i, 0] [%_n, 3] [1, 1] : #5 into #R
    scf.yield %_d : #R
  })",
       {p.index(0), p.index(type.shape[0]), p.index(4), p.any(type), tile, type.with({-1, 3})});
}

void packs(RandomProgram &p) {
  Value source = someTensor(p);
  int64_t rank = source.type.rank();
  Shape tiled = p.permutation(rank), order = p.permutation(rank), outer = source.type.shape;
  tiled.resize(p.between(1, rank));
  Shape tiles = p.shape(std::ssize(tiled), 3);
  for (size_t index = 0; index < tiled.size(); ++index)
    outer[tiled[index]] = (outer[tiled[index]] + tiles[index] - 1) / tiles[index];
  Shape shape = permuted(outer, order);
  shape.insert(shape.end(), tiles.begin(), tiles.end());
  Type packed = source.type.with(shape);
  std::string layout = fill("outer_dims_perm = [$0] inner_dims_pos = [$1] inner_tiles = [$2]",
                            {order, tiled, tiles});
  p.op(packed, "linalg.pack $0 padding_value($1 : #1) $2 into $3 : #0 -> #R",
       {source, p.any(packed.scalar()), layout, empty(p, packed)});
  p.op(source.type, "linalg.unpack $0 $1 into $2 : #0 -> #R",
       {p.input(packed), layout, empty(p, source.type)});
}

void copies(RandomProgram &p) {
  Value source = someTensor(p);
  p.op(source.type, R"(%_a = bufferization.alloc_tensor() copy($0) : #R
  %_r = bufferization.materialize_in_destination %_a in $1 : (#R, #R) -> #R)",
       {source, p.input(source.type)});
}

/// One result of an indexing map over loops of these sizes, and the extent that it needs.
std::pair<std::string, int64_t> oddAccess(RandomProgram &p, const Shape &sizes) {
  int64_t a = p.between(0, std::ssize(sizes) - 1), b = p.between(0, std::ssize(sizes) - 1);
  switch (p.between(0, 4)) {
  case 0:
    return {fill("d$0 * 2 + d$1", {a, b}), 2 * sizes[a] + sizes[b]};
  case 1:
    return {fill("(d$0 + d$1 + 1) floordiv 3", {a, b}), sizes[a] + sizes[b]};
  case 2:
    return {fill("(d$0 + 1) mod 3", {a}), 3};
  case 3:
    return {fill("$1 - d$0", {a, sizes[a]}), sizes[a] + 1};
  default:
    return {"1", 2};
  }
}

void generic(RandomProgram &p) {
  int64_t loops = p.between(1, 3);
  Shape sizes = p.shape(loops), order = p.permutation(loops), kept = p.permutation(loops);
  kept.resize(p.between(0, loops));
  std::vector<std::string> iterators(loops, "\"reduction\"");
  for (int64_t loop : kept)
    iterators[loop] = "\"parallel\"";
  auto [first, rows] = oddAccess(p, sizes);
  auto [second, columns] = oddAccess(p, sizes);
  Type type = tensorOf(p, permuted(sizes, kept));
  std::string body =
      fill(R"(%_i = linalg.index $0 : index
    %_odd = arith.index_cast %_i : index to i1
    %_p = $1 %_a, %_b : $3
    %_q = arith.select %_odd, %_p, %_a : $3
    %_s = $2 %_c, %_q : $3
    linalg.yield %_s : $3)",
           {p.between(0, loops - 1), arithmetic(type, "mul"), arithmetic(type, "add"), type});
  p.op(
      type,
      R"(%_r = linalg.generic {indexing_maps = [$0, $1, $2], iterator_types = [$3]} ins($4, $5 : #4, #5) outs($6 : #R) {
  ^bb0(%_a: $7, %_b: $7, %_c: $7):
    $8
  } -> #R)",
      {affineMap(loops, dimensions(order)), affineMap(loops, first + ", " + second),
       affineMap(loops, dimensions(kept)), iterators, p.any(type.with(permuted(sizes, order))),
       p.input(type.with({rows, columns})), p.any(type), type, body});
}

void named(RandomProgram &p, const std::string &name, Shape a, Shape b, Shape c) {
  Type type = tensorOf(p, std::move(c));
  std::string narrow = type.isFloat() ? p.pick("f16 f32") : p.pick("i8 i16");
  Type from = p.chance() && type.width() >= 32 ? type.of(narrow) : type;
  p.op(type, "linalg.$0 ins($1, $2 : #1, #2) outs($3 : #R) -> #R",
       {name, p.input(from.with(std::move(a)), false), p.input(from.with(std::move(b)), p.chance()),
        p.any(type)});
}

void products(RandomProgram &p) {
  int64_t m = p.between(1, 4), n = p.between(1, 5), k = p.between(1, 9);
  switch (p.between(0, 5)) {
  case 0:
    return named(p, "batch_matmul", {2, m, k}, {2, k, n}, {2, m, n});
  case 1:
    return named(p, "batch_reduce_matmul", {2, m, k}, {2, k, n}, {m, n});
  case 2:
    return named(p, "matvec", {m, k}, {k}, {m});
  case 3:
    return named(p, "dot", {k}, {k}, {});
  case 4:
    return named(p, "mmt4d", {1, 2, m, 2}, {2, 2, n, 2}, {1, 2, m, n});
  default:
    return named(p, "matmul", {m, k}, {k, n}, {m, n});
  }
}

void windows(RandomProgram &p) {
  int64_t stride = p.between(1, 2), dilation = p.between(1, 2), length = 2 * stride + dilation + 1;
  std::string steps =
      fill(" {strides = dense<$0> : tensor<1xi64>, dilations = dense<$1> : tensor<1xi64>}",
           {stride, dilation});
  if (p.chance())
    return named(p, "conv_1d_nwc_wcf" + steps, {1, length, 2}, {2, 2, 3}, {1, 3, 3});
  named(p, p.pick("pooling_nwc_max pooling_nwc_min pooling_nwc_sum") + steps, {1, length, 2}, {2},
        {1, 3, 2});
}

void rearrangements(RandomProgram &p) {
  Value source = someTensor(p);
  Shape order = p.permutation(source.type.rank()), shape = permuted(source.type.shape, order);
  Value turned = p.op(source.type.with(shape),
                      "linalg.transpose ins($0 : #0) outs($1 : #R) permutation = [$2]",
                      {source, empty(p, source.type.with(shape)), order});
  int64_t axis = p.between(0, source.type.rank());
  shape.insert(shape.begin() + axis, 2);
  p.op(source.type.with(shape), "linalg.broadcast ins($0 : #0) outs($1 : #R) dimensions = [$2]",
       {turned, empty(p, source.type.with(shape)), axis});
}

void mapAndReduce(RandomProgram &p) {
  Value source = someTensor(p);
  Value mapped = p.op(source.type, "linalg.map { $0 } ins($1, $2 : #R, #R) outs($1 : #R)",
                      {arithmetic(source.type, "sub"), source, p.any(source.type)});
  Shape shape = source.type.shape;
  int64_t axis = p.between(0, source.type.rank() - 1);
  shape.erase(shape.begin() + axis);
  Type type = source.type.with(shape);
  Value start = p.temporary(type, "linalg.fill ins($0 : #0) outs($1 : #R) -> #R",
                            {p.any(type.scalar()), empty(p, type)});
  p.op(type, "linalg.reduce { arith.$0 } ins($1 : #1) outs($2 : #R) dimensions = [$3]",
       {p.pick(type.isFloat() ? "addf maximumf minnumf" : "addi maxsi xori"), mapped, start, axis});
}

void softmax(RandomProgram &p) {
  Type type{ValueKind::Tensor, p.pick("f32 f64"), p.shape(2, 5)};
  p.op(type, "linalg.softmax dimension($0) ins($1 : #R) outs($2 : #R) -> #R",
       {p.between(0, 1), p.input(type), empty(p, type)});
}

/// The stock lowerings get infinities wrong, so the data has none.
void tosaExtremes(RandomProgram &p) {
  Value source =
      p.input({ValueKind::Tensor, p.pick("f32 f16 i8"), {1, p.between(2, 4), 4, 2}}, false);
  Shape shape = source.type.shape;
  int64_t axis = p.between(1, 3);
  shape[axis] = 1;
  p.op(source.type.with(shape), "tosa.$0 $1 {axis = $2 : i32} : (#1) -> #R",
       {p.pick("reduce_max reduce_min"), source, axis});
  shape.erase(shape.begin() + axis);
  p.op({ValueKind::Tensor, "i32", shape}, "tosa.argmax $0 {axis = $1 : i32} : (#0) -> #R",
       {source, axis});
  p.op(source.type.with({1, source.type.shape[1], 2, 2}),
       "tosa.max_pool2d $0 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 2>, pad = array<i64: "
       "1, 0, 0, 1>} : (#0) -> #R",
       {source});
}

Type bufferOf(RandomProgram &p, Shape shape) { return {MemRef, p.theme.element, std::move(shape)}; }

/// A new argument, seen through a chain of views.
Value someView(RandomProgram &p) {
  Type type = bufferOf(p, p.shape(p.between(1, 3), 5)), strided = type;
  strided.strided = true;
  Value view = p.temporary(strided, "memref.cast $0 : #0 to #R", {p.input(type)});
  for (int64_t count = p.between(1, 3); count > 0 && view.type.rank() > 0; --count) {
    int64_t way = p.between(0, 3), rank = view.type.rank();
    if (way == 0) {
      Shape order = p.permutation(rank);
      view = p.temporary(view.type.with(permuted(view.type.shape, order)),
                         "memref.transpose $0 ($1) -> ($2) : #0 to #R",
                         {view, dimensions(firstNumbers(rank)), dimensions(order)});
    } else if (way == 1) {
      view = expand(p, view, "memref");
    } else {
      Slice slice(p, view.type.shape);
      view = p.temporary(view.type.with(slice.kept), "memref.subview $0$1 : #0 to #R",
                         {view, slice.text});
    }
  }
  return view;
}

void loadAndStore(RandomProgram &p) {
  Value view = someView(p);
  p.op(view.type.scalar(), "memref.load $0[$1] : #0",
       {view, p.indices(pointIn(p, view.type.shape))});
  p.statement("memref.store $0, $1[$2] : #1",
              {p.any(view.type.scalar()), view, p.indices(pointIn(p, view.type.shape))});
}

void copyViews(RandomProgram &p) {
  Value view = someView(p);
  Type dense = bufferOf(p, view.type.shape);
  p.statement(R"(%_t = memref.$3() : #1
  memref.copy $0, %_t : #0 to #1
  linalg.sub ins($1, %_t : #1, #1) outs($0 : #0)
  memref.copy %_t, $2 : #1 to #1)",
              {view, p.input(dense), p.input(dense), p.pick("alloc alloca")});
}

void metadata(RandomProgram &p) {
  Value view = someView(p);
  if (view.type.rank() == 0)
    return;
  p.op(view.type.scalar(),
       R"(%_base, %_offset, %_figures:$1 = memref.extract_strided_metadata $0 : #0 -> #2, index, $3
  %_one = memref.reinterpret_cast %_base to offset: [%_offset], sizes: [], strides: [] : #2 to memref<#R, strided<[], offset: ?>>
  %_any = memref.cast $0 : #0 to memref<*x#R>
  %_k = memref.rank %_any : memref<*x#R>
  %_n = memref.dim %_any, $4 : memref<*x#R>
  %_r = memref.load %_one[] : memref<#R, strided<[], offset: ?>>)",
       {view, 2 * view.type.rank(), bufferOf(p, {}),
        std::vector<std::string>(2 * view.type.rank(), "index"), p.index(view.type.rank() - 1)});
  p.alsoOutput(anIndex, "k");
  p.alsoOutput(anIndex, "n");
}

void reshapeBuffer(RandomProgram &p) {
  Shape shape = p.shape(3);
  Value source = p.input(bufferOf(p, shape));
  Type joined = bufferOf(p, {shape[0], shape[1] * shape[2]}),
       other = bufferOf(p, {shape[2], shape[1] * shape[0]});
  p.op(source.type.scalar(), R"(%_a = memref.collapse_shape $0 [[0], [1, 2]] : #0 into #1
  %_b = memref.reshape %_a($3) : (#1, #3) -> #2
  %_r = memref.load %_b[$4] : #2
  memref.store %_r, %_a[$5] : #1)",
       {source, joined, other, p.given({MemRef, "index", {2}}, other.shape),
        p.indices(pointIn(p, other.shape)), p.indices(pointIn(p, joined.shape))});
}

/// Two types in one buffer of bytes, in parts of their own and in the same part.
void viewBytes(RandomProgram &p) {
  Value first = p.input(bufferOf(p, {3}), false),
        second = p.input({MemRef, p.pick("i8 i16 i64 f32"), {2}}, false);
  p.statement(R"(%_bytes = memref.alloc() : memref<64xi8>
  %_a = memref.view %_bytes[$2][] : memref<64xi8> to #0
  %_b = memref.view %_bytes[$3][] : memref<64xi8> to #1
  %_c = memref.view %_bytes[$2][] : memref<64xi8> to #4
  memref.copy $0, %_a : #0 to #0
  linalg.copy ins($1 : #1) outs(%_b : #1)
  linalg.add ins(%_b, %_b : #1, #1) outs($1 : #1)
  linalg.copy ins(%_c : #4) outs($4 : #4)
  memref.dealloc %_bytes : memref<64xi8>)",
              {first, second, p.index(8), p.index(32), p.input({MemRef, "i8", {3}})});
}

void reallocate(RandomProgram &p) {
  Value source = p.input(bufferOf(p, {4}));
  p.op(source.type.scalar(), R"(%_a = memref.alloc() : #0
  memref.copy $0, %_a : #0 to #0
  %_b = memref.realloc %_a($1) : #0 to #2
  %_r = memref.load %_b[$3] : #2
  memref.dealloc %_b : #2)",
       {source, p.index(p.between(3, 9)), source.type.dynamic(), p.index(2)});
}

void atomics(RandomProgram &p) {
  Value buffer = p.input(bufferOf(p, {3}), false);
  Type type = buffer.type.scalar();
  p.op(type, "memref.atomic_rmw $0 $1, $2[$3] : (#R, #2) -> #R",
       {p.pick(type.isFloat() ? "addf assign maximumf minimumf maxnumf minnumf"
                              : "addi assign maxs maxu mins minu ori andi xori"),
        p.any(type), buffer, p.index(1)});
  if (!type.isFloat())
    p.op(type, R"(%_r = memref.generic_atomic_rmw $0[$1] : #0 {
  ^bb0(%_old: #R):
    %_new = arith.subi $2, %_old : #R
    memref.atomic_yield %_new : #R
  })",
         {buffer, p.index(p.between(0, 2)), p.any(type)});
}

void readGlobal(RandomProgram &p) {
  p.op({Scalar, "i16"},
       "%_g = memref.get_global @table : memref<2x3xi16>\n  %_r = memref.load %_g[$0] : "
       "memref<2x3xi16>",
       {p.indices(pointIn(p, {2, 3}))});
}

} // namespace

Family tensorPrograms() {
  return {{extractSlice, insertSlice, elements, pad, reshapes, concat, generate, tiledLoop, packs,
           copies},
          "i8 i32 f16 f32"};
}

Family structuredPrograms() {
  return {
      {generic, products, windows, rearrangements, generic, mapAndReduce, softmax, tosaExtremes},
      "i8 i32 i64 bf16 f32 f64"};
}

Family memRefPrograms() {
  return {{loadAndStore, copyViews, metadata, reshapeBuffer, viewBytes, reallocate, atomics,
           readGlobal},
          "i8 i32 i64 f32 f64"};
}

} // namespace tilescope::test
