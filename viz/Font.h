#pragma once

#include "viz/Scene.h"

#include "llvm/Support/MemoryBuffer.h"

#include <array>
#include <memory>

struct stbtt_fontinfo;

namespace tilescope::viz {

/// The font of a face. Lengths are in ems.
class Font {
public:
  static const Font &of(Face face);
  ~Font();

  double width(llvm::StringRef text) const;
  double advance(char32_t character) const;
  /// Its file's bytes. Empty where the font is not installed; widths are then estimates.
  llvm::StringRef bytes() const { return info ? file->getBuffer() : ""; }

  /// How far the baseline lies below the middle of a line.
  static constexpr double baseline = 0.36;

private:
  explicit Font(Face face);
  double measure(char32_t character) const;

  std::unique_ptr<llvm::MemoryBuffer> file;
  std::unique_ptr<stbtt_fontinfo> info;
  std::array<double, 128> asciiAdvances{};
};

/// As its file is named, without the ending.
std::string fontName(Face face);
/// The file of a face, or empty where it is not installed.
std::string fontPath(Face face);

/// The characters of UTF-8 text. What is not valid becomes U+FFFD.
std::u32string characters(llvm::StringRef text);

} // namespace tilescope::viz
