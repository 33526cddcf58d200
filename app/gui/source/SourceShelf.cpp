#include "app/gui/source/SourceShelf.h"

#include "core/session/InputFiles.h"
#include "core/session/SourceFiles.h"
#include "core/session/queries/Names.h"

#include "llvm/Support/Path.h"

namespace tilescope::gui {

static Language languageOf(llvm::StringRef name) {
  std::string extension = llvm::sys::path::extension(name).lower();
  if (extension == ".py")
    return Language::Python;
  if (llvm::is_contained({".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08"}, extension))
    return Language::Fortran;
  return extension == ".mlir" ? Language::Mlir : Language::Plain;
}

static std::shared_ptr<const Snapshot> readOrNull(const std::string &path) {
  std::optional<std::string> text = llvm::expectedToOptional(readTextFile(path));
  return text && !llvm::StringRef(*text).contains('\0')
             ? std::make_shared<Snapshot>(std::move(*text))
             : nullptr;
}

std::string SourceShelf::File::title() const { return llvm::sys::path::filename(name).str(); }

SourceShelf::SourceShelf(const Run &run) {
  File &own =
      files.emplace_back(File{run.trace().program.source.name, inputPathOf(run), sourceText(run)});
  // What was loaded may be one chunk of the file.
  if (auto whole = own.text && !own.path.empty() ? readOrNull(own.path) : nullptr;
      whole && holdsLinesOf(*whole, *own.text))
    own.text = whole;
}

llvm::ArrayRef<std::string> SourceShelf::scripts(const Run &run) {
  if (!scriptNames && run.feed().ready())
    scriptNames = scriptsReadBy(run);
  return scriptNames ? llvm::ArrayRef(*scriptNames) : llvm::ArrayRef<std::string>();
}

const SourceShelf::File &SourceShelf::named(const Run &run, llvm::StringRef name) {
  if (name.empty())
    return input();
  if (auto known = std::ranges::find(files, name, &File::name); known != files.end())
    return *known;
  std::string path = findNamedFile(run, name);
  return files.emplace_back(
      File{name.str(), path, path.empty() ? nullptr : readOrNull(path), languageOf(name)});
}

} // namespace tilescope::gui
