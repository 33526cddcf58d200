#include "core/engine/measure/Disassembly.h"

#include "core/base/Error.h"
#include "passes/version/Api.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/TargetSelect.h"

namespace tilescope {
namespace {

namespace object = llvm::object;

struct CodeFile {
  std::unique_ptr<object::ObjectFile> file;
  object::SectionRef text;
  /// By offset: each function's name and size.
  std::map<uint64_t, std::pair<std::string, uint64_t>> functions;
};

template <class T>
T valueOrEmpty(llvm::Expected<T> value) {
  return llvm::expectedToOptional(std::move(value)).value_or(T());
}

llvm::Expected<CodeFile> openCode(llvm::StringRef bytes) {
  CodeFile code;
  if (llvm::Error error =
          object::ObjectFile::createELFObjectFile({bytes, "code"}).moveInto(code.file))
    return error;
  for (object::SectionRef section : code.file->sections())
    if (valueOrEmpty(section.getName()) == ".text")
      code.text = section;
  if (!code.text.getObject())
    return makeError("it has no machine code");
  for (object::ELFSymbolRef symbol : code.file->symbols())
    if (symbol.getELFType() == llvm::ELF::STT_FUNC && code.text.containsSymbol(symbol))
      code.functions[valueOrEmpty(symbol.getValue())] = {valueOrEmpty(symbol.getName()).str(),
                                                         symbol.getSize()};
  return code;
}

/// A slot that stands in for a register is written and read at one fixed place. A buffer on the
/// stack has an index or a pointer on at least one side, or LLVM would have dissolved it.
void markSpills(llvm::MutableArrayRef<Instruction> function, const InstructionSet &set) {
  constexpr size_t longestPrologue = 24;
  // The second frame pointer is one only in a function that has the first.
  std::vector<llvm::StringRef> frame{set.stackPointer};
  for (const auto &pointer : set.framePointers) {
    auto setsIt = [&](const Instruction &each) { return each.operands.starts_with(pointer.first); };
    if (llvm::none_of(function.take_front(longestPrologue), setsIt))
      break;
    frame.push_back(pointer.second);
  }
  using Slot = std::pair<llvm::StringRef, int64_t>;
  std::multimap<Slot, Instruction *> reads;
  std::map<Slot, std::vector<Instruction *>> writes;
  for (Instruction &each : function) {
    Address address = set.addressOf(each.operands).value_or(Address());
    if (address.registers.size() != 1 || !llvm::is_contained(frame, address.registers.front()))
      continue;
    Slot slot{address.registers.front(), address.displacement};
    if (each.loads)
      reads.emplace(slot, &each);
    if (each.stores)
      writes[slot].push_back(&each);
  }
  for (auto &[slot, writers] : writes) {
    uint32_t bytes = 1;
    for (Instruction *writer : writers)
      bytes = std::max(bytes, writer->bytes);
    auto first = reads.lower_bound(slot),
         end = reads.lower_bound({slot.first, slot.second + bytes});
    for (Instruction *writer : writers)
      writer->spills |= first != end;
    for (; first != end; ++first)
      first->second->spills = true;
  }
}

/// What LLVM has made up or merged has no op, and takes that of a neighbour in its block.
void fillInOps(llvm::MutableArrayRef<Instruction> function) {
  for (size_t index = 1; index < function.size(); ++index)
    if (!function[index].op && !function[index].startsBlock)
      function[index].op = function[index - 1].op;
  for (size_t index = function.size(); index-- > 1;)
    if (!function[index - 1].op && !function[index].startsBlock)
      function[index - 1].op = function[index].op;
  for (size_t index = 1; index < function.size(); ++index)
    if (!function[index].op)
      function[index].op = function[index - 1].op;
}

} // namespace

struct Disassembly::Reader {
  llvm::Error open(llvm::StringRef object, const Machine &machine) {
    bytes = object;
    if (llvm::Error error = openCode(bytes).moveInto(code))
      return error;
    llvm::InitializeAllDisassemblers();
    llvm::Triple triple(machine.triple);
    for (const InstructionSet &each : Registered<InstructionSet>::all())
      set = each.architecture == triple.getArch() ? &each : set;
    std::string problem;
    const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, problem);
    if (!target || !set)
      return makeError("Tilescope cannot read the machine code of {0}", machine.triple);
    registers.reset(target->createMCRegInfo(triple));
    syntax.reset(target->createMCAsmInfo(*registers, triple, options));
    subtarget.reset(target->createMCSubtargetInfo(
        triple, machine.name, set->features ? set->features : machine.featureFlags));
    info.reset(target->createMCInstrInfo());
    analysis.reset(target->createMCInstrAnalysis(info.get()));
    context = version::makeMcContext(*syntax, *registers, *subtarget);
    decoder.reset(target->createMCDisassembler(*subtarget, *context));
    printer.reset(target->createMCInstPrinter(triple, 0, *syntax, *info, *registers));
    otherPrinter.reset(target->createMCInstPrinter(triple, 1, *syntax, *info, *registers));
    if (!decoder || !printer || !otherPrinter || !analysis)
      return makeError("this LLVM cannot read the machine code of {0}", machine.triple);
    debugInfo = llvm::DWARFContext::create(*code.file);
    return llvm::Error::success();
  }

  std::string print(llvm::MCInstPrinter &with, const Instruction &instruction) const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    with.printInst(&instruction.code, instruction.offset, "", *subtarget, stream);
    return text;
  }

  void describe(Instruction &instruction) const {
    std::string text = print(*printer, instruction);
    llvm::StringRef rest = llvm::StringRef(text).trim();
    // A word in braces before the name says how it is encoded.
    if (rest.starts_with("{"))
      rest = rest.split('}').second.trim();
    auto [mnemonic, operands] = rest.split('\t');
    instruction.mnemonic = mnemonic;
    instruction.operands = operands.trim();
    instruction.kind = set->kindOf(mnemonic, operands);

    const llvm::MCInstrDesc &traits = info->get(instruction.code.getOpcode());
    instruction.calls = traits.isCall();
    instruction.fallsThrough = !traits.isBarrier() && !traits.isReturn();
    bool accesses = set->addressOf(operands) && !instruction.calls &&
                    !mnemonic.starts_with("prefetch") && !mnemonic.starts_with("prf");
    instruction.loads = accesses && traits.mayLoad();
    instruction.stores = accesses && traits.mayStore();
    if (instruction.loads || instruction.stores)
      instruction.bytes = set->bytesAccessed(print(*otherPrinter, instruction), instruction.kind);
  }

  /// The offsets at which the code names a symbol, with its name.
  std::map<uint64_t, std::string> symbolsUsed() const {
    std::map<uint64_t, std::string> used;
    for (object::SectionRef section : code.file->sections()) {
      auto relocated = llvm::expectedToOptional(section.getRelocatedSection());
      if (!relocated || *relocated == code.file->section_end() || **relocated != code.text)
        continue;
      for (object::RelocationRef relocation : section.relocations())
        if (relocation.getSymbol() != code.file->symbol_end())
          used[relocation.getOffset()] = valueOrEmpty(relocation.getSymbol()->getName());
    }
    return used;
  }

  /// The offsets at which the op changes.
  std::map<uint64_t, OpNumber> opsByOffset() const {
    std::map<uint64_t, OpNumber> ops{{0, 0}};
    for (const auto &unit : debugInfo->compile_units())
      if (const llvm::DWARFDebugLine::LineTable *table = debugInfo->getLineTableForUnit(unit.get()))
        for (const llvm::DWARFDebugLine::Row &row : table->Rows) {
          if (row.EndSequence)
            ops.try_emplace(row.Address.Address, 0);
          else
            ops[row.Address.Address] = row.Line;
        }
    return ops;
  }

  std::string bytes;
  CodeFile code;
  const InstructionSet *set = nullptr;
  llvm::MCTargetOptions options;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCInstrInfo> info;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis;
  std::unique_ptr<llvm::MCContext> context;
  std::unique_ptr<llvm::MCDisassembler> decoder;
  std::unique_ptr<llvm::MCInstPrinter> printer, otherPrinter;
  std::unique_ptr<llvm::DWARFContext> debugInfo;

  /// Appends the instructions from `start` to `end`. Their `target` is still an offset.
  void decode(uint64_t start, uint64_t end, std::vector<Instruction> &instructions) {
    llvm::ArrayRef<uint8_t> text =
        llvm::arrayRefFromStringRef(valueOrEmpty(code.text.getContents()));
    for (uint64_t offset = start, size = 0; offset < end; offset += std::max<uint64_t>(size, 1)) {
      Instruction instruction{.offset = offset};
      if (!decoder->getInstruction(instruction.code, size, text.slice(offset), offset,
                                   llvm::nulls()))
        continue;
      describe(instruction);
      instruction.op = std::prev(ops.upper_bound(offset))->second;
      uint64_t to = 0;
      if (auto named = symbols.lower_bound(offset);
          named != symbols.end() && named->first < offset + size) {
        instruction.symbol = named->second;
      } else if ((instruction.calls || analysis->isBranch(instruction.code)) &&
                 analysis->evaluateBranch(instruction.code, offset, size, to)) {
        if (!instruction.calls && to >= start && to < end)
          instruction.target = to;
        else if (code.functions.contains(to))
          instruction.symbol = code.functions[to].first;
      }
      instructions.push_back(std::move(instruction));
    }
  }

  std::map<uint64_t, std::string> symbols;
  std::map<uint64_t, OpNumber> ops;
};

llvm::Expected<Disassembly> Disassembly::read(llvm::StringRef object, const Machine &machine) {
  Disassembly code;
  Reader &reader = *(code.reader = std::make_shared<Reader>());
  if (llvm::Error error = reader.open(object, machine))
    return error;
  reader.symbols = reader.symbolsUsed();
  reader.ops = reader.opsByOffset();
  std::vector<Instruction> &all = code.instructions;
  for (const auto &[start, function] : reader.code.functions) {
    size_t begin = all.size();
    reader.decode(start, start + function.second, all);
    if (begin == all.size())
      continue;
    code.functions.push_back({function.first, begin, all.size()});
    all[begin].startsBlock = true;
    for (size_t index = begin; index < all.size(); ++index) {
      std::optional<size_t> &target = all[index].target;
      if (target)
        all[*(target = code.indexAt(*target))].startsBlock = true;
      if ((target || !all[index].fallsThrough) && index + 1 < all.size())
        all[index + 1].startsBlock = true;
    }
    markSpills(llvm::MutableArrayRef(all).drop_front(begin), *reader.set);
    fillInOps(llvm::MutableArrayRef(all).drop_front(begin));
  }
  return code;
}

size_t Disassembly::indexAt(uint64_t offset) const {
  auto after = std::ranges::upper_bound(instructions, offset, {}, &Instruction::offset);
  return std::max<ptrdiff_t>(after - instructions.begin() - 1, 0);
}

std::vector<OpNumber> Disassembly::inlinedInto(size_t index) const {
  llvm::DIInliningInfo frames = reader->debugInfo->getInliningInfoForAddress(
      {instructions[index].offset, reader->code.text.getIndex()});
  std::vector<OpNumber> calls;
  for (uint32_t frame = 1; frame < frames.getNumberOfFrames(); ++frame)
    calls.push_back(frames.getFrame(frame).Line);
  return calls;
}

bool Disassembly::addressStays(const Instruction &access, llvm::ArrayRef<size_t> body) const {
  Address address = reader->set->addressOf(access.operands).value_or(Address());
  for (const llvm::MCOperand &operand : access.code) {
    auto isNamed = [&](llvm::StringRef name) {
      return name.equals_insensitive(registerInfo().getName(operand.getReg()));
    };
    auto changesIt = [&](size_t index) {
      const llvm::MCInst &other = instructions[index].code;
      return instructionInfo()
          .get(other.getOpcode())
          .hasDefOfPhysReg(other, operand.getReg(), registerInfo());
    };
    if (operand.isReg() && operand.getReg() && llvm::any_of(address.registers, isNamed) &&
        llvm::any_of(body, changesIt))
      return false;
  }
  return true;
}

const InstructionSet &Disassembly::instructionSet() const { return *reader->set; }
const llvm::MCSubtargetInfo &Disassembly::subtarget() const { return *reader->subtarget; }
const llvm::MCInstrInfo &Disassembly::instructionInfo() const { return *reader->info; }
const llvm::MCRegisterInfo &Disassembly::registerInfo() const { return *reader->registers; }
const llvm::MCInstrAnalysis &Disassembly::analysis() const { return *reader->analysis; }

llvm::Expected<CodeExtent> findInCode(llvm::StringRef object, llvm::StringRef function) {
  llvm::Expected<CodeFile> code = openCode(object);
  if (!code)
    return code.takeError();
  for (const auto &[offset, each] : code->functions)
    if (each.first == function)
      return CodeExtent{code->text.getSize(), offset};
  return makeError("the machine code has no function {0}", function);
}

} // namespace tilescope
