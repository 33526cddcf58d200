#include "core/text/Chips.h"

#include "core/base/Error.h"
#include "core/model/Layout.h"
#include "core/text/Aliases.h"
#include "core/text/Scanner.h"

namespace tilescope {
namespace {

/// In characters: what is shorter stays, and what is longer is data.
constexpr size_t shortestFolded = 28, longestFolded = 2000;

llvm::StringRef headOf(llvm::StringRef spelling) { return spelling.split('<').first; }

llvm::StringRef bodyOf(llvm::StringRef spelling) {
  llvm::StringRef body = spelling.split('<').second;
  body.consume_back(">");
  return body;
}

/// `desc` for `!xegpu.tensor_desc<...>`.
llvm::StringRef kindOf(llvm::StringRef spelling) {
  llvm::StringRef head = headOf(spelling).ltrim("#!");
  return spelling.starts_with("[") ? "list" : head.substr(head.find_last_of("._") + 1);
}

/// `8x16xf16` where the body starts so.
llvm::StringRef shapeAndElementOf(llvm::StringRef spelling) {
  llvm::StringRef front = bodyOf(spelling).split(", ").first;
  bool isShape = !front.empty() && (llvm::isDigit(front[0]) || front[0] == '?' || front[0] == '[');
  return isShape && front.contains('x') && front.find_first_of("<\" ") == front.npos ? front : "";
}

Indices shapeOf(llvm::StringRef spelling) {
  llvm::StringRef sizes =
      shapeAndElementOf(spelling).take_while([](char c) { return llvm::isDigit(c) || c == 'x'; });
  return sizes.consume_back("x") ? parseIndices(sizes).value_or(Indices()) : Indices();
}

/// An attribute, a type or an alias at the front of `text`, or a list of strings.
llvm::StringRef spellingAt(llvm::StringRef text) {
  text = text.take_front(longestFolded);
  if (text.starts_with("[\"")) {
    llvm::StringRef list = text.take_front(text.find("\"]"));
    return list.size() < text.size() ? text.take_front(list.size() + 2) : "";
  }
  llvm::StringRef head = text.starts_with("#") || text.starts_with("!") ? nameAt(text) : "";
  if (head.empty())
    head = wordAt(text);
  else if (!text.substr(head.size()).starts_with("<"))
    return head;
  bool opens = !head.empty() && text.substr(head.size()).starts_with("<");
  return opens ? throughClosingAngle(text) : "";
}

std::vector<llvm::StringRef> spellingsOn(llvm::StringRef line) {
  std::vector<llvm::StringRef> spellings;
  while (!line.empty() && !line.starts_with("//")) {
    llvm::StringRef spelling = spellingAt(line);
    if (!spelling.empty())
      spellings.push_back(spelling);
    line = line.drop_front(std::max({spelling.size(), stringAt(line).size(), nameAt(line).size(),
                                     line.take_while(isWordCharacter).size(), size_t{1}}));
  }
  return spellings;
}

/// Takes `layout_a = ` into the chip, and keeps what the name adds: `a`.
void absorbKey(Chip &chip, llvm::StringRef line) {
  llvm::StringRef before = line.take_front(chip.span.begin() - line.begin());
  if (!before.consume_back(" = "))
    return;
  llvm::StringRef key = before.substr(before.find_last_of(" {") + 1), role = key;
  if (!role.consume_front("layout") && !role.consume_back("layout"))
    return;
  chip.span = {key.begin(), size_t(chip.span.end() - key.begin())};
  if (role = role.trim('_'); !role.empty() && role != "result_0")
    chip.label = formatText("{0}: {1}", role, chip.label);
}

/// The one shape of all shaped types on a line, or nothing.
Indices onlyShapeIn(llvm::ArrayRef<llvm::StringRef> spellings) {
  Indices only;
  for (llvm::StringRef spelling : spellings) {
    Indices shape = shapeOf(spelling);
    if (!shape.empty() && !only.empty() && shape != only)
      return {};
    if (!shape.empty())
      only = std::move(shape);
  }
  return only;
}

} // namespace

void ChipFinder::define(llvm::ArrayRef<Alias> aliases) {
  meanings.clear();
  for (const Alias &alias : aliases)
    meanings[alias.name] = alias.text;
}

std::string ChipFinder::spelledOut(llvm::StringRef text) const { return expanded(text, meanings); }

llvm::StringRef ChipFinder::layoutIn(llvm::StringRef spelling) const {
  if (auto meaning = meanings.find(spelling); meaning != meanings.end())
    spelling = meaning->second;
  if (llvm::is_contained(layoutHeads, headOf(spelling)))
    return spelling;
  if (!shapeAndElementOf(spelling).empty())
    for (llvm::StringRef part : spellingsOn(bodyOf(spelling)))
      if (llvm::StringRef layout = layoutIn(part); !layout.empty())
        return layout;
  return {};
}

bool ChipFinder::repeats(const Snapshot &text, llvm::StringRef spelling) {
  auto known = llvm::find_if(repeated, [&](const auto &each) { return each.first == &text; });
  if (known == repeated.end())
    known = repeated.insert(known, {&text, {}});
  auto [entry, isNew] = known->second.try_emplace(spelling);
  if (isNew) {
    llvm::StringRef all = text.text();
    size_t own = spelling.begin() - all.begin();
    entry->second =
        all.substr(own + spelling.size()).contains(spelling) || all.find(spelling) < own;
  }
  return entry->second;
}

unsigned ChipFinder::numberOf(llvm::StringRef spelling) {
  unsigned &number = numbers[spelling];
  if (!number)
    number = ++lastNumbers[kindOf(spelling)];
  return number;
}

std::string ChipFinder::labelOf(llvm::StringRef spelling) {
  std::string label;
  if (spelling.starts_with("[")) {
    for (llvm::StringRef item : llvm::split(spelling, ", "))
      label += (label.empty() ? "[" : " ") + item.ltrim("[\"").take_front(3).str();
    label += "]";
  } else if (llvm::StringRef shape = shapeAndElementOf(spelling); !shape.empty()) {
    label =
        headOf(spelling) == "vector" ? shape.str() : formatText("{0} {1}", kindOf(spelling), shape);
    llvm::StringRef rest = bodyOf(spelling).substr(shape.size() + 2);
    if (!rest.empty())
      label += nameAt(rest) == rest ? " " + rest.str()
                                    : formatText(" {0} {1}", kindOf(rest), numberOf(rest));
  } else {
    label = formatText("{0} {1}", kindOf(spelling), numberOf(spelling));
  }
  bool isOwn = owners.try_emplace(label, spelling.str()).first->second == spelling;
  return isOwn ? label : formatText("{0} ({1})", label, numberOf(spelling));
}

std::optional<Chip> ChipFinder::chipFor(const Snapshot &text, llvm::StringRef spelling) {
  Chip chip{.span = spelling, .spelling = spelling, .layout = layoutIn(spelling)};
  if (auto meaning = meanings.find(spelling); meaning != meanings.end()) {
    chip.label = spelling;
    chip.meaning = meaning->second;
  } else if (!chip.layout.empty() ||
             (spelling.size() >= shortestFolded && repeats(text, spelling))) {
    chip.label = labelOf(spelling);
  } else {
    return std::nullopt;
  }
  chip.shape = shapeOf(chip.meaning.empty() ? spelling : chip.meaning);
  return chip;
}

std::vector<Chip> ChipFinder::on(const Snapshot &text, llvm::StringRef line) {
  // The definition of an alias is there to be read.
  if (line.starts_with("#") || line.starts_with("!"))
    return {};
  std::vector<llvm::StringRef> spellings = spellingsOn(line);
  // The thumbnail tells such an op's story, so its vectors need only say their shapes.
  bool hasLayout =
      llvm::any_of(spellings, [&](llvm::StringRef each) { return !layoutIn(each).empty(); });
  std::vector<Chip> chips;
  for (llvm::StringRef spelling : spellings) {
    std::optional<Chip> chip = chipFor(text, spelling);
    if (!chip && hasLayout && headOf(spelling) == "vector" && !shapeAndElementOf(spelling).empty())
      chip = {.span = spelling, .spelling = spelling, .label = labelOf(spelling)};
    if (!chip)
      continue;
    if (!chip->layout.empty() && chip->shape.empty()) {
      chip->shape = onlyShapeIn(spellings);
      absorbKey(*chip, line);
    }
    chips.push_back(std::move(*chip));
  }
  return chips;
}

} // namespace tilescope
