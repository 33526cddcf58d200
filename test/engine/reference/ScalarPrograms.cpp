// Random uses of arith, math and index, and of loops and branches.
#include "test/engine/reference/RandomProgram.h"

namespace tilescope::test {
namespace {

using ValueKind::MemRef, ValueKind::Scalar, ValueKind::Vector;

const Type anIndex{Scalar, "index"}, aTruth{Scalar, "i1"};
constexpr const char *integerTypes = "i1 i3 i8 i16 i17 i32 i33 i64";

void integerArithmetic(RandomProgram &p) {
  p.op(p.theme, "arith.$0 $1, $2 : #R",
       {p.pick("addi subi muli andi ori xori maxsi maxui minsi minui"), p.any(p.theme),
        p.any(p.theme)});
}

/// Neither 0 nor -1.
Value divisor(RandomProgram &p, const Type &type) {
  if (p.chance())
    return p.input(type, 1, 3);
  return p.temporary(type, "%_a = arith.ori $0, $1 : #R\n  %_r = arith.andi %_a, $2 : #R",
                     {p.any(type), p.constant(type, 2), p.constant(type, -2)});
}

void division(RandomProgram &p) {
  if (p.theme.width() > 1)
    p.op(p.theme, "arith.$0 $1, $2 : #R",
         {p.pick("divsi divui remsi remui ceildivsi ceildivui floordivsi"), p.any(p.theme),
          divisor(p, p.theme)});
}

void shift(RandomProgram &p) {
  p.op(p.theme, "arith.$0 $1, $2 : #R",
       {p.pick("shli shrsi shrui"), p.any(p.theme), p.input(p.theme, 0, p.theme.width() - 1)});
}

/// The result may be poison, so nothing else uses it.
void flaggedArithmetic(RandomProgram &p) {
  p.output(
      p.theme, "arith.$0 $1, $2 overflow<$3> : #R",
      {p.pick("addi subi muli shli"), p.any(p.theme), p.input(p.theme, 0, 3), p.pick("nsw nuw")});
}

void compareIntegers(RandomProgram &p) {
  Value a = p.any(p.theme), b = p.between(0, 4) ? p.any(p.theme) : a;
  Value holds = p.op(p.theme.of("i1"), "arith.cmpi $0, $1, $2 : #1",
                     {p.pick("eq ne slt sle sgt sge ult ule ugt uge"), a, b});
  p.op(p.theme,
       p.theme.kind == Scalar ? "arith.select $0, $1, $2 : #R" : "arith.select $0, $1, $2 : #0, #R",
       {holds, a, p.any(p.theme)});
}

void castInteger(RandomProgram &p) {
  Type to = p.theme.of(p.pick(integerTypes));
  if (to.width() == p.theme.width())
    to = to.of("index");
  const char *names = to.element == "index"          ? "index_cast index_castui"
                      : to.width() > p.theme.width() ? "extsi extui"
                                                     : "trunci";
  p.op(to, "arith.$0 $1 : #1 to #R", {p.pick(names), p.any(p.theme)});
}

void extendedArithmetic(RandomProgram &p) {
  if (p.theme.kind == ValueKind::Tensor || p.theme.rank() > 1)
    return;
  // The lowered product of two wider integers has more than 64 bits.
  if (p.theme.width() <= 32 && p.chance()) {
    p.op(p.theme, "%_r, %_high = arith.$0_extended $1, $2 : #R",
         {p.pick("mulsi mului"), p.any(p.theme), p.any(p.theme)});
    return p.alsoOutput(p.theme, "high");
  }
  p.op(p.theme, "%_r, %_carry = arith.addui_extended $0, $1 : #R, #2",
       {p.any(p.theme), p.any(p.theme), p.theme.of("i1")});
  p.alsoOutput(p.theme.of("i1"), "carry");
}

void countBits(RandomProgram &p) {
  // Some of these have no stock lowering for a vector of several dimensions.
  if (p.theme.rank() < 2)
    p.op(p.theme, "math.$0 $1 : #R", {p.pick("absi ctlz cttz ctpop"), p.any(p.theme)});
}

void integerPower(RandomProgram &p) {
  if (p.theme.width() >= 8 && p.theme.kind == Scalar)
    p.op(p.theme, "math.ipowi $0, $1 : #R", {divisor(p, p.theme), p.input(p.theme, -3, 9)});
}

void indexArithmetic(RandomProgram &p) {
  Value a = p.any(anIndex);
  p.op(anIndex, "index.$0 $1, $2",
       {p.pick("add sub mul and or xor maxs maxu mins minu"), a, p.any(anIndex)});
  p.op(anIndex, "index.$0 $1, $2",
       {p.pick("divs divu rems remu ceildivs ceildivu floordivs shl shrs shru"),
        p.input(anIndex, false), p.input(anIndex, 1, 9)});
  p.op(aTruth, "index.cmp $0($1, $2)",
       {p.pick("eq ne slt sle sgt sge ult ule ugt uge"), a, p.any(anIndex)});
  p.op(anIndex, "index.$0 $1 : #1 to index", {p.pick("casts castu"), p.any(p.theme.scalar())});
}

void floatArithmetic(RandomProgram &p) {
  p.op(p.theme, "arith.$0 $1, $2 : #R",
       {p.pick("addf subf mulf divf remf maximumf minimumf maxnumf minnumf"), p.any(p.theme),
        p.any(p.theme)});
}

void exactFunction(RandomProgram &p) {
  p.op(p.theme, "$0 $1 : #R",
       {p.pick("arith.negf math.absf math.ceil math.floor math.round math.roundeven math.trunc "
               "math.sqrt"),
        p.any(p.theme)});
}

void libraryFunction(RandomProgram &p) {
  p.op(p.theme, "math.$0 $1 : #R",
       {p.pick("acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 log log10 log1p "
               "log2 rsqrt sin sinh tan tanh"),
        p.any(p.theme)});
}

void functionOfSeveral(RandomProgram &p) {
  Value a = p.any(p.theme), b = p.any(p.theme);
  switch (p.between(1, 5)) {
  case 1:
    p.op(p.theme, "math.fma $0, $1, $2 : #R", {a, b, p.any(p.theme)});
    break;
  case 2:
    p.op(p.theme, "math.fpowi $0, $1 : #0, #1",
         {p.input(p.theme, false), p.input(p.theme.of("i32"), -3, 5)});
    break;
  case 3:
    p.op(p.theme, "math.expm1 $0 : #R", {p.input(p.theme, -4, 4)});
    break;
  default:
    p.op(p.theme, "math.$0 $1, $2 : #R", {p.pick("atan2 powf copysign"), a, b});
  }
}

void compareFloats(RandomProgram &p) {
  Value a = p.any(p.theme), b = p.between(0, 4) ? p.any(p.theme) : a;
  Value holds =
      p.op(p.theme.of("i1"), "arith.cmpf $0, $1, $2 : #1",
           {p.pick("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"), a, b});
  p.op(p.theme,
       p.theme.kind == Scalar ? "arith.select $0, $1, $2 : #R" : "arith.select $0, $1, $2 : #0, #R",
       {holds, a, p.any(p.theme)});
  if (p.theme.rank() < 2)
    p.op(holds.type, "math.$0 $1 : #1", {p.pick("isnan isfinite"), a});
}

void castFloat(RandomProgram &p) {
  Type to = p.theme.of(p.pick("f16 bf16 f32 f64"));
  if (to.width() != p.theme.width())
    p.op(to, "arith.$0 $1 : #1 to #R",
         {to.width() > p.theme.width() ? "extf" : "truncf", p.any(p.theme)});
  p.op(to.of(fill("i$0", {p.theme.width()})), "arith.bitcast $0 : #0 to #R", {p.any(p.theme)});
}

void castWithInteger(RandomProgram &p) {
  Type whole = p.theme.of(p.pick(integerTypes));
  p.op(p.theme, "arith.$0 $1 : #1 to #R", {p.pick("sitofp uitofp"), p.input(whole)});
  p.output(whole, "arith.$0 $1 : #1 to #R", {p.pick("fptosi fptoui"), p.any(p.theme)});
}

/// An op whose result depends on the order of its uses.
std::string mixing(const Type &type) { return type.isFloat() ? "arith.subf" : "arith.subi"; }

void forLoop(RandomProgram &p) {
  Type counter{Scalar, p.pick("index i8 i32 i64")};
  bool isUnsigned = p.between(0, 3) == 0;
  int64_t least = isUnsigned ? (counter.width() == 8 ? 120 : 0) : -6;
  p.op(
      p.theme,
      R"(%_r, %_s, %_n = scf.for $0 %_i = $1 to $2 step $3 iter_args(%_a = $4, %_b = $5, %_c = $1) -> (#R, #R, #1) $7 {
    %_d = $6 %_a, %_b : #R
    %_e = arith.xori %_c, %_i : #1
    scf.yield %_d, %_a, %_e : #R, #R, #1
  })",
      {isUnsigned ? "unsigned" : "", p.input(counter, least, least + 6),
       p.input(counter, least + 2, least + 16), p.input(counter, 1, 4), p.any(p.theme),
       p.any(p.theme), mixing(p.theme), counter.element == "index" ? "" : ": " + counter.element});
  p.alsoOutput(p.theme, "s");
  p.alsoOutput(counter, "n");
}

void whileLoop(RandomProgram &p) {
  p.op(p.theme, R"(%_n, %_r = scf.while (%_a = $0, %_i = $1) : (#R, index) -> (index, #R) {
    %_go = arith.cmpi slt, %_i, $2 : index
    %_j = arith.addi %_i, $3 : index
    scf.condition(%_go) %_j, %_a : index, #R
  } do {
  ^bb0(%_k: index, %_b: #R):
    %_c = $4 $5, %_b : #R
    scf.yield %_c, %_k : #R, index
  })",
       {p.any(p.theme), p.index(p.between(-3, 5)), p.index(p.between(0, 8)),
        p.index(p.between(1, 3)), mixing(p.theme), p.any(p.theme)});
  p.alsoOutput(anIndex, "n");
}

void choice(RandomProgram &p) {
  p.op(p.theme, R"(%_r = scf.index_switch $0 -> #R
  case 1 { scf.yield $1 : #R }
  case -2 { scf.yield $2 : #R }
  default {
    %_a = scf.if $3 -> #R {
      %_b = $4 $1, $2 : #R
      scf.yield %_b : #R
    } else {
      %_p = ub.poison : #R
      %_b = arith.select $3, %_p, $2 : #R
      scf.yield %_b : #R
    }
    scf.yield %_a : #R
  })",
       {p.index(p.between(-2, 2)), p.any(p.theme), p.any(p.theme), p.input(aTruth),
        mixing(p.theme)});
}

void branches(RandomProgram &p) {
  Type key{Scalar, p.pick("i8 i32 i64")};
  p.op(p.theme, R"(%_r = scf.execute_region -> #R {
    cf.br ^head($0, $1, $2 : #0, #R, #R)
  ^head(%_i: #0, %_a: #R, %_b: #R):
    %_j = arith.addi %_i, $3 : #0
    cf.switch %_i : #0, [default: ^more(%_a : #R), -1: ^head(%_j, %_b, %_a : #0, #R, #R), 3: ^more(%_b : #R)]
  ^more(%_c: #R):
    %_d = $4 %_c, %_b : #R
    %_go = arith.cmpi slt, %_j, $5 : #0
    cf.cond_br %_go, ^head(%_j, %_d, %_a : #0, #R, #R), ^end
  ^end:
    scf.yield %_d : #R
  })",
       {p.input(key, -3, 2), p.any(p.theme), p.any(p.theme), p.constant(key, 1), mixing(p.theme),
        p.input(key, 0, 6)});
}

void calls(RandomProgram &p) {
  Type whole{Scalar, "i32"};
  p.op(whole, "func.call @triangle($0) : (i32) -> i32", {p.input(whole, -2, 20)});
}

void parallelSum(RandomProgram &p) {
  Type type = p.theme.scalar();
  p.op(type, R"(%_r = scf.parallel (%_i, %_j) = ($0) to ($1) step ($2) init ($3) -> #R {
    %_t = memref.load $4[%_i, %_j] : #4
    scf.reduce(%_t : #R) {
    ^bb0(%_a: #R, %_b: #R):
      %_c = arith.$5 %_a, %_b : #R
      scf.reduce.return %_c : #R
    }
  })",
       {p.indices({p.between(0, 2), 0}), p.indices(p.shape(2, 5)), p.indices(p.shape(2, 2)),
        p.any(type), p.input({MemRef, type.element, {5, 5}}, false),
        type.isFloat() ? p.pick("addf maximumf") : p.pick("addi xori muli")});
}

std::string affineExpression(RandomProgram &p, int depth) {
  if (depth == 0)
    return p.pick("d0 d1 s0 7 -3");
  std::string left = affineExpression(p, depth - 1);
  if (p.chance())
    return fill("($0 $1 $2)", {left, p.pick("+ -"), affineExpression(p, depth - 1)});
  return fill("($0 $1 $2)", {left, p.pick("* mod floordiv ceildiv"), p.between(1, 6)});
}

void affineArithmetic(RandomProgram &p) {
  std::string name = p.pick("apply min max"), results = affineExpression(p, 3);
  if (name != "apply")
    results += ", " + affineExpression(p, 2);
  p.op(anIndex, "affine.$0 affine_map<(d0, d1)[s0] -> ($1)>($2, $3)[$4]",
       {name, results, p.input(anIndex, false), p.input(anIndex, false), p.input(anIndex, false)});
}

void affineLoop(RandomProgram &p) {
  p.op(
      p.theme,
      R"(%_r = affine.for %_i = max affine_map<()[s0] -> (s0, -2)>()[$0] to min affine_map<()[s0] -> (s0 + 9, 8)>()[$0] step $1 iter_args(%_a = $2) -> #R {
    %_b = affine.if affine_set<(d0, d1)[s0] : ($3 $4 0)>(%_i, $0)[$0] -> #R {
      %_c = $5 $6, %_a : #R
      affine.yield %_c : #R
    } else {
      affine.yield %_a : #R
    }
    affine.yield %_b : #R
  })",
      {p.input(anIndex, -5, 5), p.between(1, 3), p.any(p.theme), affineExpression(p, 2),
       p.pick(">= =="), mixing(p.theme), p.any(p.theme)});
}

void affineParallel(RandomProgram &p) {
  Type type = p.theme.scalar();
  p.op(type,
       R"(%_r = affine.parallel (%_i, %_j) = (0, 1) to ($0, 5) step (1, $1) reduce ("$2") -> #R {
    %_t = affine.load $3[%_j - 1, (%_i * 2) mod 5] : #3
    affine.yield %_t : #R
  })",
       {p.between(1, 4), p.between(1, 3),
        type.isFloat() ? p.pick("addf mulf maximumf minimumf") : p.pick("addi muli andi ori"),
        p.input({MemRef, type.element, {4, 5}}, false)});
}

void linearization(RandomProgram &p) {
  Shape basis = p.shape(3, 6);
  Value first =
      p.op(anIndex, "%_r, %_s, %_t = affine.delinearize_index $0 into ($1) : index, index, index",
           {p.input(anIndex, false), p.mixed({basis[1], basis[2]})});
  p.alsoOutput(anIndex, "s");
  p.alsoOutput(anIndex, "t");
  p.op(anIndex, "affine.linearize_index $0 [$1, $2] by ($3) : index",
       {p.chance() ? "disjoint" : "", first, p.indices({basis[1] - 1, 0}),
        p.mixed({basis[1], basis[2]})});
}

void print(RandomProgram &p) {
  p.statement("vector.print $0 : #0 punctuation <$1>\n  vector.print str \"and \"",
              {p.input(p.theme.scalar()), p.pick("newline comma open close no_punctuation")});
  p.statement("vector.print $0 : #0", {p.input({Vector, p.pick("i1 i8 i32 index f16 bf16 f32 f64"),
                                                p.shape(p.between(0, 2), 3)})});
}

} // namespace

Family integerPrograms() {
  return {{integerArithmetic, division, shift, flaggedArithmetic, compareIntegers,
           integerArithmetic, castInteger, extendedArithmetic, countBits, division, integerPower,
           indexArithmetic},
          integerTypes};
}

Family floatPrograms() {
  return {{floatArithmetic, exactFunction, libraryFunction, functionOfSeveral, compareFloats,
           floatArithmetic, libraryFunction, castFloat, castWithInteger},
          "f16 bf16 f32 f64"};
}

Family controlPrograms() {
  return {{forLoop, whileLoop, choice, branches, calls, parallelSum, affineArithmetic, affineLoop,
           affineParallel, linearization, print},
          "i8 i32 i64 f32 f64"};
}

} // namespace tilescope::test
