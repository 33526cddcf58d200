#pragma once

#include "core/model/Mark.h"
#include "viz/web/Assets.h"

#include "llvm/Support/raw_ostream.h"

#include <functional>

namespace tilescope::viz {

/// The class that colours a badge or a box.
llvm::StringRef classOf(Tone tone);

/// One HTML file that loads nothing, and runs no script but its own. Wherever a function takes a
/// `tag`, that is ours and may have attributes, and its `text` may be anyone's.
class WebPage {
public:
  /// For markup of our own.
  llvm::raw_ostream &out() { return stream; }

  /// These three write nothing for an empty text.
  void element(llvm::StringRef tag, llvm::StringRef text);
  void badge(Tone tone, llvm::StringRef text);
  void box(Tone tone, llvm::StringRef text);

  /// Keeps a text in the file, compressed, and returns the number by which the script unpacks it.
  /// `make` is called by `finish`, at the same time as others and on any thread.
  size_t store(std::function<std::string()> make);

  std::string finish(llvm::StringRef title, const Assets &assets);

private:
  std::string body;
  llvm::raw_string_ostream stream{body};
  std::vector<std::function<std::string()>> stored;
};

} // namespace tilescope::viz
