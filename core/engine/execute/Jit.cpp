#include "core/engine/execute/Jit.h"

#include "core/base/Error.h"
#include "core/base/WriteWhole.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/EHFrameRegistrationPlugin.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

namespace tilescope {
namespace {

/// Loads a library, and adds the symbols that it offers through `mlir-runner`'s protocol.
llvm::Error loadLibrary(const std::string &name, llvm::StringMap<void *> &symbols) {
  // The loader looks for a name without a slash only in the system's folders.
  bool here = !llvm::StringRef(name).contains('/') && llvm::sys::fs::exists(name);
  void *library = dlopen((here ? "./" + name : name).c_str(), RTLD_LAZY | RTLD_GLOBAL);
  if (!library)
    return makeError("cannot load a shared library: {0}", dlerror());
  if (void *start = dlsym(library, "__mlir_execution_engine_init"))
    reinterpret_cast<void (*)(llvm::StringMap<void *> &)>(start)(symbols);
  return llvm::Error::success();
}

constexpr llvm::StringLiteral asyncPrefix("mlirAsyncRuntime"), openMpPrefix("__kmpc_");

std::vector<std::string> withRunnerUtilities(std::vector<std::string> libraries) {
  for (const char *name : {"mlir_c_runner_utils", "mlir_runner_utils"})
    libraries.push_back(mlirLibrary(name));
  return libraries;
}

/// Debian keeps it apart from LLVM's other libraries, under a name of its own.
std::string openMpLibrary() {
  std::string besideLlvm = TILESCOPE_LLVM_LIBRARIES "/libomp.so";
  return llvm::sys::fs::exists(besideLlvm) ? besideLlvm : "libomp.so.5";
}

/// A profile follows a sample through the code's frames with them.
llvm::Error registerUnwindTables(llvm::orc::LLJIT &jit) {
  auto plugin = llvm::orc::EHFrameRegistrationPlugin::Create(jit.getExecutionSession());
  if (!plugin)
    return plugin.takeError();
  if (auto *linker = llvm::dyn_cast<llvm::orc::ObjectLinkingLayer>(&jit.getObjLinkingLayer()))
    linker->addPlugin(std::move(*plugin));
  return llvm::Error::success();
}

std::string digest(llvm::StringRef bytes) {
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(bytes)));
}

} // namespace

std::string mlirLibrary(llvm::StringRef name) {
  return formatText("{0}/lib{1}.so.{2}.{3}", TILESCOPE_LLVM_LIBRARIES, name, LLVM_VERSION_MAJOR,
                    LLVM_VERSION_MINOR);
}

std::vector<std::string> undefinedAmong(std::vector<std::string> names,
                                        llvm::ArrayRef<std::string> libraries) {
  llvm::StringMap<void *> offered;
  for (const std::string &library : withRunnerUtilities(libraries))
    if (llvm::errorToBool(loadLibrary(library, offered)))
      return {};
  for (const Emulator &emulator : Registered<Emulator>::all())
    for (const RuntimeSymbol &symbol :
         emulator.runtime ? emulator.runtime() : std::vector<RuntimeSymbol>())
      offered[symbol.name] = symbol.address;
  std::erase_if(names, [&](const std::string &name) {
    auto isDefined = [&](const std::string &each) {
      return offered.contains(each) || dlsym(RTLD_DEFAULT, each.c_str());
    };
    llvm::StringRef text = name;
    return isDefined(name) || isDefined("_mlir_ciface_" + name) || text.starts_with("llvm.") ||
           text.starts_with(asyncPrefix) || text.starts_with(openMpPrefix);
  });
  return names;
}

llvm::Expected<std::vector<void *>> loadObject(llvm::StringRef object,
                                               llvm::ArrayRef<RuntimeSymbol> symbols,
                                               llvm::ArrayRef<std::string> libraries,
                                               llvm::ArrayRef<llvm::StringRef> wanted) {
  std::vector<std::string> needed = withRunnerUtilities(libraries);
  // These two start threads, so they load only for code that calls them.
  if (object.contains(asyncPrefix))
    needed.push_back(mlirLibrary("mlir_async_runtime"));
  if (object.contains(openMpPrefix))
    needed.push_back(openMpLibrary());
  llvm::StringMap<void *> offered;
  for (const std::string &library : needed)
    if (llvm::Error error = loadLibrary(library, offered))
      return error;
  for (const RuntimeSymbol &symbol : symbols)
    offered[symbol.name] = symbol.address;

  auto created =
      llvm::orc::LLJITBuilder().setPlatformSetUp(llvm::orc::setUpInactivePlatform).create();
  if (!created)
    return created.takeError();
  llvm::orc::LLJIT &jit = *created->release();
  if (llvm::Error error = registerUnwindTables(jit))
    return error;
  auto missing = std::make_shared<std::vector<std::string>>();
  jit.getExecutionSession().setErrorReporter([missing](llvm::Error error) {
    llvm::consumeError(
        llvm::handleErrors(std::move(error), [&](const llvm::orc::SymbolsNotFound &notFound) {
          for (const llvm::orc::SymbolStringPtr &name : notFound.getSymbols())
            missing->push_back((*name).str());
        }));
  });
  llvm::orc::SymbolMap table;
  for (const auto &symbol : offered)
    table[jit.mangleAndIntern(symbol.first())] = {llvm::orc::ExecutorAddr::fromPtr(symbol.second),
                                                  llvm::JITSymbolFlags::Exported};
  if (llvm::Error error =
          jit.getProcessSymbolsJITDylib()->define(llvm::orc::absoluteSymbols(table)))
    return error;
  if (llvm::Error error = jit.addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)))
    return error;

  std::vector<void *> addresses;
  for (llvm::StringRef name : wanted) {
    llvm::Expected<llvm::orc::ExecutorAddr> address = jit.lookup(name);
    if (!address && missing->empty())
      return address.takeError();
    if (llvm::errorToBool(address.takeError())) {
      llvm::sort(*missing);
      return makeError("it calls {0}, which no library defines; --shared-libs adds libraries",
                       llvm::join(*missing, ", "));
    }
    addresses.push_back(address->toPtr<void *>());
  }
  return addresses;
}

llvm::Expected<std::string>
cachedObject(llvm::StringRef key, llvm::function_ref<llvm::Expected<std::string>()> compile) {
  llvm::SmallString<128> folder;
  if (!llvm::sys::path::cache_directory(folder))
    return compile();
  llvm::sys::path::append(folder, "tilescope", "code");
  // LLVM prunes only files with this prefix. Each starts with a digest of the rest.
  std::string path = formatText("{0}/llvmcache-{1}-{2}", folder, LLVM_VERSION_STRING, digest(key));
  if (auto file = llvm::MemoryBuffer::getFile(path)) {
    llvm::StringRef stored = (*file)->getBuffer(), object = stored.substr(32);
    if (stored.starts_with(digest(object)))
      return object.str();
  }
  llvm::Expected<std::string> object = compile();
  if (!object || llvm::sys::fs::create_directories(folder, true, llvm::sys::fs::owner_all))
    return object;
  llvm::consumeError(writeWhole(path, digest(*object) + *object));
  llvm::CachePruningPolicy policy;
  policy.MaxSizeBytes = 256 << 20;
  llvm::consumeError(llvm::Expected<bool>(llvm::pruneCache(folder, policy)).takeError());
  return object;
}

} // namespace tilescope
