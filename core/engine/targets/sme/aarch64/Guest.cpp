#include "core/engine/targets/sme/aarch64/Guest.h"

#include "core/base/Error.h"
#include "core/base/Stopwatch.h"
#include "core/engine/execute/Jit.h"
#include "core/engine/targets/sme/aarch64/GuestRuntime.h"
#include "core/model/Outcome.h"

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/ExecutionEngine/RuntimeDyld.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Errno.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

namespace tilescope::aarch64 {
namespace {

constexpr uint64_t stackBytes = 64 << 20, spareDataBytes = 1 << 30, spareHeapBytes = 1 << 30;

void stopForLackOfMemory() {
  const Heap &heap = reinterpret_cast<Mailbox *>(sharedAddress)->heap;
  stopExecution(formatText("it needs more than the {0} MiB of heap that the AArch64 process has",
                           (heap.end - heap.start) >> 20));
}

/// The smallest Linux program that runs `code`.
std::string executableOf(llvm::StringRef code) {
  using namespace llvm::ELF;
  constexpr uint64_t address = 0x400000, headerBytes = sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr);
  struct {
    Elf64_Ehdr file;
    Elf64_Phdr segment;
  } headers{{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
             .e_type = ET_EXEC,
             .e_machine = EM_AARCH64,
             .e_version = EV_CURRENT,
             .e_entry = address + headerBytes,
             .e_phoff = sizeof(Elf64_Ehdr),
             .e_ehsize = sizeof(Elf64_Ehdr),
             .e_phentsize = sizeof(Elf64_Phdr),
             .e_phnum = 1},
            {.p_type = PT_LOAD,
             .p_flags = PF_R | PF_X,
             .p_vaddr = address,
             .p_filesz = headerBytes + code.size(),
             .p_memsz = headerBytes + code.size(),
             .p_align = 1 << 16}};
  return std::string(reinterpret_cast<const char *>(&headers), headerBytes) + code.str();
}

llvm::Expected<std::string> objectOf(llvm::Module &module, const Machine &machine,
                                     const Guest::Options &options) {
  auto generator = CodeGenerator::create(module, machine, 0, options.giveUp);
  if (!generator)
    return generator.takeError();
  return generator->emit(module, llvm::CodeGenFileType::ObjectFile);
}

} // namespace

Machine smeMachine() {
  return {.triple = "aarch64-unknown-linux-gnu",
          .name = "generic",
          .featureFlags = "+sve2,+bf16,+i8mm,+sme2,+sme-f64f64,+sme-i16i64,+sme-f16f16,+sme-b16b16",
          .title = "AArch64 with SME"};
}

/// Places sections in the shared memory, and gives each unknown function a slot among the imports.
class Guest::Loader : public llvm::RuntimeDyld::MemoryManager, public llvm::JITSymbolResolver {
public:
  explicit Loader(Guest &guest) : guest(guest) {}

  uint8_t *allocateCodeSection(uintptr_t bytes, unsigned alignment, unsigned,
                               llvm::StringRef) override {
    uint64_t start = llvm::alignTo(codeEnd, std::max(alignment, 64U));
    codeEnd = start + bytes;
    return codeEnd > mailboxBytes + codeBytes ? nullptr
                                              : reinterpret_cast<uint8_t *>(sharedAddress + start);
  }
  uint8_t *allocateDataSection(uintptr_t bytes, unsigned alignment, unsigned, llvm::StringRef,
                               bool) override {
    guest.used = llvm::alignTo(guest.used, std::max(alignment, 1U));
    return guest.allocate(bytes);
  }
  void registerEHFrames(uint8_t *, uint64_t, size_t) override {}
  void deregisterEHFrames() override {}
  bool finalizeMemory(std::string *) override { return false; }

  void lookup(const LookupSet &names, OnResolvedFunction resolved) override {
    if (guest.imports.size() + names.size() > importLimit)
      return resolved(makeError("it calls more than {0} library functions", importLimit));
    LookupResult found;
    for (llvm::StringRef name : names) {
      found[name] = {importTable + importBytes * guest.imports.size(),
                     llvm::JITSymbolFlags::Exported};
      guest.imports.push_back({name.str()});
    }
    resolved(found);
  }
  llvm::Expected<LookupSet> getResponsibilitySet(const LookupSet &names) override { return names; }

  uint64_t importTable = 0;

private:
  Guest &guest;
  uint64_t codeEnd = mailboxBytes;
};

llvm::Expected<std::string> Guest::assemble(llvm::StringRef text, const Options &options) {
  llvm::LLVMContext context;
  llvm::Module module("assembly", context);
  module.setModuleInlineAsm(text);
  return objectOf(module, smeMachine(), options);
}

llvm::Expected<std::unique_ptr<Guest>> Guest::start(llvm::ArrayRef<std::string> objects,
                                                    const Options &options) {
  std::unique_ptr<Guest> guest(new Guest);
  uint64_t dataBytes = options.dataBytes;
  for (const std::string &object : objects)
    dataBytes += object.size();
  if (llvm::Error error = guest->mapMemory(dataBytes, options.freshByte))
    return error;
  std::vector<std::string> all(1);
  if (llvm::Error error = assemble(guestRuntime(guest->size), options).moveInto(all.front()))
    return error;
  llvm::append_range(all, objects);
  if (llvm::Error error = guest->link(all))
    return error;
  if (llvm::Error error = guest->findImports(options))
    return error;
  if (llvm::Error error = guest->launch(options))
    return error;
  return guest;
}

Guest::~Guest() {
  // The guest ends when its socket closes.
  socket = Descriptor();
  process.wait();
  if (mailbox)
    munmap(mailbox, size);
  close(memory);
}

llvm::Error Guest::mapMemory(uint64_t dataBytes, uint8_t freshByte) {
  used = mailboxBytes + codeBytes + stackBytes;
  uint64_t heapStart = llvm::alignTo(used + dataBytes + spareDataBytes, 1 << 20);
  // Blocks are rounded up to powers of two, which can double what they take.
  size = heapStart + llvm::alignTo(2 * (4 * dataBytes + spareHeapBytes), 1 << 20);
  memory = memfd_create("guest", MFD_CLOEXEC);
  void *mapped = ftruncate(memory, size) != 0
                     ? MAP_FAILED
                     : mmap(reinterpret_cast<void *>(sharedAddress), size, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_FIXED_NOREPLACE, memory, 0);
  if (mapped == MAP_FAILED)
    return makeError("cannot share {0} MiB with an AArch64 process: {1}", size >> 20,
                     strerror(errno));
  mailbox = static_cast<Mailbox *>(mapped);
  // The stack ends above the code, which the guest cannot write to, so an overflow faults.
  mailbox->stack = sharedAddress + used;
  mailbox->heap = {.start = sharedAddress + heapStart,
                   .next = sharedAddress + heapStart,
                   .end = sharedAddress + size,
                   .freshByte = freshByte};
  return llvm::Error::success();
}

uint8_t *Guest::allocate(uint64_t bytes) {
  uint64_t start = llvm::alignTo(used, 64), end = mailbox->heap.start - sharedAddress;
  if (start > end || bytes > end - start)
    return nullptr;
  used = start + bytes;
  return reinterpret_cast<uint8_t *>(sharedAddress + start);
}

bool Guest::isHeapMostlyFree() const {
  const Heap &heap = mailbox->heap;
  return heap.next - heap.start < heap.end - heap.next;
}

void Guest::withScratchHeap(llvm::function_ref<void()> calls) {
  Heap &heap = mailbox->heap;
  const Heap scratch{.start = heap.start, .next = heap.next, .end = heap.end, .freshByte = -1};
  heap = scratch;
  calls();
  heap = scratch;
}

const uint8_t *Guest::bytesAt(uint64_t address, size_t count) const {
  uint64_t offset = address - sharedAddress;
  return offset <= size && count <= size - offset ? reinterpret_cast<const uint8_t *>(address)
                                                  : nullptr;
}

llvm::Error Guest::link(llvm::ArrayRef<std::string> objects) {
  Loader loader(*this);
  llvm::RuntimeDyld linker(loader, loader);
  for (const std::string &bytes : objects) {
    auto object = llvm::object::ObjectFile::createObjectFile(llvm::MemoryBufferRef(bytes, "guest"));
    if (!object)
      return object.takeError();
    linker.loadObject(**object);
  }
  loader.importTable = linker.getSymbol("tilescope_imports").getAddress();
  linker.resolveRelocations();
  if (linker.hasError())
    return makeError("cannot link the AArch64 code: {0}", linker.getErrorString().trim());
  for (const auto &[name, symbol] : linker.getSymbolTable())
    functions[name] = symbol.getAddress();
  return llvm::Error::success();
}

/// The host's own linker finds them, by way of a table of their addresses.
llvm::Error Guest::findImports(const Options &options) {
  llvm::LLVMContext context;
  llvm::Module module("imports", context);
  std::vector<llvm::Constant *> entries;
  for (const Import &import : imports) {
    if (llvm::StringRef name = import.name;
        name.starts_with("__kmpc_") || name.starts_with("mlirAsync"))
      return makeError("it calls {0}, and an AArch64 process here has one thread", name);
    entries.push_back(module.getOrInsertGlobal(import.name, llvm::Type::getInt8Ty(context)));
  }
  auto *type = llvm::ArrayType::get(entries.front()->getType(), entries.size());
  module.getOrInsertGlobal("tilescope_table", type)
      ->setInitializer(llvm::ConstantArray::get(type, entries));
  llvm::Expected<std::string> object = objectOf(module, Machine::host(), options);
  if (!object)
    return object.takeError();
  std::vector<RuntimeSymbol> symbols = options.symbols;
  symbols.push_back({"tilescope_out_of_memory", reinterpret_cast<void *>(stopForLackOfMemory)});
  auto table = loadObject(*object, symbols, options.libraries, {"tilescope_table"});
  if (!table)
    return table.takeError();
  for (auto [index, import] : llvm::enumerate(imports)) {
    import.address = static_cast<void **>(table->front())[index];
    import.returnsFloat = options.returnsFloat(import.name);
  }
  return llvm::Error::success();
}

llvm::Error Guest::launch(const Options &options) {
  uint64_t boot = functions["tilescope_boot"];
  std::string program =
      executableOf({reinterpret_cast<const char *>(boot), functions["tilescope_boot_end"] - boot});
  // Linux does not run a file that is open for writing.
  Descriptor readOnly(open(formatText("/proc/self/fd/{0}", int(openMemoryFile(program))).c_str(),
                           O_RDONLY | O_CLOEXEC));
  constexpr int programDescriptor = socketDescriptor + 1;
  Ends ends = openSockets();
  Launch launch{
      options.launcher,
      {{memoryDescriptor, memory}, {socketDescriptor, ends.theirs}, {programDescriptor, readOnly}}};
  launch.command.push_back(formatText("/proc/self/fd/{0}", programDescriptor));
  mailbox->function = functions["tilescope_serve"];
  if (llvm::Error error = Process::start(launch).moveInto(process))
    return error;
  socket = std::move(ends.ours);
  ends.theirs = Descriptor();
  return serve();
}

/// Arguments keep their order within each class of register on both machines, so passing all the
/// registers, and some of the stack, calls a function of any signature of scalars.
void Guest::callImport(const Import &import) {
  std::array<uint64_t, 8> onStack{};
  if (const uint8_t *bytes = bytesAt(mailbox->stack, sizeof(onStack)))
    std::memcpy(onStack.data(), bytes, sizeof(onStack));
  auto arguments =
      std::tuple_cat(std::to_array(mailbox->integers), std::to_array(mailbox->floats), onStack);
  if (import.returnsFloat) {
    mailbox->floats[0] =
        std::apply(reinterpret_cast<double (*)(uint64_t, ...)>(import.address), arguments);
    return;
  }
  __uint128_t result =
      std::apply(reinterpret_cast<__uint128_t (*)(uint64_t, ...)>(import.address), arguments);
  std::memcpy(mailbox->integers, &result, sizeof(result));
}

llvm::Error Guest::serve() {
  for (char byte = 0; llvm::sys::RetryAfterSignal(-1, read, int(socket), &byte, 1) == 1;) {
    if (!mailbox->import)
      return llvm::Error::success();
    uint64_t index = (mailbox->import - functions["tilescope_imports"]) / importBytes;
    if (index >= imports.size())
      return makeError("it overwrote memory that is not its own");
    Stopwatch calling;
    callImport(imports[index]);
    importSeconds += calling.seconds();
    send(socket, &byte, 1, MSG_NOSIGNAL);
  }
  return makeError("{0}", describe(howProcessEnded(process.wait()), "it"));
}

llvm::Expected<uint64_t> Guest::call(llvm::StringRef function, uint64_t argument) {
  mailbox->function = functions.lookup(function);
  mailbox->integers[0] = argument;
  importSeconds = 0;
  char byte = 0;
  send(socket, &byte, 1, MSG_NOSIGNAL);
  if (llvm::Error error = serve())
    return error;
  return mailbox->integers[0];
}

double Guest::seconds() const {
  return double(mailbox->ticks - mailbox->waitedTicks) / double(mailbox->frequency) + importSeconds;
}

} // namespace tilescope::aarch64
