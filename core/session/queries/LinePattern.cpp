#include "core/session/queries/LinePattern.h"

#include "core/base/Error.h"
#include "core/text/QuickScan.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

namespace tilescope {
namespace {

constexpr size_t npos = llvm::StringRef::npos;

/// Looking for a few words is many times quicker than running RE2's automaton over all the text.
std::vector<std::string> needlesOf(const std::string &regex, const RE2::Options &options) {
  constexpr size_t mostWords = 200, mostNeedles = 8;
  re2::FilteredRE2 filter(/*min_atom_len=*/2);
  int id = 0;
  std::vector<std::string> words;
  if (filter.Add(regex, options, &id) != RE2::NoError)
    return {};
  filter.Compile(&words);
  std::vector<int> others;
  auto othersSuffice = [&] {
    std::vector<int> possible;
    filter.AllPotentials(others, &possible);
    return !possible.empty();
  };
  if (words.size() > mostWords || othersSuffice())
    return {};

  // A word is no needle if a match needs more than it and the other words that are none.
  auto shortestFirst = llvm::to_vector(llvm::seq<int>(words.size()));
  std::ranges::sort(shortestFirst, {}, [&](int word) { return words[word].size(); });
  std::vector<std::string> needles;
  for (int word : shortestFirst) {
    others.push_back(word);
    if (othersSuffice()) {
      others.pop_back();
      needles.push_back(words[word]);
    }
  }
  auto isPlain = [](llvm::StringRef word) { return !word.empty() && llvm::isASCII(word); };
  return needles.size() <= mostNeedles && llvm::all_of(needles, isPlain)
             ? needles
             : std::vector<std::string>();
}

/// Empty where `regex` has an operator or a class.
std::string literalOf(llvm::StringRef regex) {
  std::string literal;
  for (; !regex.empty(); regex = regex.drop_front()) {
    bool isEscaped = regex.consume_front("\\");
    if (regex.empty() || !llvm::isPrint(regex.front()))
      return "";
    if (isEscaped ? !llvm::isPunct(regex.front())
                  : llvm::StringRef(".^$*+?()[]{}|").contains(regex.front()))
      return "";
    literal += regex.front();
  }
  return literal;
}

/// The first match from `from` on, as a part of `text`.
std::optional<llvm::StringRef> firstMatch(const RE2 &regex, llvm::StringRef text, size_t from) {
  re2::StringPiece match;
  if (!regex.Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED, &match, 1))
    return std::nullopt;
  return llvm::StringRef(match.data(), match.size());
}

} // namespace

llvm::Expected<LinePattern> LinePattern::create(llvm::StringRef regex, bool ignoreCase) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_nl(true);
  options.set_never_capture(true);
  options.set_case_sensitive(!ignoreCase);
  if (RE2 asTyped(regex.str(), options); !asTyped.ok())
    return makeError("the regular expression is not valid: {0}", asTyped.error());
  LinePattern pattern;
  pattern.typed = regex;
  pattern.compiled = std::make_shared<RE2>("(?m)" + pattern.typed, options);
  pattern.needles = needlesOf(pattern.typed, options);
  pattern.literal = ignoreCase ? "" : literalOf(regex);
  return pattern;
}

LinePattern LinePattern::unshared() const {
  LinePattern copy = *this;
  copy.compiled = std::make_shared<RE2>(compiled->pattern(), compiled->options());
  return copy;
}

bool LinePattern::matchLine(llvm::StringRef line, std::vector<llvm::StringRef> &parts) const {
  constexpr size_t mostParts = 1000;
  parts.clear();
  if (!literal.empty()) {
    std::string_view text = line;
    for (size_t at = text.find(literal); at != npos && parts.size() < mostParts;
         at = text.find(literal, at + literal.size()))
      parts.push_back(line.substr(at, literal.size()));
    return !parts.empty();
  }
  size_t matches = 0;
  auto mayHoldMore = [&](size_t from) {
    return needles.empty() || llvm::any_of(needles, [&](llvm::StringRef needle) {
             return findInAnyCase(line, needle, from) != npos;
           });
  };
  for (size_t from = 0; from <= line.size() && matches < mostParts; ++matches) {
    if (matches == 1 && !mayHoldMore(from))
      break;
    std::optional<llvm::StringRef> part = firstMatch(*compiled, line, from);
    if (!part)
      break;
    if (!part->empty())
      parts.push_back(*part);
    from = part->end() - line.begin() + part->empty();
  }
  return matches > 0;
}

void LinePattern::scan(llvm::StringRef text, llvm::function_ref<bool(const Line &)> found) const {
  std::vector<size_t> nextPlaces;
  nextPlaces.reserve(needles.size());
  for (const std::string &needle : needles)
    nextPlaces.push_back(findInAnyCase(text, needle, 0));
  auto nextCandidate = [&](size_t from) -> size_t {
    if (needles.empty()) {
      std::optional<llvm::StringRef> match = firstMatch(*compiled, text, from);
      return match ? match->begin() - text.begin() : npos;
    }
    for (auto [needle, place] : llvm::zip(needles, nextPlaces))
      if (place < from)
        place = findInAnyCase(text, needle, from);
    return std::ranges::min(nextPlaces);
  };

  std::vector<llvm::StringRef> parts;
  size_t number = 1, counted = 0;
  for (size_t from = 0; from < text.size();) {
    size_t at = nextCandidate(from);
    if (at == npos)
      return;
    const void *lineEnd = memrchr(text.data() + from, '\n', at - from);
    size_t start = lineEnd ? static_cast<const char *>(lineEnd) - text.data() + 1 : from;
    if (start == text.size())
      return;
    llvm::StringRef line = text.slice(start, text.find('\n', at));
    from = start + line.size() + 1;
    if (!matchLine(line, parts))
      continue;
    number += countLineEnds(text.slice(std::exchange(counted, from), start));
    if (!found({static_cast<uint32_t>(number++), line, parts}))
      return;
  }
}

} // namespace tilescope
