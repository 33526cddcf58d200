#include "core/text/Glossary.h"

#include "core/model/TargetDescriptor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace tilescope {

/// Each entry is `key key: text`, and goes on over indented lines.
static llvm::StringMap<std::string> readEntries(const char *TargetDescriptor::*ofTarget,
                                                std::string all) {
  for (const TargetDescriptor &target : Registered<TargetDescriptor>::all())
    all += target.*ofTarget;
  std::vector<std::string> entries;
  for (llvm::StringRef line : llvm::split(all, '\n'))
    if (line.starts_with(" "))
      entries.back() += " " + line.trim().str();
    else if (!line.empty())
      entries.push_back(line.str());
  llvm::StringMap<std::string> byKey;
  for (llvm::StringRef entry : entries) {
    auto [keys, text] = entry.split(": ");
    for (llvm::StringRef key : llvm::split(keys, ' '))
      byKey[key] = text;
  }
  return byKey;
}

static llvm::StringRef lookUp(const llvm::StringMap<std::string> &entries, llvm::StringRef key) {
  auto found = entries.find(key);
  return found == entries.end() ? "" : llvm::StringRef(found->second);
}

static llvm::StringRef term(llvm::StringRef key) {
  static const llvm::StringMap<std::string> terms = readEntries(&TargetDescriptor::terms,
#include "core/text/glossary/Terms.inc"
  );
  return lookUp(terms, key);
}

/// `a.b.c`, else `a.b.*`, else `a.*`.
static llvm::StringRef termOrFamily(llvm::StringRef name) {
  llvm::StringRef text = term(name);
  while (text.empty() && name.contains('.')) {
    name = name.rsplit('.').first;
    text = term(name.str() + ".*");
  }
  return text;
}

std::string explainToken(llvm::StringRef line, const Token &token) {
  llvm::StringRef text = token.text.trim('"');
  switch (token.kind) {
  case TokenKind::Op:
  case TokenKind::Attribute:
    return termOrFamily(text).str();
  case TokenKind::Type:
    // The element type at the end of a shape.
    return termOrFamily(text.front() == '!' ? text : text.ltrim("0123456789x")).str();
  case TokenKind::Word:
  case TokenKind::String: {
    // A word may mean something else to this op's dialect.
    llvm::StringRef own = term((opNameOn(line).split('.').first + "/" + text).str());
    return (own.empty() ? term(text) : own).str();
  }
  default:
    return {};
  }
}

llvm::StringRef explainPass(llvm::StringRef name) {
  static const llvm::StringMap<std::string> passes = readEntries(&TargetDescriptor::passNotes,
#include "core/text/glossary/Passes.inc"
  );
  return lookUp(passes, name);
}

} // namespace tilescope
