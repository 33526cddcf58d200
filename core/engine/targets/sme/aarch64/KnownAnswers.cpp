#include "core/engine/targets/sme/aarch64/KnownAnswers.h"

#include "core/base/Error.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/IR/Module.h"

#include <random>

namespace tilescope::aarch64 {
namespace {

using Kind = SmeInstruction::Kind;
constexpr int64_t longestBytes = 256;
/// The slice that is tested. It wraps in the smallest tiles.
constexpr int64_t testedSlice = 3;

using Register = std::array<uint8_t, longestBytes>;

/// What a test function loads before its one instruction, and stores after it.
struct State {
  Register z0, z1, p0, p1, memory;
  std::array<Register, longestBytes> za;
  bool operator==(const State &) const = default;
};

constexpr const char *testFrame = R"(
  .arch armv9-a+sme2+sme-f64f64+sme-i16i64+sme-f16f16+sme-b16b16
  .text
  .macro move_state instruction
  mov x1, x0
  .irp register, z0, z1, p0, p1
  \instruction \register, [x1]
  add x1, x1, #256
  .endr
  mov x2, x1
  mov w12, #0
  rdsvl x3, #1
1:
  add x2, x2, #256
  \instruction za[w12, 0], [x2]
  add w12, w12, #1
  cmp w12, w3
  b.ne 1b
  .endm
)";

std::string testName(size_t index) { return formatText("tilescope_known_answer_{0}", index); }

/// The instruction on the last tile of its size, with x1 as its address.
std::string assemblyOf(const SmeInstruction &instruction, bool clearsColumns) {
  auto letter = [](int64_t bytes) { return "bhsdq"[llvm::Log2_64(bytes)]; };
  char size = letter(instruction.tileBytes);
  int64_t tile = instruction.tileBytes - 1;
  std::string slice =
      formatText("za{0}{1}.{2}[w12, 0]", tile, instruction.vertical ? 'v' : 'h', size);
  switch (instruction.kind) {
  case Kind::OuterProduct:
    return formatText("{0} za{1}.{2}, p0/m, p1/m, z0.{3}, z1.{3}", instruction.mnemonic, tile, size,
                      letter(instruction.sourceBytes));
  case Kind::Load: {
    std::string load = instruction.mnemonic + " {" + slice + "}, ";
    bool clears = clearsColumns && instruction.vertical;
    return (clears ? "pfalse p2.b\n" + load + "p2/z, [x1]\n" : "") + load + "p0/z, [x1]";
  }
  case Kind::Store:
    return instruction.mnemonic + " {" + slice + "}, p0, [x1]";
  case Kind::Write:
    return formatText("mova {0}, p0/m, z0.{1}", slice, size);
  case Kind::Read:
    return formatText("mova z0.{1}, p0/m, {0}", slice, size);
  case Kind::Zero:
    return "zero {za1.d, za6.d}";
  case Kind::SelectPredicate:
    return "psel p0, p0, p1.b[w12, 0]";
  }
  llvm_unreachable("every kind is handled");
}

/// One instruction on paper. Floats hold small whole numbers, so that no sum is rounded.
class Paper {
public:
  Paper(const SmeInstruction &instruction, int64_t vectorBytes, unsigned round)
      : instruction(instruction), length(vectorBytes), size(vectorBytes / instruction.tileBytes) {
    std::mt19937 random(round);
    auto fill = [&](Register &bytes, int64_t laneBytes) {
      for (int64_t at = 0; at < length; at += laneBytes)
        if (instruction.isFloat())
          setNumber(&bytes[at], laneBytes, int64_t(random() % 9) - 4);
        else
          std::generate_n(&bytes[at], laneBytes, std::ref(random));
    };
    for (Register *source : {&state.z0, &state.z1, &state.memory})
      fill(*source, instruction.sourceBytes);
    for (int64_t row = 0; row < length; ++row)
      fill(state.za[row], instruction.tileBytes);
    // Every lane is active in the first round, the first lanes in the second, then any three in
    // four.
    for (Register *predicate : {&state.p0, &state.p1})
      for (int64_t bit = 0; bit < length; bit += instruction.sourceBytes) {
        bool active = round == 0 || (round == 1 ? bit < length / 3 : random() % 4 != 0);
        (*predicate)[bit / 8] |= active << bit % 8;
      }
  }

  void execute() {
    if (instruction.kind == Kind::OuterProduct)
      return multiply();
    if (instruction.kind == Kind::Zero) {
      for (int64_t row = 0; row < length; ++row)
        if (row % 8 == 1 || row % 8 == 6)
          state.za[row] = {};
    } else if (instruction.kind == Kind::SelectPredicate) {
      if (!isActive(state.p1, testedSlice))
        state.p0 = {};
    } else {
      for (int64_t lane = 0; lane < size; ++lane)
        moveLane(lane);
    }
  }

  State state{};

private:
  const llvm::fltSemantics &formatOf(int64_t bytes) const {
    if (bytes == 2)
      return instruction.mnemonic[0] == 'b' ? llvm::APFloat::BFloat() : llvm::APFloat::IEEEhalf();
    return bytes == 4 ? llvm::APFloat::IEEEsingle() : llvm::APFloat::IEEEdouble();
  }

  uint64_t numberAt(const uint8_t *at, int64_t bytes, bool isUnsigned) const {
    llvm::APInt bits(8 * bytes, 0);
    llvm::LoadIntFromMemory(bits, at, bytes);
    if (instruction.isFloat())
      return int64_t(llvm::APFloat(formatOf(bytes), bits).convertToDouble());
    return isUnsigned ? bits.getZExtValue() : bits.getSExtValue();
  }

  void setNumber(uint8_t *at, int64_t bytes, uint64_t value) const {
    if (instruction.isFloat()) {
      llvm::APFloat number(formatOf(bytes));
      number.convertFromAPInt(llvm::APInt(64, value), true, llvm::APFloat::rmNearestTiesToEven);
      value = number.bitcastToAPInt().getZExtValue();
    }
    std::memcpy(at, &value, bytes);
  }

  bool isActive(const Register &predicate, int64_t lane) const {
    int64_t bit = lane * instruction.sourceBytes;
    return predicate[bit / 8] >> bit % 8 & 1;
  }

  uint8_t *element(int64_t row, int64_t column) {
    int64_t bytes = instruction.tileBytes;
    return &state.za[bytes - 1 + bytes * row][bytes * column];
  }

  void multiply() {
    llvm::StringRef signs = llvm::StringRef(instruction.mnemonic).split("mop").first;
    int64_t ways = instruction.ways(), bytes = instruction.sourceBytes;
    std::vector<uint64_t> a, b;
    for (int64_t lane = 0; lane < ways * size; ++lane) {
      a.push_back(isActive(state.p0, lane) *
                  numberAt(&state.z0[lane * bytes], bytes, signs.starts_with("u")));
      b.push_back(isActive(state.p1, lane) *
                  numberAt(&state.z1[lane * bytes], bytes, signs.ends_with("u")));
    }
    uint64_t sign = instruction.mnemonic.back() == 's' ? -1 : 1;
    for (int64_t row = 0; row < size; ++row)
      for (int64_t column = 0; column < size; ++column) {
        uint64_t sum = numberAt(element(row, column), instruction.tileBytes, false);
        for (int64_t k = 0; k < ways; ++k)
          sum += sign * a[ways * row + k] * b[ways * column + k];
        setNumber(element(row, column), instruction.tileBytes, sum);
      }
  }

  void moveLane(int64_t lane) {
    int64_t bytes = instruction.tileBytes, slice = testedSlice % size;
    Kind kind = instruction.kind;
    uint8_t *inTile = instruction.vertical ? element(lane, slice) : element(slice, lane);
    uint8_t *outside =
        &(kind == Kind::Load || kind == Kind::Store ? state.memory : state.z0)[lane * bytes];
    bool intoTile = kind == Kind::Load || kind == Kind::Write;
    if (isActive(state.p0, lane))
      std::memcpy(intoTile ? inTile : outside, intoTile ? outside : inTile, bytes);
    else if (kind == Kind::Load)
      std::memset(inTile, 0, bytes);
  }

  const SmeInstruction &instruction;
  int64_t length, size;
};

} // namespace

void clearColumnsBeforeLoads(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (!function.getName().starts_with("llvm.aarch64.sme.ld1") ||
        !function.getName().contains(".vert"))
      continue;
    for (llvm::User *user : llvm::to_vector(function.users())) {
      auto *load = llvm::cast<llvm::Instruction>(user);
      llvm::Instruction *clear = load->clone();
      clear->setOperand(0, llvm::Constant::getNullValue(load->getOperand(0)->getType()));
      clear->insertBefore(load->getIterator());
    }
  }
}

std::string knownAnswerTests(llvm::ArrayRef<SmeInstruction> instructions, bool clearsColumns) {
  std::string text = testFrame;
  for (auto [index, instruction] : llvm::enumerate(instructions))
    text += formatText(".globl {0}\n{0}:\n smstart\n move_state ldr\n mov w12, #{1}\n {2}\n"
                       " move_state str\n smstop\n ret\n",
                       testName(index), testedSlice, assemblyOf(instruction, clearsColumns));
  return text;
}

llvm::Error checkKnownAnswers(Guest &guest, llvm::ArrayRef<SmeInstruction> instructions,
                              int64_t vectorBytes) {
  auto *shared = reinterpret_cast<State *>(guest.allocate(sizeof(State)));
  constexpr unsigned rounds = 6;
  for (auto [index, instruction] : llvm::enumerate(instructions))
    for (unsigned round = 0; round < rounds; ++round) {
      Paper paper(instruction, vectorBytes, round);
      *shared = paper.state;
      paper.execute();
      if (llvm::errorToBool(
              guest.call(testName(index), reinterpret_cast<uint64_t>(shared)).takeError()))
        return makeError("does not have {0}, which is part of {1}", instruction.text(),
                         instruction.feature());
      if (*shared != paper.state)
        return makeError("gets {0} wrong in a known-answer test at {1} bits{2}", instruction.text(),
                         8 * vectorBytes, round ? ", where some lanes are inactive" : "");
    }
  return llvm::Error::success();
}

} // namespace tilescope::aarch64
