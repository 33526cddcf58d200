#include "core/engine/execute/LargeConstants.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <cstring>
#include <sys/mman.h>

using namespace mlir;

namespace tilescope {

std::vector<RuntimeSymbol> takeLargeConstants(ModuleOp module, size_t largeBytes) {
  std::vector<RuntimeSymbol> symbols;
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    auto dense = dyn_cast_or_null<DenseIntOrFPElementsAttr>(global.getValueOrNull());
    Type element = global.getGlobalType();
    while (auto array = dyn_cast<LLVM::LLVMArrayType>(element))
      element = array.getElementType();
    if (!dense || !global.getConstant() || global.getAddrSpace() != 0 || !element.isIntOrFloat() ||
        !llvm::is_contained({8U, 16U, 32U, 64U}, element.getIntOrFloatBitWidth()))
      continue;
    ArrayRef<char> raw = dense.getRawData();
    size_t width = element.getIntOrFloatBitWidth() / 8, bytes = dense.size() * width;
    if (bytes < largeBytes || raw.size() != (dense.isSplat() ? width : bytes))
      continue;
    void *pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (pages == MAP_FAILED)
      continue;
    char *data = static_cast<char *>(pages);
    llvm::copy(raw, data);
    for (size_t done = raw.size(); done < bytes; done *= 2)
      std::memcpy(data + done, data, std::min(done, bytes - done));
    mprotect(pages, bytes, PROT_READ);

    global.removeValueAttr();
    global.setLinkage(LLVM::Linkage::External);
    global.setDsoLocal(false);
    symbols.push_back({global.getName().str(), pages});
  }
  return symbols;
}

} // namespace tilescope
