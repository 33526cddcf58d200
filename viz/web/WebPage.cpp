#include "viz/web/WebPage.h"

#include "viz/export/Export.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/SHA256.h"

namespace tilescope::viz {

llvm::StringRef classOf(Tone tone) {
  static constexpr std::array classes{"", "accent", "good", "warning", "bad"};
  return classes[static_cast<size_t>(tone)];
}

void WebPage::element(llvm::StringRef tag, llvm::StringRef text) {
  if (!text.empty())
    stream << '<' << tag << '>' << escapeMarkup(text) << "</" << tag.split(' ').first << '>';
}

void WebPage::badge(Tone tone, llvm::StringRef text) {
  element(("span class='badge " + classOf(tone) + "'").str(), text);
}

void WebPage::box(Tone tone, llvm::StringRef text) {
  element(("p class='box " + classOf(tone) + "'").str(), text);
}

size_t WebPage::store(std::function<std::string()> make) {
  stored.push_back(std::move(make));
  return stored.size() - 1;
}

static std::string packed(llvm::StringRef text) {
  llvm::SmallVector<uint8_t, 0> bytes;
  llvm::compression::zlib::compress(llvm::arrayRefFromStringRef(text), bytes, /*Level=*/5);
  return llvm::encodeBase64(bytes);
}

std::string WebPage::finish(llvm::StringRef title, const Assets &assets) {
  std::vector<std::string> texts(stored.size());
  llvm::parallelFor(0, stored.size(), [&](size_t id) { texts[id] = packed(stored[id]()); });

  std::string html;
  llvm::raw_string_ostream file(html);
  file << "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
       << "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; "
          "style-src 'unsafe-inline'; script-src 'sha256-"
       << llvm::encodeBase64(llvm::SHA256::hash(llvm::arrayRefFromStringRef(assets.script)))
       << "'\">\n<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
       // Without an icon, a browser would ask the server for one.
       << "<link rel=icon href=\"data:,\">\n<title>" << escapeMarkup(title)
       << " · Tilescope</title>\n<style>" << assets.style << "</style>\n<body>" << body << '\n';
  llvm::DenseMap<llvm::StringRef, size_t> firstWith;
  for (auto [id, text] : llvm::enumerate(texts))
    if (auto [first, isNew] = firstWith.try_emplace(text, id); isNew)
      file << "<template id=stored-" << id << '>' << text << "</template>\n";
    else
      file << "<template data-same=" << first->second << " id=stored-" << id << "></template>\n";
  if (!assets.script.empty())
    file << "<noscript><p class='box warning'>This page needs JavaScript.</p></noscript>\n<script>"
         << assets.script << "</script>\n";
  file << "</html>\n";
  return html;
}

} // namespace tilescope::viz
