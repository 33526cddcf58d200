#include "core/numerics/PrintedText.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>

namespace tilescope {

static void scan(llvm::StringRef line, int64_t number, PrintedText &text,
                 std::vector<double> &values) {
  // The runner utilities print where a buffer lies, which is not part of the result.
  auto [heading, placement] = line.split("base@ = ");
  std::string words = heading == line ? "" : heading.str();
  if (heading != line)
    line = placement.substr(placement.find("sizes")).split("strides").first;
  for (const char *at = line.begin(); at != line.end();) {
    double value = 0;
    auto [end, error] = std::from_chars(at, line.end(), value);
    bool inWord =
        (at != line.begin() && llvm::isAlpha(at[-1])) || (end != line.end() && llvm::isAlpha(*end));
    if (error == std::errc() && !inWord) {
      // A float has six digits at most, and then an exponent.
      llvm::StringRef spelling(at, end - at), digits = spelling.ltrim('-');
      text.tokens.push_back(
          {number, spelling, digits.size() > 6 && llvm::all_of(digits, llvm::isDigit)});
      values.push_back(value);
      words += '#';
      at = end;
    } else if (char c = *at++; !llvm::isSpace(c)) {
      words += c;
    }
  }
  text.skeletons.push_back(std::move(words));
}

PrintedText::PrintedText(const Execution &execution) {
  std::vector<double> values;
  int64_t number = 0;
  for (llvm::StringRef line : llvm::split(execution.printed, '\n'))
    scan(line, ++number, *this, values);
  numbers = {"printed output", Tensor::zeros(ElementType::F64, {std::ssize(values)})};
  for (auto [offset, value] : llvm::enumerate(values))
    numbers.tensor.set(offset, value);
  if (!execution.interpretation)
    return;

  llvm::ArrayRef<PrintedNumber> known = execution.interpretation->numbers;
  for (auto [token, value] : llvm::zip(tokens, values)) {
    uint64_t offset = token.spelling.data() - execution.printed.data();
    known = known.drop_while([&](const PrintedNumber &each) { return each.offset < offset; });
    PrintedNumber facts =
        !known.empty() && known.front().offset == offset ? known.front() : PrintedNumber();
    token.isInteger = !facts.isFloat;
    constexpr double sixDigits = 1e-5;
    double lost = facts.isFloat && std::isfinite(value) ? sixDigits * std::abs(value) : 0;
    numbers.margins.push_back(facts.margin + lost);
    numbers.certainties.push_back(facts.certainty);
  }
}

} // namespace tilescope
