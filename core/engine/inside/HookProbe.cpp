#include "core/engine/inside/HookProbe.h"

#include "core/base/Error.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"

#include <array>
#include <dlfcn.h>
#include <link.h>

namespace tilescope {

/// The names under which `library` has the dynamic linker look up its own functions `among` these
/// addresses. Only such calls can be diverted.
static llvm::StringSet<> interposableIn(const link_map &library,
                                        const llvm::DenseSet<uintptr_t> &among) {
  std::array<uintptr_t, DT_NUM> table{};
  for (const ElfW(Dyn) *entry = library.l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag < DT_NUM)
      table[entry->d_tag] = entry->d_un.d_ptr;
  const auto *symbols = reinterpret_cast<const ElfW(Sym) *>(table[DT_SYMTAB]);
  const auto *names = reinterpret_cast<const char *>(table[DT_STRTAB]);

  llvm::StringSet<> found;
  for (auto [start, bytes] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    llvm::ArrayRef relocations(reinterpret_cast<const ElfW(Rela) *>(table[start]),
                               table[bytes] / sizeof(ElfW(Rela)));
    for (const ElfW(Rela) &relocation : relocations) {
      const ElfW(Sym) &symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (among.contains(library.l_addr + symbol.st_value))
        found.insert(names + symbol.st_name);
    }
  }
  return found;
}

std::vector<Hook> findLostHooks(llvm::ArrayRef<Hook> hooks) {
  llvm::DenseSet<uintptr_t> originals;
  void *library = nullptr;
  for (const Hook &hook : hooks) {
    void *original = dlsym(RTLD_NEXT, hook.name.c_str());
    bool oursComesFirst = dlsym(RTLD_DEFAULT, hook.name.c_str()) != original;
    Dl_info ignored;
    if (original && oursComesFirst && dladdr1(original, &ignored, &library, RTLD_DL_LINKMAP))
      originals.insert(reinterpret_cast<uintptr_t>(original));
  }
  std::vector<Hook> lost = hooks;
  if (library) {
    llvm::StringSet<> reached = interposableIn(*static_cast<link_map *>(library), originals);
    llvm::erase_if(lost, [&](const Hook &hook) { return reached.contains(hook.name); });
  }
  return lost;
}

llvm::Error checkSights(llvm::ArrayRef<Sight> needs, llvm::ArrayRef<Hook> lost) {
  std::vector<std::string> functions;
  for (const Hook &hook : lost)
    if (llvm::is_contained(needs, hook.sight))
      functions.push_back(llvm::StringRef(llvm::demangle(hook.name)).split('(').first.str());
  if (functions.empty())
    return llvm::Error::success();
  return makeError("this needs to watch {0}, which this build of libMLIR does not call through the "
                   "dynamic linker",
                   llvm::join(functions, ", "));
}

} // namespace tilescope
