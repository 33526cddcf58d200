#include "core/text/logs/ModuleText.h"

#include "core/text/QuickScan.h"
#include "core/text/Scanner.h"
#include "core/text/TextStructure.h"
#include "core/text/logs/PastedText.h"

#include "llvm/ADT/StringSet.h"

namespace tilescope {

static size_t indentOf(llvm::StringRef text) { return text.size() - text.ltrim(' ').size(); }

Unit unitOf(llvm::StringRef text) {
  llvm::StringRef line = text.split('\n').first.ltrim(' ');
  if (line.starts_with("\""))
    return {unquoted(stringAt(line)), genericSymbolOn(line)};
  llvm::StringRef op = wordAt(line), symbol = nameAt(line.substr(line.find_first_of("@({%")));
  return {op == "module" ? "builtin.module" : op, symbol.starts_with("@") ? unquoted(symbol) : ""};
}

std::vector<llvm::StringRef> symbolsIn(llvm::StringRef text) {
  std::vector<llvm::StringRef> symbols;
  for (llvm::StringRef name; !(name = takeName<'@'>(text)).empty();)
    symbols.push_back(unquoted(name));
  return symbols;
}

llvm::StringMap<llvm::StringRef> nestedUnits(llvm::StringRef op) {
  struct Open {
    size_t indent;
    size_t start;
    Unit unit;
  };
  llvm::StringMap<llvm::StringRef> units;
  llvm::StringMap<unsigned> seen;
  std::vector<Open> open;
  for (llvm::StringRef rest = op.split('\n').second; !rest.empty();) {
    // Functions hold no symbols, so only their last line matters.
    if (!open.empty() && !open.back().unit.op.ends_with("module")) {
      std::string closing = "\n" + std::string(open.back().indent, ' ') + "}";
      size_t at = findInAnyCase(op, closing, op.size() - rest.size() - 1);
      if (at == llvm::StringRef::npos)
        break;
      rest = op.substr(at + 1);
    }
    llvm::StringRef line = rest.split('\n').first;
    rest = rest.substr(line.size() + 1);
    size_t indent = indentOf(line);
    bool inContainer = open.empty() || (open.back().unit.op.ends_with("module") &&
                                        indent == open.back().indent + 2);
    llvm::StringRef code = line.substr(indent);
    if (inContainer && indent > 0 && (code.starts_with("\"") || !wordAt(code).empty())) {
      Unit unit = unitOf(line);
      if (unit.symbol.empty() && !unit.isModule())
        continue;
      open.push_back({indent, static_cast<size_t>(line.begin() - op.begin()), unit});
    } else if (open.empty() || indent != open.back().indent || !code.starts_with("}")) {
      continue;
    }
    if (bool opens = line.rtrim().ends_with("{"); !opens) {
      open.back().unit.namesakes = seen[open.back().unit.key()]++;
      units.try_emplace(open.back().unit.key(),
                        op.slice(open.back().start, op.size() - rest.size()));
      open.pop_back();
    }
  }
  return units;
}

namespace {

/// Writes out the aliases of one dump, since each dump numbers its own.
class AliasExpander {
public:
  explicit AliasExpander(const Dump &dump) {
    llvm::StringRef above = dump.body.take_front(dump.op.begin() - dump.body.begin());
    llvm::StringRef below = dump.body.substr(above.size() + dump.op.size());
    for (llvm::StringRef part : {above, below})
      for (llvm::StringRef line : llvm::split(part, '\n'))
        if (auto [name, value] = line.split(" = "); line.starts_with("#") || line.starts_with("!"))
          aliases[name] = value.rtrim();
  }

  void append(std::string &out, llvm::StringRef text, int depth = 0) {
    // An alias can use others, and a damaged log can make that endless.
    bool expands = !aliases.empty() && depth < 64;
    const char *copied = text.begin();
    for (llvm::StringRef name; expands && !(name = takeName<'#', '!'>(text)).empty();) {
      auto found = aliases.find(name);
      if (found == aliases.end() || found->second.size() >= budget)
        continue;
      out.append(copied, name.begin());
      copied = name.end();
      llvm::StringRef value = found->second;
      budget -= value.size() + 1;
      if (llvm::StringRef(out).ends_with("loc(") && value.consume_front("loc("))
        value.consume_back(")");
      append(out, value, depth + 1);
    }
    out.append(copied, text.end());
  }

private:
  llvm::StringMap<llvm::StringRef> aliases;
  size_t budget = size_t{64} << 20;
};

void appendIndented(std::string &out, const Piece &piece, size_t indent) {
  AliasExpander expander(*piece.dump);
  size_t own = indentOf(piece.text);
  for (llvm::StringRef line : llvm::split(piece.text.rtrim('\n'), '\n')) {
    out.append(indent, ' ');
    expander.append(out, line.substr(std::min(own, indentOf(line))));
    out += '\n';
  }
}

} // namespace

bool Piece::sameAs(const Piece &other) const {
  if (ops != other.ops)
    return false;
  if (dump->body.size() == dump->op.size() && other.dump->body.size() == other.dump->op.size())
    return sameLines(text, other.text);
  std::string mine, theirs;
  appendIndented(mine, *this, 0);
  appendIndented(theirs, other, 0);
  return sameLines(mine, theirs);
}

void dropUnrelated(const Dump &later, Replacements &pieces) {
  llvm::StringSet<> related, dumpedSymbols;
  for (const auto &[key, piece] : pieces) {
    dumpedSymbols.insert(unitOf(piece.text).symbol);
    related.insert_range(symbolsIn(piece.text));
  }
  related.insert_range(dumpedSymbols.keys());
  llvm::StringSet<> dumped(llvm::from_range, llvm::make_first_range(pieces));
  llvm::StringMap<llvm::StringRef> places = nestedUnits(later.op);
  for (const auto &place : places) {
    Unit unit = unitOf(place.second);
    // A function that has since become another kind of op is dumped under its old kind.
    bool superseded = dumpedSymbols.contains(unit.symbol) && !dumped.contains(place.first());
    if (!unit.op.ends_with("module") && (superseded || !related.contains(unit.symbol)))
      pieces.emplace_back(place.first(), Piece());
  }
}

std::string stitch(const Dump *base, const Replacements &replacements) {
  llvm::StringRef frame = base ? base->body : "module {\n}\n";
  llvm::StringRef op = base ? base->op : frame;
  llvm::StringMap<llvm::StringRef> places = nestedUnits(op);
  llvm::StringRef end = op.substr(op.rtrim('\n').rfind('\n') + 1).take_front(0);

  std::vector<std::pair<llvm::StringRef, const Piece *>> edits;
  for (const auto &[key, piece] : replacements)
    edits.emplace_back(places.contains(key) ? places[key] : end, &piece);
  llvm::stable_sort(edits,
                    [](const auto &a, const auto &b) { return a.first.data() < b.first.data(); });

  std::string text;
  const char *copied = frame.begin();
  for (const auto &[place, piece] : edits) {
    if (place.begin() < copied)
      continue;
    text.append(copied, place.begin());
    if (piece->dump)
      appendIndented(text, *piece, place.empty() ? 2 : indentOf(place));
    copied = place.end();
  }
  return text.append(copied, frame.end());
}

} // namespace tilescope
