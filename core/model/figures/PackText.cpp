#include "core/base/Error.h"
#include "core/model/figures/Packing.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <set>

namespace tilescope {
namespace {

struct Entry {
  int64_t value;
  bool bracketed;
};
using List = std::vector<Entry>;

bool take(llvm::StringRef &text, llvm::StringRef token) {
  text = text.ltrim();
  return text.consume_front(token);
}

std::optional<List> parseList(llvm::StringRef &text) {
  List list;
  if (!take(text, "=") || !take(text, "["))
    return std::nullopt;
  while (!take(text, "]")) {
    if (!list.empty() && !take(text, ","))
      return std::nullopt;
    Entry &entry = list.emplace_back(Entry{0, take(text, "[")});
    text = text.ltrim();
    if (text.consumeInteger(10, entry.value) || (entry.bracketed && !take(text, "]")))
      return std::nullopt;
  }
  return list;
}

llvm::Error checkDimensions(const List &list, llvm::StringRef key, size_t rank) {
  std::set<int64_t> seen;
  for (const Entry &entry : list)
    if (entry.value < 0 || entry.value >= int64_t(rank) || !seen.insert(entry.value).second)
      return makeError("{0} takes different dimensions below {1}, and has {2}", key, rank,
                       entry.value);
  return llvm::Error::success();
}

llvm::Expected<Packing> parsePacking(llvm::StringRef text, size_t rank) {
  llvm::StringMap<List> lists;
  while (!(text = text.ltrim(" \t\r\n,")).empty()) {
    llvm::StringRef key = text.take_until([](char c) { return c == '=' || llvm::isSpace(c); });
    if (key != "inner_dims_pos" && key != "inner_tiles" && key != "outer_dims_perm")
      return makeError("expected inner_dims_pos, inner_tiles or outer_dims_perm, not '{0}'", key);
    text = text.drop_front(key.size());
    std::optional<List> list = parseList(text);
    if (!list)
      return makeError("expected a list such as '= [0, 1]' after {0}", key);
    lists[key] = *list;
  }
  const List &dimensions = lists["inner_dims_pos"], &tiles = lists["inner_tiles"];
  const List &order = lists["outer_dims_perm"];
  if (dimensions.size() != tiles.size())
    return makeError("inner_dims_pos has {0} entries, but inner_tiles has {1}", dimensions.size(),
                     tiles.size());
  if (!order.empty() && order.size() != rank)
    return makeError("outer_dims_perm has {0} entries for rank {1}", order.size(), rank);
  for (const char *key : {"inner_dims_pos", "outer_dims_perm"})
    if (llvm::Error error = checkDimensions(lists[key], key, rank))
      return error;

  Packing packing;
  for (auto [dimension, tile] : llvm::zip(dimensions, tiles)) {
    if (tile.value < 1 || tile.value > largestTile)
      return makeError("a tile's size is from 1 to {0}, not {1}", largestTile, tile.value);
    packing.tiles.push_back({uint32_t(dimension.value), tile.value, tile.bracketed});
  }
  for (size_t place = 0; place < rank; ++place)
    packing.outerOrder.push_back(order.empty() ? place : order[place].value);
  return packing;
}

} // namespace

llvm::Expected<PackFigure> parsePackFigure(llvm::StringRef text, llvm::ArrayRef<int64_t> shape) {
  if (shape.empty())
    return makeError("packing needs the shape of its source, such as 64x48");
  auto [parameters, type] = text.split(':');
  type = type.trim().empty() ? "f32" : type.trim();
  PackChain chain{.name = "source", .elementType = type.str()};
  if (type.drop_while(llvm::isAlpha).take_while(llvm::isDigit).getAsInteger(10, chain.elementBits))
    return makeError("expected an element type such as bf16 after the colon, not '{0}'", type);

  PackFigure figure;
  for (auto [place, extent] : llvm::enumerate(shape)) {
    figure.dimensions.push_back({std::to_string(place), extent});
    chain.dimensions.push_back(place);
  }
  size_t rank = shape.size();
  for (llvm::StringRef part : llvm::split(parameters.rtrim("; \t\r\n"), ';')) {
    if (chain.packings.size() == longestPackChain)
      return makeError("at most {0} packings are drawn", longestPackChain);
    if (llvm::Error error = parsePacking(part, rank).moveInto(chain.packings.emplace_back()))
      return error;
    chain.packings.back().name = chain.packings.size() == 1 ? "packed" : "repacked";
    rank += chain.packings.back().tiles.size();
  }
  if (llvm::Error error = levelsOf(figure, chain).takeError())
    return error;
  figure.chains = {chain};
  return figure;
}

} // namespace tilescope
