#include "core/text/logs/ModuleText.h"

#include "core/text/logs/PastedText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace tilescope {

static bool isNameChar(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$' || c == '-';
}

static size_t indentOf(llvm::StringRef text) { return text.size() - text.ltrim(' ').size(); }

Unit unitOf(llvm::StringRef text) {
  llvm::StringRef line = text.split('\n').first.ltrim(' ');
  bool generic = line.consume_front("\"");
  Unit unit{line.take_while(isNameChar)};
  if (unit.op == "module")
    unit.op = "builtin.module";
  if (generic) {
    unit.symbol = line.split("sym_name = \"").second.split('"').first;
  } else if (auto [head, name] = line.split('@');
             head.find_first_of("({%") == llvm::StringRef::npos) {
    unit.symbol = name.consume_front("\"") ? name.split('"').first : name.take_while(isNameChar);
  }
  return unit;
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
    llvm::StringRef line = rest.split('\n').first;
    rest = rest.substr(line.size() + 1);
    size_t indent = indentOf(line);
    // Functions hold no symbols, so only their last line matters.
    bool inContainer = open.empty() || (open.back().unit.op.ends_with("module") &&
                                        indent == open.back().indent + 2);
    if (inContainer && indent > 0 && indent < line.size() &&
        (llvm::isAlpha(line[indent]) || line[indent] == '"')) {
      Unit unit = unitOf(line);
      if (unit.symbol.empty() && !unit.isModule())
        continue;
      open.push_back({indent, static_cast<size_t>(line.begin() - op.begin()), unit});
    } else if (open.empty() || indent != open.back().indent ||
               !line.substr(indent).starts_with("}")) {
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
    for (size_t at = 0; !aliases.empty() && depth < 64 &&
                        (at = text.find_first_of("#!\"")) != llvm::StringRef::npos;) {
      size_t length = text[at] == '"' ? std::min(text.find('"', at + 1), text.size() - 1) - at
                                      : text.substr(at + 1).take_while(isNameChar).size();
      auto found = aliases.find(text.substr(at, length + 1));
      bool known = found != aliases.end() && found->second.size() < budget;
      out += text.take_front(known ? at : at + length + 1);
      if (known) {
        budget -= found->second.size() + 1;
        llvm::StringRef value = found->second;
        if (llvm::StringRef(out).ends_with("loc(") && value.consume_front("loc("))
          value.consume_back(")");
        append(out, value, depth + 1);
      }
      text = text.substr(at + length + 1);
    }
    out += text;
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
  llvm::StringSet<> related;
  for (const auto &[key, piece] : pieces) {
    related.insert(unitOf(piece.text).symbol);
    for (llvm::StringRef rest : llvm::drop_begin(llvm::split(piece.text, '@')))
      related.insert(rest.take_while(isNameChar));
  }
  llvm::StringSet<> dumped(llvm::from_range, llvm::make_first_range(pieces));
  llvm::StringSet<> dumpedSymbols;
  for (const auto &[key, piece] : pieces)
    dumpedSymbols.insert(unitOf(piece.text).symbol);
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
  llvm::StringRef frame = base ? base->body : "module {\n}\n", op = base ? base->op : frame;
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
