// Preloaded, it makes an x86-64 without AMX look like one with it. LLVM reports the features, and
// a SIGILL handler carries out each tile instruction as Intel's manual describes it. As under
// Linux, tiles are illegal until the process has asked for them; TILESCOPE_FAKE_AMX=refuse says no.
#if defined(__x86_64__)

// Programs without libLLVM load this too.
#define LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING 1
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"

#include <array>
#include <bit>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdarg>
#include <dlfcn.h>
#include <sys/syscall.h>

namespace {

constexpr int tileCount = 8, maxRows = 16, maxRowBytes = 64;

struct Configuration {
  uint8_t palette, startRow, reserved[14];
  uint16_t rowBytes[16];
  uint8_t rows[16];
};

using Tile = std::array<std::array<uint8_t, maxRowBytes>, maxRows>;

struct TileUnit {
  Configuration configuration;
  std::array<Tile, tileCount> tiles;
};
[[gnu::tls_model("initial-exec")]] thread_local TileUnit unit;

enum class Prefix : uint8_t { None, P66, F3, F2 };

/// An instruction with a three-byte VEX prefix, from the opcode map 0F38.
struct Instruction {
  Prefix prefix;
  uint8_t opcode;
  /// The register fields. `rm` is one only where there is no `address`.
  int reg, rm, vvvv;
  /// The base plus the displacement, and the scaled index, which tile moves take as their stride.
  uint8_t *address = nullptr;
  int64_t index = 0;
  int length = 5;
};

template <class T>
T read(const uint8_t *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

void decodeAddress(const uint8_t *code, const greg_t *registers, Instruction &instruction) {
  constexpr int byNumber[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                              REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                              REG_R12, REG_R13, REG_R14, REG_R15};
  constexpr int stackPointer = 4, framePointer = 5;
  const int mode = code[4] >> 6, highIndex = code[1] & 0x40 ? 0 : 8;
  const int highBase = code[1] & 0x20 ? 0 : 8;
  int base = code[4] & 7;
  const bool hasIndexByte = base == stackPointer;
  if (hasIndexByte) {
    const uint8_t byte = code[instruction.length++];
    base = byte & 7;
    if (const int index = highIndex + (byte >> 3 & 7); index != stackPointer)
      instruction.index = registers[byNumber[index]] << (byte >> 6);
  }
  const bool lacksBase = mode == 0 && base == framePointer;
  int64_t address = lacksBase ? 0 : registers[byNumber[highBase + base]];
  if (mode == 1) {
    address += read<int8_t>(code + instruction.length++);
  } else if (mode == 2 || lacksBase) {
    address += read<int32_t>(code + instruction.length);
    instruction.length += 4;
  }
  if (lacksBase && !hasIndexByte)
    address += registers[REG_RIP] + instruction.length;
  instruction.address = reinterpret_cast<uint8_t *>(address);
}

std::optional<Instruction> decode(const greg_t *registers) {
  const auto *code = reinterpret_cast<const uint8_t *>(registers[REG_RIP]);
  if (code[0] != 0xC4 || (code[1] & 0x1F) != 2 || (code[2] & 0x84) != 0)
    return std::nullopt;
  Instruction instruction{Prefix(code[2] & 3), code[3],
                          (code[1] & 0x80 ? 0 : 8) + (code[4] >> 3 & 7),
                          (code[1] & 0x20 ? 0 : 8) + (code[4] & 7), ~code[2] >> 3 & 15};
  if (code[4] >> 6 != 3)
    decodeAddress(code, registers, instruction);
  return instruction;
}

int rowsOf(int tile) { return unit.configuration.rows[tile]; }
int rowBytesOf(int tile) { return unit.configuration.rowBytes[tile]; }
bool isUsable(int tile) { return rowsOf(tile) > 0 && rowBytesOf(tile) % 4 == 0; }

bool configure(const uint8_t *bytes) {
  unit = {read<Configuration>(bytes)};
  bool valid = unit.configuration.palette == 1 && unit.configuration.startRow == 0;
  for (uint8_t byte : unit.configuration.reserved)
    valid &= byte == 0;
  for (int tile = 0; tile < 16; ++tile)
    valid &= rowsOf(tile) <= (tile < tileCount ? maxRows : 0) && rowBytesOf(tile) <= maxRowBytes &&
             (rowsOf(tile) == 0) == (rowBytesOf(tile) == 0);
  return valid;
}

bool move(const Instruction &instruction) {
  if (!isUsable(instruction.reg) || !instruction.address || instruction.prefix == Prefix::None)
    return false;
  Tile &tile = unit.tiles[instruction.reg];
  for (int row = 0; row < rowsOf(instruction.reg); ++row) {
    uint8_t *memory = instruction.address + row * instruction.index;
    if (instruction.prefix == Prefix::F3)
      std::memcpy(memory, tile[row].data(), rowBytesOf(instruction.reg));
    else
      std::memcpy(tile[row].data(), memory, rowBytesOf(instruction.reg));
  }
  return true;
}

float flushed(float value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0f, value) : value;
}

float widened(const uint8_t *bytes, bool isBf16) {
  const uint32_t bits = read<uint16_t>(bytes);
  if (isBf16)
    return flushed(std::bit_cast<float>(bits << 16));
  const uint32_t sign = bits >> 15 << 31, rest = (bits & 0x7FFF) << 13;
  if ((bits & 0x7C00) == 0x7C00)
    return std::bit_cast<float>(sign | rest | 0x7F800000);
  return std::bit_cast<float>(sign | rest) * 0x1p112f;
}

/// One element of C after a multiply, from its `row` of A and its `column` of B.
uint32_t sumOfFloats(const Instruction &instruction, uint32_t before, int row, int column) {
  const bool isBf16 = instruction.prefix == Prefix::F3;
  const Tile &a = unit.tiles[instruction.rm], &b = unit.tiles[instruction.vvvv];
  float sums[2] = {};
  for (int k = 0; k < rowsOf(instruction.vvvv); ++k)
    for (int half : {0, 1})
      sums[half] = flushed(std::fma(widened(&a[row][4 * k + 2 * half], isBf16),
                                    widened(&b[k][4 * column + 2 * half], isBf16), sums[half]));
  return std::bit_cast<uint32_t>(
      flushed(flushed(std::bit_cast<float>(before)) + flushed(sums[0] + sums[1])));
}

uint32_t sumOfBytes(const Instruction &instruction, uint32_t sum, int row, int column) {
  const Prefix prefix = instruction.prefix;
  const bool signedA = prefix == Prefix::F2 || prefix == Prefix::F3;
  const bool signedB = prefix == Prefix::F2 || prefix == Prefix::P66;
  auto number = [](uint8_t byte, bool isSigned) { return isSigned ? int(int8_t(byte)) : byte; };
  for (int k = 0; k < rowBytesOf(instruction.rm); ++k)
    sum += number(unit.tiles[instruction.rm][row][k], signedA) *
           number(unit.tiles[instruction.vvvv][k / 4][4 * column + k % 4], signedB);
  return sum;
}

bool multiply(const Instruction &instruction, decltype(sumOfBytes) *sum) {
  const int c = instruction.reg, a = instruction.rm, b = instruction.vvvv;
  if (instruction.address || a == b || a == c || b == c || !isUsable(a) || !isUsable(b) ||
      !isUsable(c) || rowsOf(c) != rowsOf(a) || rowBytesOf(c) != rowBytesOf(b) ||
      rowBytesOf(a) != 4 * rowsOf(b))
    return false;
  for (int row = 0; row < rowsOf(c); ++row)
    for (int column = 0; column < rowBytesOf(c) / 4; ++column) {
      uint8_t *element = &unit.tiles[c][row][4 * column];
      const uint32_t after = sum(instruction, read<uint32_t>(element), row, column);
      std::memcpy(element, &after, sizeof(after));
    }
  return true;
}

/// False where the hardware would fault.
bool execute(const Instruction &instruction) {
  constexpr uint8_t control = 0x49, tileMove = 0x4B, floatProduct = 0x5C, byteProduct = 0x5E;
  const Prefix prefix = instruction.prefix;
  if (instruction.opcode == tileMove)
    return move(instruction);
  if (instruction.opcode == floatProduct && (prefix == Prefix::F3 || prefix == Prefix::F2))
    return multiply(instruction, sumOfFloats);
  if (instruction.opcode == byteProduct)
    return multiply(instruction, sumOfBytes);
  if (instruction.opcode != control)
    return false;
  if (prefix == Prefix::None && instruction.address)
    return configure(instruction.address + instruction.index);
  if (prefix == Prefix::None)
    unit = {};
  else if (prefix == Prefix::F2 && rowsOf(instruction.reg) > 0)
    unit.tiles[instruction.reg] = {};
  else
    return false;
  return true;
}

void onIllegalInstruction(int, siginfo_t *, void *context) {
  greg_t *registers = static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
  if (std::optional<Instruction> instruction = decode(registers);
      instruction && execute(*instruction))
    registers[REG_RIP] += instruction->length;
  else
    std::signal(SIGILL, SIG_DFL);
}

bool granted = false;

long grantTiles() {
  if (llvm::StringRef(std::getenv("TILESCOPE_FAKE_AMX")) == "refuse") {
    errno = ENOSPC;
    return -1;
  }
  struct sigaction action{};
  action.sa_sigaction = onIllegalInstruction;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGILL, &action, nullptr);
  granted = true;
  return 0;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.

/// LLVM installs handlers of its own whenever it writes a file, and they must not displace ours.
extern "C" int sigaction(int signal, const struct sigaction *action,
                         struct sigaction *previous) noexcept {
  auto *original = reinterpret_cast<decltype(&sigaction)>(dlsym(RTLD_NEXT, "sigaction"));
  return original(signal, granted && signal == SIGILL ? nullptr : action, previous);
}

extern "C" long syscall(long number, ...) noexcept {
  constexpr int requestPermission = 0x1023, tileData = 18;
  std::array<long, 6> words;
  va_list list;
  va_start(list, number);
  for (long &word : words)
    word = va_arg(list, long);
  va_end(list);
  if (number == SYS_arch_prctl && int(words[0]) == requestPermission && int(words[1]) == tileData)
    return grantTiles();
  auto *original = reinterpret_cast<long (*)(long, ...)>(dlsym(RTLD_NEXT, "syscall"));
  return original(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

llvm::StringMap<bool> llvm::sys::getHostCPUFeatures() {
  auto *original = reinterpret_cast<decltype(getHostCPUFeatures) *>(
      dlsym(RTLD_NEXT, "_ZN4llvm3sys18getHostCPUFeaturesEv"));
  StringMap<bool> features = original();
  for (auto &feature : features)
    for (StringRef name : {"amx-tile", "amx-int8", "amx-bf16", "amx-fp16"})
      feature.second |= feature.first() == name;
  return features;
}

#endif
