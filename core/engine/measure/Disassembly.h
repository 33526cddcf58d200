// The instructions of an object file that an `OpTracker` has watched being made.
#pragma once

#include "core/engine/measure/InstructionSet.h"
#include "core/engine/measure/StepOps.h"
#include "core/model/Machine.h"

#include "llvm/MC/MCInst.h"

namespace llvm {
class MCInstrAnalysis;
class MCInstrInfo;
class MCRegisterInfo;
class MCSubtargetInfo;
} // namespace llvm

namespace tilescope {

struct Instruction {
  llvm::MCInst code;
  /// From the start of the code.
  uint64_t offset = 0;
  std::string mnemonic, operands;
  InstructionKind kind;
  OpNumber op = 0;

  bool loads = false, stores = false, calls = false;
  /// Whether it moves a value to or from a slot on the stack that stands in for a register.
  bool spills = false;
  /// How much memory it reads or writes.
  uint32_t bytes = 0;
  /// The function or the constant that it names, or empty.
  std::string symbol;

  /// The index of the instruction that it may jump to.
  std::optional<size_t> target;
  bool fallsThrough = true, startsBlock = false;
};

struct CodeFunction {
  std::string name;
  /// Indices of instructions.
  size_t begin = 0, end = 0;
};

class Disassembly {
public:
  static llvm::Expected<Disassembly> read(llvm::StringRef object, const Machine &machine);

  /// The instruction that holds the byte at `offset`.
  size_t indexAt(uint64_t offset) const;
  /// The calls by which LLVM has inlined an instruction, innermost first.
  std::vector<OpNumber> inlinedInto(size_t index) const;
  /// Whether no instruction of `body` changes a register of the address that `access` uses.
  bool addressStays(const Instruction &access, llvm::ArrayRef<size_t> body) const;

  const InstructionSet &instructionSet() const;
  /// LLVM's description of the CPU.
  const llvm::MCSubtargetInfo &subtarget() const;
  const llvm::MCInstrInfo &instructionInfo() const;
  const llvm::MCRegisterInfo &registerInfo() const;
  const llvm::MCInstrAnalysis &analysis() const;

  std::vector<Instruction> instructions;
  std::vector<CodeFunction> functions;

private:
  struct Reader;
  std::shared_ptr<Reader> reader;
};

/// The size of an object file's code, and where a function lies in it.
struct CodeExtent {
  uint64_t size = 0, offsetOfFunction = 0;
};
llvm::Expected<CodeExtent> findInCode(llvm::StringRef object, llvm::StringRef function);

} // namespace tilescope
