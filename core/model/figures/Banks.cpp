#include "core/model/figures/Banks.h"

#include "core/base/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <set>

namespace tilescope {

BankUse::BankUse(const Layout &registers, const Layout &stored, int64_t elementBits,
                 int64_t mostBytes, Indices origin)
    : registers(registers), stored(stored), origin(std::move(origin)), elementBits(elementBits) {
  Indices extents = registers.extents();
  warps = extents.end()[-3];
  lanes = extents.end()[-2];
  Indices ofRegisters, ofThreads;
  for (int64_t bit = 1; bit < extents.back(); bit *= 2)
    if (int64_t offset = touchAt(0, 0, bit).offset) {
      outerBits.push_back(bit);
      ofRegisters.push_back(offset);
    }
  for (int64_t bit = 1; bit < warps * lanes; bit *= 2)
    ofThreads.push_back(touchAt(bit / lanes, bit % lanes, 0).offset);
  ofThreads.push_back(touchAt(0, 0, 0, this->origin).offset);

  // The vector doubles while one register holds its other half, and nothing else starts there.
  for (int64_t half = 1; 2 * half * elementBits <= 8 * mostBytes; half *= 2) {
    auto found = llvm::find(ofRegisters, half);
    auto startsThere = [&](int64_t offset) { return (offset & half) != 0; };
    if (found == ofRegisters.end() || llvm::count_if(ofRegisters, startsThere) > 1 ||
        llvm::any_of(ofThreads, startsThere))
      break;
    outerBits.erase(outerBits.begin() + (found - ofRegisters.begin()));
    ofRegisters.erase(found);
    ++vectorBits;
  }
}

BankUse::Touch BankUse::touchAt(int64_t warp, int64_t lane, int64_t reg,
                                const Indices &corner) const {
  Indices position(registers.axes().size() - 3, 0);
  position.insert(position.end(), {warp, lane, reg});
  Touch touch{lane, 0, registers.elementAt(position).value_or(Indices())};
  for (auto [index, first] : llvm::zip(touch.element, corner))
    index += first;
  if (std::optional<Indices> place = stored.firstOwnerOf(touch.element))
    touch.offset = place->back();
  return touch;
}

int64_t BankUse::wordsPerLane() const {
  return std::max<int64_t>(vectorLength() * elementBits / bankBits, 1);
}

int64_t BankUse::lanesPerTurn() const { return std::min(lanes, bankCount / wordsPerLane()); }

int64_t BankUse::turns() const { return (warps * lanes / lanesPerTurn()) << outerBits.size(); }

int64_t BankUse::warpOf(int64_t turn) const { return turn / (turns() / warps); }

std::vector<BankUse::Touch> BankUse::touchesOf(int64_t turn) const {
  int64_t groups = lanes / lanesPerTurn(), firstLane = turn % groups * lanesPerTurn(), reg = 0;
  for (auto [index, bit] : llvm::enumerate(outerBits))
    reg |= (turn / groups >> index & 1) * bit;
  std::vector<Touch> touches;
  for (int64_t lane = firstLane; lane < firstLane + lanesPerTurn(); ++lane)
    touches.push_back(touchAt(warpOf(turn), lane, reg, origin));
  return touches;
}

std::array<int64_t, bankCount> BankUse::wordsOf(int64_t turn) const {
  std::set<int64_t> words;
  for (const Touch &touch : touchesOf(turn))
    for (int64_t word = 0; word < wordsPerLane(); ++word)
      words.insert(touch.offset * elementBits / bankBits + word);
  std::array<int64_t, bankCount> counts{};
  for (int64_t word : words)
    ++counts[word % bankCount];
  return counts;
}

int64_t BankUse::conflicts() const {
  // Without padding, one turn is another with a constant XORed into every address.
  int64_t different = stored.stages.size() > 1 ? turns() : 1, most = 1;
  for (int64_t turn = 0; turn < different; ++turn)
    most = std::max(most, std::ranges::max(wordsOf(turn)));
  return most - 1;
}

int64_t BankUse::collisions() const {
  std::set<int64_t> offsets{0};
  for (int64_t lane = 1; lane < lanes / wordsPerLane(); ++lane)
    if (int64_t offset = touchAt(0, lane, 0).offset;
        offset * elementBits % (bankCount * bankBits) == 0)
      offsets.insert(offset);
  return std::ssize(offsets) - 1;
}

BankConflicts::BankConflicts(const SharedLayoutFigure::Access &access, const Layout &stored,
                             int64_t elementBits) {
  for (int64_t bytes = access.mostBytes; uses.empty() || bytes >= access.leastBytes; bytes /= 2) {
    BankUse use(access.registers, stored, elementBits, bytes, access.origin);
    if (!uses.empty() && uses.back().vectorLength() == use.vectorLength())
      continue;
    counts.push_back(use.conflicts());
    uses.push_back(std::move(use));
  }
  worstUse = std::ranges::max_element(counts) - counts.begin();
}

bool BankConflicts::certain() const { return llvm::all_equal(counts); }

std::string BankConflicts::countText() const {
  if (most() == 0)
    return "no bank conflicts";
  return formatText("{0}{1} bank conflict{2}", certain() ? "" : "up to ", most(),
                    most() > 1 ? "s" : "");
}

std::string BankConflicts::lengthsText() const {
  if (uses.size() == 1)
    return "";
  std::vector<std::string> parts;
  for (auto [use, count] : llvm::zip(uses, counts))
    parts.push_back(formatText("{0} at {1} bytes", count, use.vectorBytes()));
  return "A lane copies as much as its pointer's alignment allows, which the op does not state. "
         "The conflicts are " +
         llvm::join(parts, ", ");
}

} // namespace tilescope
