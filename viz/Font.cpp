#include "viz/Font.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <stb_truetype.h>

namespace tilescope::viz {

/// Where the XDG specification has fonts, the user's first, and where conda puts them.
static std::vector<std::string> fontFolders() {
  auto setting = [](const char *name, const std::string &otherwise) {
    const char *value = std::getenv(name);
    return value && *value ? value : otherwise;
  };
  std::string roots = setting("XDG_DATA_HOME", setting("HOME", "") + "/.local/share") + ":" +
                      setting("XDG_DATA_DIRS", "") + ":" + setting("CONDA_PREFIX", "") +
                      ":/usr/local/share:/usr/share";
  std::vector<std::string> folders;
  for (llvm::StringRef root : llvm::split(roots, ':'))
    if (root.starts_with("/"))
      folders.push_back(root.str() + "/fonts");
  return folders;
}

std::string fontName(Face face) {
  constexpr const char *names[] = {"Inter-Regular", "Inter-SemiBold", "JetBrainsMono-Regular"};
  return names[static_cast<int>(face)];
}

std::string fontPath(Face face) {
  std::string stem = fontName(face);
  for (const std::string &folder : fontFolders()) {
    // An entry that cannot be read is passed over.
    std::error_code ignored;
    for (llvm::sys::fs::recursive_directory_iterator entry(folder, ignored), end; entry != end;
         entry.increment(ignored))
      if (llvm::StringRef name = llvm::sys::path::filename(entry->path());
          (name == stem + ".otf" || name == stem + ".ttf") && llvm::sys::fs::exists(entry->path()))
        return entry->path();
  }
  return "";
}

std::u32string characters(llvm::StringRef text) {
  std::u32string result(text.size(), 0);
  const llvm::UTF8 *in = text.bytes_begin();
  auto *begin = reinterpret_cast<llvm::UTF32 *>(result.data()), *out = begin;
  llvm::ConvertUTF8toUTF32(&in, text.bytes_end(), &out, begin + result.size(),
                           llvm::lenientConversion);
  result.resize(out - begin);
  return result;
}

Font::Font(Face face) {
  if (auto opened = llvm::MemoryBuffer::getFile(fontPath(face), false, false)) {
    file = std::move(*opened);
    info = std::make_unique<stbtt_fontinfo>();
    constexpr size_t headerBytes = 12;
    const unsigned char *bytes = file->getBuffer().bytes_begin();
    if (file->getBufferSize() < headerBytes || stbtt_GetFontOffsetForIndex(bytes, 0) != 0 ||
        !stbtt_InitFont(info.get(), bytes, 0))
      info.reset();
  }
  for (char32_t character = 0; character < asciiAdvances.size(); ++character)
    asciiAdvances[character] = measure(character);
}

Font::~Font() = default;

const Font &Font::of(Face face) {
  static const Font fonts[] = {Font(Face::Sans), Font(Face::Bold), Font(Face::Mono)};
  return fonts[static_cast<int>(face)];
}

double Font::measure(char32_t character) const {
  if (!info)
    return 0.6;
  int units = 0;
  stbtt_GetCodepointHMetrics(info.get(), character, &units, nullptr);
  return units * stbtt_ScaleForMappingEmToPixels(info.get(), 1);
}

double Font::advance(char32_t character) const {
  return character < asciiAdvances.size() ? asciiAdvances[character] : measure(character);
}

double Font::width(llvm::StringRef text) const {
  double sum = 0;
  if (llvm::isASCII(text))
    for (unsigned char character : text)
      sum += asciiAdvances[character];
  else
    for (char32_t character : characters(text))
      sum += advance(character);
  return sum;
}

} // namespace tilescope::viz
