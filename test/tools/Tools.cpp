#include "test/tools/Tools.h"

#include "core/base/Installation.h"
#include "test/tools/Respelling.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <chrono>
#include <stdexcept>

namespace tilescope::test {
namespace fs = llvm::sys::fs;

llvm::json::Value Result::json() const {
  return llvm::expectedToOptional(llvm::json::parse(out)).value_or(nullptr);
}

std::string findProgram(llvm::StringRef program) {
  // On a second engine, the tests hold it to that MLIR's tools.
  std::string tools =
      llvm::sys::Process::GetEnv("TILESCOPE_LLVM_TOOLS").value_or(TILESCOPE_LLVM_TOOLS);
  llvm::ErrorOr<std::string> found =
      llvm::sys::findProgramByName(program, {programPath(""), tools});
  if (!found)
    found = llvm::sys::findProgramByName(program);
  return found ? *found : "";
}

Result run(const std::vector<std::string> &command, llvm::StringRef input) {
  Scratch scratch;
  // A program that is given by its path belongs to no engine in particular.
  bool respells = !llvm::StringRef(command.front()).contains('/');
  std::string in = scratch.write("in", respells ? inEnginesNames(input.str()) : input.str());
  std::string out = scratch.path("out"), err = scratch.path("err");
  std::string program = findProgram(command.front());
  std::vector<std::string> words = command;
  if (respells)
    llvm::transform(words, words.begin(), inEnginesNames);
  std::vector<llvm::StringRef> arguments(words.begin(), words.end());
  auto start = std::chrono::steady_clock::now();
  int status = llvm::sys::ExecuteAndWait(program, arguments, std::nullopt, {{in}, {out}, {err}});
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  auto read = [&](const std::string &file) {
    return respells ? inTestsNames(readFile(file)) : readFile(file);
  };
  return {status, read(out), read(err), elapsed.count()};
}

Scratch::Scratch() {
  llvm::SmallString<128> created;
  if (std::error_code error = fs::createUniqueDirectory("tilescope-test", created))
    llvm::reportFatalUsageError(llvm::errorCodeToError(error));
  folder = created.str();
}

Scratch::~Scratch() { llvm::consumeError(llvm::errorCodeToError(fs::remove_directories(folder))); }

std::string Scratch::path(llvm::StringRef name) const { return folder + "/" + name.str(); }

std::string Scratch::write(llvm::StringRef name, llvm::StringRef bytes) const {
  std::error_code error;
  llvm::raw_fd_ostream(path(name), error)
      << (name.ends_with(".mlir") ? inEnginesNames(bytes.str()) : bytes.str());
  return path(name);
}

std::string readFile(llvm::StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

std::string sourcePath(llvm::StringRef relative) { return TILESCOPE_SOURCE "/" + relative.str(); }

std::vector<std::string> filesBelow(llvm::StringRef folder, llvm::StringRef suffix) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; entry != end && !error;
       entry.increment(error))
    if (llvm::StringRef(entry->path()).ends_with(suffix))
      files.push_back(entry->path());
  if (files.empty())
    throw std::runtime_error("no *" + suffix.str() + " file lies below " + folder.str());
  llvm::sort(files);
  return files;
}

std::optional<std::string> publicCorpus(llvm::StringRef relative) {
  std::optional<std::string> root = llvm::sys::Process::GetEnv("TILESCOPE_PUBLIC_CORPUS");
  if (!root)
    return std::nullopt;
  return *root + "/" + relative.str();
}

} // namespace tilescope::test
