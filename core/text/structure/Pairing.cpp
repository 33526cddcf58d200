#include "core/text/structure/Pairing.h"

#include "core/model/TargetDescriptor.h"
#include "core/text/Alignment.h"
#include "core/text/Scanner.h"
#include "core/text/targets/TextTarget.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Hashing.h"

namespace tilescope {
namespace {

using llvm::StringRef;
using Id = Structure::Id;
constexpr Id none = Structure::none;
static_assert(none == unpaired);

/// Aliases may be nested to any depth, or in a circle.
constexpr int deepestAlias = 32;

class Hasher {
public:
  explicit Hasher(const Structure &ir) : ir(ir) {}

  /// Of `text` without the names of values and blocks, and with aliases by their meaning.
  uint64_t hashOf(StringRef text, int depth = 0) {
    llvm::hash_code hash(0);
    const char *done = text.begin();
    for (StringRef name; !(name = takeName<'%', '^', '#', '!'>(text)).empty(); done = name.end()) {
      hash = llvm::hash_combine(hash, StringRef(done, name.begin() - done));
      if (auto alias = ir.aliases.find(name); alias != ir.aliases.end())
        hash = llvm::hash_combine(hash, remembered(hashes, name, depth, [&] {
                                    return hashOf(alias->second, depth + 1);
                                  }));
      else if (name.front() != '%' && name.front() != '^')
        hash = llvm::hash_combine(hash, name);
    }
    return llvm::hash_combine(hash, StringRef(done, text.end() - done));
  }

  /// Of the first `"file":line:column` in a location, else of its first name, else 0.
  uint64_t placeIn(StringRef text, int depth = 0) {
    uint64_t ofName = 0;
    while (!(text = text.substr(text.find_first_of("\"#"))).empty()) {
      StringRef part = text.front() == '"' ? stringAt(text) : nameAt(text);
      text = text.drop_front(std::max<size_t>(part.size(), 1));
      if (part.starts_with("\"") && text.starts_with(":"))
        return llvm::hash_combine(part, text.take_front(text.find_first_not_of(":0123456789")));
      if (part.starts_with("\"") && !ofName)
        ofName = llvm::hash_value(part);
      if (StringRef meaning = ir.aliases.lookup(part); meaning.starts_with("loc("))
        if (uint64_t place =
                remembered(places, part, depth, [&] { return placeIn(meaning, depth + 1); }))
          return place;
    }
    return ofName;
  }

private:
  static uint64_t remembered(llvm::StringMap<uint64_t> &known, StringRef alias, int depth,
                             llvm::function_ref<uint64_t()> compute) {
    auto [entry, isNew] = known.try_emplace(alias, 0);
    uint64_t &value = entry->second;
    if (isNew && depth < deepestAlias)
      value = compute();
    return value;
  }

  const Structure &ir;
  llvm::StringMap<uint64_t> hashes, places;
};

uint64_t named(const KeyedOps &step, Id op, uint64_t key) {
  return llvm::hash_combine(step.ir.ops[op].name, key);
}

uint64_t asProduct(uint64_t key) { return llvm::hash_combine(key, StringRef("product")); }

} // namespace

/// An instruction may be named in a string, as in inline assembly.
bool isProduct(const Structure::Op &op) {
  llvm::StringRef words = op.head.take_front(op.head.find(" : "));
  for (const TextTarget &target : Registered<TextTarget>::all())
    for (llvm::StringRef product : target.products)
      if (words.contains(product))
        return true;
  return holdsTargetWord(op.name, &TargetDescriptor::matrixProducts) ||
         llvm::any_of(std::array{"matmul", "contract", "fma", "fmul", "mulf"},
                      [&](const char *part) { return op.name.contains(part); });
}

KeyedOps::KeyedOps(const Structure &ir) : ir(ir), keys(ir.ops.size()) {
  Hasher hasher(ir);
  std::vector<StringRef> functions(ir.ops.size());
  for (auto [id, op, own] : llvm::enumerate(ir.ops, keys)) {
    own.place = hasher.placeIn(op.location);
    own.location = own.place ? hasher.hashOf(op.location) : 0;
    for (StringRef type : op.types)
      own.types = llvm::hash_combine(own.types, hasher.hashOf(type));
    own.text = llvm::hash_combine(hasher.hashOf(op.head), own.location);
    bool inherits = op.role != Structure::Role::Function && op.parent != none;
    functions[id] = inherits ? functions[op.parent] : op.symbol;
    own.context = llvm::hash_combine(own.text, functions[id]);
    for (Id operand : op.operands)
      if (Id definer = ir.definerOf(operand); definer < id)
        own.context = llvm::hash_combine(own.context, keys[definer].context);
      else if (const Structure::Value &value = ir.values[operand]; definer == none)
        own.context =
            llvm::hash_combine(own.context, operand - ir.blocks[value.block].arguments.front());
  }
}

Pairing::Pairing(const KeyedOps &from, const KeyedOps &to)
    : from(from), to(to), partners(from.ir.ops.size(), none), backwards(to.ir.ops.size(), none),
      guessed(partners.size()), standIns(partners.size(), none) {
  auto byContext = [](const KeyedOps &step, Id op) { return step.keys[op].context; };
  auto byText = [](const KeyedOps &step, Id op) { return step.keys[op].text; };
  auto byPlace = [](const KeyedOps &step, Id op) -> uint64_t {
    return step.keys[op].place ? named(step, op, step.keys[op].place) : 0;
  };
  auto byLocatedText = [](const KeyedOps &step, Id op) -> uint64_t {
    return step.keys[op].place ? step.keys[op].text : 0;
  };
  auto byNameAlone = [](const KeyedOps &step, Id op) -> uint64_t {
    return step.keys[op].place ? 0 : named(step, op, 0);
  };
  pairInOrder(byContext, false);
  pairMoved(byContext);
  pairMoved(byLocatedText);
  pairMoved(byPlace);
  pairInOrder(byText, true);
  pairInOrder(byNameAlone, true);
  index();
  findStandIns();
}

void Pairing::pair(Id op, Id other, bool guess) {
  partners[op] = other;
  backwards[other] = op;
  guessed[op] = guess;
}

/// Aligns the ops whose key is not 0. Those that are paired already keep the others in their place.
void Pairing::pairInOrder(llvm::function_ref<uint64_t(const KeyedOps &, Id)> keyOf, bool guess) {
  // By key, how many ops of each side have it.
  std::map<uint64_t, std::array<uint32_t, 2>> counts;
  auto keysOf = [&](const KeyedOps &step, const std::vector<Id> &taken, bool isFrom) {
    std::vector<AlignmentKey> keys;
    for (Id op = 0; op < taken.size(); ++op) {
      uint64_t key = llvm::hash_combine(isFrom ? op : taken[op]);
      if (taken[op] == none)
        key = keyOf(step, op);
      if (!key)
        key = llvm::hash_combine(op, isFrom);
      if (guess)
        ++counts[key][isFrom];
      keys.push_back({key, key});
    }
    return keys;
  };
  std::vector<AlignmentKey> before = keysOf(from, partners, true);
  std::vector<AlignmentKey> after = keysOf(to, backwards, false);
  for (auto [op, other] : llvm::enumerate(align(before, after))) {
    if (other == none || partners[op] != none)
      continue;
    // The same text, and only one of it on each side, leaves no choice.
    bool sure = !guess || (from.keys[op].text == to.keys[other].text &&
                           counts[before[op].shape] == std::array<uint32_t, 2>{1, 1});
    pair(op, other, !sure);
  }
}

/// Pairs the nth op that has a key with the nth, wherever they stand.
void Pairing::pairMoved(llvm::function_ref<uint64_t(const KeyedOps &, Id)> keyOf) {
  std::map<uint64_t, std::vector<Id>> waiting;
  for (Id other = backwards.size(); other-- > 0;)
    if (uint64_t key = backwards[other] == none ? keyOf(to, other) : 0)
      waiting[key].push_back(other);
  for (Id op = 0; op < partners.size(); ++op)
    if (auto found = waiting.find(partners[op] == none ? keyOf(from, op) : 0);
        found != waiting.end() && !found->second.empty()) {
      pair(op, found->second.back(), false);
      found->second.pop_back();
    }
}

void Pairing::index() {
  for (Id other = 1; other < backwards.size(); ++other) {
    const KeyedOps::Keys &keys = to.keys[other];
    all[keys.context].push_back(other);
    if (!keys.place)
      continue;
    all[named(to, other, keys.place)].push_back(other);
    all[keys.place].push_back(other);
    if (backwards[other] == none)
      for (uint64_t key : {keys.location, keys.place, named(to, other, keys.location)})
        fresh[key].push_back(other);
    if (backwards[other] == none && isProduct(to.ir.ops[other]))
      fresh[asProduct(keys.location)].push_back(other);
  }
  for (auto [partner, op, keys] : llvm::zip(partners, from.ir.ops, from.keys)) {
    if (partner != none || !keys.place)
      continue;
    ++orphans[keys.location];
    ++orphans[keys.place];
    orphans[asProduct(keys.location)] += isProduct(op);
  }
}

void Pairing::findStandIns() {
  // What a user takes in place of its result, and failing that, what is new where it stood.
  for (Id user = 0; user < partners.size(); ++user) {
    if (partners[user] == none)
      continue;
    const Structure::Ids &was = from.ir.ops[user].operands,
                         &is = to.ir.ops[partners[user]].operands;
    if (was.size() == is.size())
      for (auto [before, after] : llvm::zip(was, is))
        if (Id definer = from.ir.definerOf(before); definer != none && standIns[definer] == none)
          standIns[definer] = to.ir.definerOf(after);
  }
  Id next = 0;
  for (Id op = 0; op < partners.size(); ++op) {
    if (partners[op] != none) {
      next = partners[op] + 1;
      continue;
    }
    auto isFresh = [&](Id other) { return other < backwards.size() && backwards[other] == none; };
    if (standIns[op] == none && isFresh(next) && !(from.keys[op].place && to.keys[next].place))
      standIns[op] = next;
    next += isFresh(next) && isFresh(next + 1);
  }
}

static llvm::ArrayRef<Id> lookUp(const std::map<uint64_t, std::vector<Id>> &ops, uint64_t key) {
  auto found = ops.find(key);
  return found == ops.end() ? llvm::ArrayRef<Id>() : llvm::ArrayRef(found->second);
}

/// For an op that has a partner: others like it, as when a loop is peeled.
Pairing::Relatives Pairing::copiesOf(Id op) const {
  return {lookUp(fresh, named(from, op, from.keys[op].location))};
}

/// Where several ops of one location give way to several, the text cannot tell which became which.
Pairing::Relatives Pairing::freshWith(uint64_t key, const Counts &followed) const {
  auto countIn = [key](const Counts &counts) {
    auto found = counts.find(key);
    return found == counts.end() ? 1 : found->second;
  };
  llvm::ArrayRef<Id> ops = lookUp(fresh, key);
  return {ops, ops.size() > 1 && countIn(orphans) > countIn(followed)};
}

Pairing::Relatives Pairing::productHeirsOf(Id op) const {
  return isProduct(from.ir.ops[op]) ? freshWith(asProduct(from.keys[op].location), {})
                                    : Relatives();
}

Pairing::Relatives Pairing::heirsOf(Id op, const Counts &followed) const {
  const KeyedOps::Keys &keys = from.keys[op];
  for (uint64_t key : {keys.location, keys.place})
    if (Relatives found = freshWith(key, followed); !found.ops.empty())
      return found;
  for (llvm::ArrayRef<Id> found :
       {lookUp(all, keys.context), lookUp(all, named(from, op, keys.place))})
    if (!found.empty())
      return {found};
  if (standIns[op] != none)
    return {standIns[op], true};
  return {lookUp(all, keys.place), true};
}

Kin Pairing::follow(const Kin &ops) const {
  Kin next;
  auto add = [&](Id op, bool guess) { next.try_emplace(op, guess).first->second &= guess; };
  // Many ops may lead to one large group.
  llvm::DenseSet<std::pair<const Id *, int>> added;
  auto addAll = [&](const Relatives &others, bool guess) {
    if (added.insert({others.ops.data(), guess || others.guess}).second)
      for (Id other : others.ops)
        add(other, guess || others.guess);
  };
  Counts followed;
  for (auto [op, guess] : ops)
    if (partners[op] == none && !guess)
      for (uint64_t key : {from.keys[op].location, from.keys[op].place})
        ++followed[key];
  for (auto [op, guess] : ops) {
    if (partners[op] != none) {
      add(partners[op], guess || guessed[op]);
      addAll(copiesOf(op), guess);
    } else {
      addAll(heirsOf(op, followed), guess);
      addAll(productHeirsOf(op), guess);
    }
  }
  return next;
}

std::optional<std::pair<Id, bool>> Pairing::firstRelativeOf(Id op) const {
  if (partners[op] != none)
    return std::pair<Id, bool>(partners[op], guessed[op]);
  Relatives heirs = productHeirsOf(op);
  if (heirs.ops.empty())
    heirs = heirsOf(op);
  if (heirs.ops.empty())
    return std::nullopt;
  return std::pair(heirs.ops.front(), heirs.guess);
}

} // namespace tilescope
