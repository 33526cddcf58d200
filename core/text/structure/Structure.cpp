#include "core/text/structure/Structure.h"

#include "core/base/Error.h"
#include "core/text/Limits.h"
#include "core/text/Scanner.h"
#include "core/text/structure/Pieces.h"
#include "core/text/structure/Syntax.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {

bool Structure::Op::hasAttribute(llvm::StringRef key) const {
  return llvm::is_contained(llvm::make_first_range(attributes), key);
}

Structure::Id Structure::opAt(uint32_t line) const {
  // An op that its parent's syntax hides has the parent's line, so lines need not ascend.
  Id found = none;
  for (auto [id, op] : llvm::enumerate(ops))
    if (op.line && op.line <= line && (found == none || op.line > ops[found].line))
      found = id;
  return found;
}

namespace {

using llvm::StringRef;
using Id = Structure::Id;
constexpr Id none = Structure::none;

/// A value's name within an op. Whether it is an operand, or an argument of a region that follows,
/// shows only later.
struct Mention {
  StringRef name;
  /// The 1 of `%5#1`.
  uint32_t number = 0;
  uint32_t line = 0;
  /// The text after it.
  StringRef after;
  bool inBrackets = false;
  /// Whether it is the `%zero` of `%sum = %zero`.
  bool isInitial = false;
  Id op = none;
};

/// What is known of the op that is being read.
struct Statement {
  Id op = none;
  size_t indent = 0;
  llvm::SmallVector<char, 16> open;
  llvm::SmallVector<Mention> mentions;
  const char *start = nullptr, *end = nullptr, *headEnd = nullptr, *dictionary = nullptr;
  StringRef lastToken, afterColon, afterArrow, firstSymbol;
  uint32_t regions = 0;
};

/// The names of one region.
struct Scope {
  /// Each with what it meant outside.
  std::vector<std::pair<StringRef, std::pair<Id, uint32_t>>> defined;
  /// Uses that come before their definition.
  std::vector<Mention> early;
  llvm::StringMap<Id> labels;
  std::vector<std::pair<Id, StringRef>> branches;
};

class Reader {
public:
  explicit Reader(StringRef text) : rest(text), lineStart(text.begin()), size(text.size()) {}

  Structure run() && {
    ir.ops.push_back({.name = "builtin.module"});
    readRegion(0, 0, {});
    ir.ops.front().end = ir.ops.size();
    return std::move(ir);
  }

private:
  void complain(uint32_t at, const llvm::Twine &what) {
    if (ir.flaw.empty())
      ir.flaw = formatText("line {0} {1}", at, what.str());
  }

  /// Moves to `later`, which is the end of `rest`.
  void moveTo(StringRef later) {
    for (const char *at = rest.begin();
         (at = findAnyOf<'\n'>(at, later.begin())) < later.begin();) {
      ++line;
      lineStart = ++at;
      firstOnLine = true;
    }
    rest = later;
  }

  StringRef take(size_t length) {
    StringRef taken = rest.take_front(length);
    moveTo(rest.drop_front(taken.size()));
    firstOnLine = false;
    return taken;
  }

  /// False at the end of the text.
  bool skipSpace() {
    moveTo(withoutLeadingSpace(rest));
    if (firstOnLine)
      indent = rest.begin() - lineStart;
    return !rest.empty();
  }

  /// Takes a pair of brackets, and returns their inside.
  StringRef takeBracketed() {
    StringRef whole = bracketedAt(rest);
    if (whole.empty())
      complain(line, "opens a bracket that is never closed");
    return whole.empty() ? take(rest.size()) : take(whole.size()).drop_front().drop_back();
  }

  void define(StringRef name, Id first, uint32_t count) {
    scopes.back().defined.emplace_back(name, std::exchange(visible[name], {first, count}));
  }

  Id lookUp(const Mention &mention) const {
    auto [first, count] = visible.lookup(mention.name);
    return mention.number < count ? first + mention.number : none;
  }

  void use(const Mention &mention) {
    Id value = lookUp(mention);
    if (value == none)
      return scopes.back().early.push_back(mention);
    ir.ops[mention.op].operands.push_back(value);
    ir.values[value].used = true;
  }

  void addArgument(Id id, Structure::Value value, StringRef after) {
    after = withoutLeadingSpace(after);
    if (after.consume_front(":"))
      value.type = typeAt(withoutLeadingSpace(after));
    value.shownName = value.name;
    value.op = ir.blocks[id].owner;
    value.block = id;
    ir.blocks[id].arguments.push_back(ir.values.size());
    define(value.name, ir.values.size(), 1);
    ir.values.push_back(value);
  }

  Id addBlock(Id owner, uint32_t region, bool isEntry) {
    ir.ops[owner].blocks.push_back(ir.blocks.size());
    ir.blocks.push_back({owner, region, isEntry});
    return ir.blocks.size() - 1;
  }

  /// Returns the block that the label starts.
  Id readLabel(Id block) {
    if (!ir.blocks[block].ops.empty() || !scopes.back().labels.empty())
      block = addBlock(ir.blocks[block].owner, ir.blocks[block].region, false);
    uint32_t labelLine = line;
    scopes.back().labels[take(std::max<size_t>(nameAt(rest).size(), 1))] = block;
    if (skipSpace() && rest.front() == '(')
      for (StringRef each : splitAtCommas(takeBracketed()))
        addArgument(block, {.name = nameAt(each), .line = labelLine},
                    each.drop_front(nameAt(each).size()));
    if (skipSpace() && rest.front() == ':')
      take(1);
    return block;
  }

  void readAlias() {
    StringRef name = take(std::max<size_t>(nameAt(rest).size(), 1));
    if (!skipSpace() || take(1) != "=" || !skipSpace())
      return complain(line, "starts no op");
    const char *start = rest.begin(), *end = start;
    for (bool awaited = true; skipSpace() && (awaited || !firstOnLine); end = rest.begin()) {
      bool opens = StringRef("([{<").contains(rest.front());
      StringRef token = opens ? takeBracketed() : take(tokenLength());
      awaited = !opens && (token == ":" || token == "->");
    }
    ir.aliases[name] = StringRef(start, end - start);
  }

  /// With the value that it starts from, or `none`.
  using Argument = std::pair<Mention, Id>;

  /// Reads up to the `}` that ends the region, and takes that.
  void readRegion(Id owner, uint32_t region, llvm::ArrayRef<Argument> arguments) {
    uint32_t firstLine = line;
    scopes.emplace_back();
    Id block = addBlock(owner, region, true);
    for (const auto &[mention, initial] : arguments)
      addArgument(block,
                  {.name = mention.name,
                   .type = initial == none ? "" : ir.values[initial].type,
                   .line = ir.ops[owner].line,
                   .initial = initial},
                  mention.after);
    if (scopes.size() > nestingLimit) {
      complain(line, "nests deeper than the limit");
      take(rest.size());
    }
    while (skipSpace() && (rest.front() != '}' || owner == 0)) {
      if (rest.starts_with("{-#"))
        take(std::min(rest.find("#-}"), rest.size()) + 3);
      else if (rest.front() == '^')
        block = readLabel(block);
      else if (rest.front() == '#' || rest.front() == '!')
        readAlias();
      else
        readOp(block);
    }
    if (owner != 0 && take(1).empty())
      complain(firstLine, "opens a region that is never closed");
    leaveScope();
  }

  void leaveScope() {
    for (const Mention &mention : std::exchange(scopes.back().early, {}))
      use(mention);
    Scope scope = std::move(scopes.back());
    scopes.pop_back();
    for (auto [op, label] : scope.branches)
      if (auto found = scope.labels.find(label); found != scope.labels.end())
        ir.blocks[found->second].predecessors.push_back(op);
    for (const auto &[name, outer] : llvm::reverse(scope.defined))
      visible[name] = outer;
    if (!scopes.empty())
      llvm::append_range(scopes.back().early, scope.early);
    else if (!scope.early.empty())
      complain(scope.early.front().line,
               "uses " + scope.early.front().name + ", which is never defined");
  }

  StringRef fullName(StringRef name, Id parent) {
    if (name.contains('.'))
      return name;
    bool isBuiltin = name == "module" || name == "unrealized_conversion_cast";
    StringRef dialect = isBuiltin ? "builtin" : ir.ops[parent].name.split('.').first;
    return StringRef((dialect + "." + name).str()).copy(ir.strings);
  }

  void addResults(Id op, llvm::ArrayRef<ResultGroup> groups) {
    for (const ResultGroup &group : groups) {
      if (ir.values.size() + group.count > size + (1 << 16))
        return complain(line, "has more results than the text could use");
      for (uint32_t number = 0; number < group.count; ++number) {
        StringRef name = group.name;
        if (group.count > 1)
          name = StringRef(formatText("{0}#{1}", name, number)).copy(ir.strings);
        ir.ops[op].results.push_back(ir.values.size());
        ir.values.push_back({.name = name, .shownName = name, .op = op, .line = ir.ops[op].line});
      }
    }
  }

  void readOp(Id block) {
    Statement statement{.op = Id(ir.ops.size()), .indent = indent};
    uint32_t firstLine = line;
    llvm::SmallVector<ResultGroup, 2> groups;
    if (StringRef after = rest; takeResults(after, groups))
      moveTo(withoutLeadingSpace(after));
    statement.start = rest.begin();
    StringRef name = take((rest.starts_with("\"") ? stringAt(rest) : wordAt(rest)).size());
    bool standsAlone = name.contains('.') || name.contains("module") || scopes.size() > 1;
    if (name.empty() || !standsAlone) {
      complain(firstLine, "starts no op");
      take(rest.find('\n'));
      return;
    }
    Id parent = ir.blocks[block].owner, firstResult = ir.values.size();
    ir.blocks[block].ops.push_back(statement.op);
    ir.ops.push_back({.name = name.starts_with("\"") ? unquoted(name) : fullName(name, parent),
                      .parent = parent,
                      .line = firstLine});
    addResults(statement.op, groups);

    statement.end = rest.begin();
    while (skipSpace() && !endsHere(statement))
      readToken(statement);
    if (!statement.open.empty())
      complain(firstLine, "opens a bracket that is never closed");
    finish(statement);
    Id endOfResults = firstResult + ir.ops[statement.op].results.size();
    for (const ResultGroup &group : groups)
      if (group.count <= endOfResults - firstResult)
        define(group.name, std::exchange(firstResult, firstResult + group.count), group.count);
  }

  bool endsHere(const Statement &statement) const {
    if (!statement.open.empty())
      return false;
    if (!firstOnLine && rest.front() != '%')
      return rest.front() == '}';
    bool awaited = llvm::is_contained({",", ":", "=", "->"}, statement.lastToken);
    return rest.front() == '}' || startsStatement(rest, {firstOnLine, indent > statement.indent,
                                                         awaited, statement.regions > 0});
  }

  size_t tokenLength() const {
    if (rest.starts_with("->") || rest.starts_with("<="))
      return 2;
    StringRef token = rest.front() == '"'             ? stringAt(rest)
                      : isWordCharacter(rest.front()) ? rest.take_while(isWordCharacter)
                                                      : nameAt(rest);
    return std::max<size_t>(token.size(), 1);
  }

  void readToken(Statement &statement) {
    auto &open = statement.open;
    if (rest.starts_with("loc(")) {
      take(3);
      StringRef location = takeBracketed();
      if (open.empty())
        ir.ops[statement.op].location = location;
      return;
    }
    bool mayHoldRegion = open.empty() || (open.size() == 1 && open.front() == '(');
    if (rest.front() == '{' && mayHoldRegion && startsRegion(rest, statement.lastToken))
      return enterRegion(statement);

    StringRef token = take(tokenLength());
    if (token.size() == 1)
      notePunctuation(statement, token);
    else if (token == "->" && open.empty())
      statement.afterArrow = rest;
    else if (token.front() == '%')
      noteValue(statement, token);
    else if (token.front() == '^')
      scopes.back().branches.emplace_back(statement.op, token);
    else if (token.front() == '@' && open.empty() && statement.firstSymbol.empty() &&
             statement.mentions.empty() && statement.regions == 0)
      statement.firstSymbol = unquoted(token);
    statement.lastToken = token;
    statement.end = rest.begin();
  }

  void noteValue(Statement &statement, StringRef name) {
    uint32_t number = 0;
    if (rest.starts_with("#") && llvm::to_integer(nameAt(rest).substr(1), number, 10))
      take(nameAt(rest).size());
    statement.mentions.push_back({name, number, line, rest, !statement.open.empty(),
                                  statement.lastToken == "=", statement.op});
  }

  void notePunctuation(Statement &statement, StringRef token) {
    auto &open = statement.open;
    switch (char c = token.front()) {
    case ':':
      if (open.empty())
        statement.afterColon = rest;
      break;
    case '<':
      // With space on both sides it compares.
      if (statement.end == token.begin() || !rest.starts_with(" "))
        open.push_back(c);
      break;
    case '{':
      if (open.empty() || (open.size() == 1 && statement.lastToken == "<"))
        statement.dictionary = token.end();
      [[fallthrough]];
    case '(':
    case '[':
      open.push_back(c);
      break;
    case '>':
      if (!open.empty() && open.back() == '<')
        open.pop_back();
      break;
    case ')':
    case ']':
    case '}':
      while (!open.empty() && open.back() == '<')
        open.pop_back();
      if (open.empty() || StringRef("([{").find(open.pop_back_val()) != StringRef(")]}").find(c))
        complain(line, "closes a bracket that is not open");
      if (statement.dictionary && !llvm::is_contained(llvm::ArrayRef(open).take_front(2), '{'))
        addAttributes(statement.op, std::exchange(statement.dictionary, nullptr), token.begin());
      break;
    default:
      break;
    }
  }

  void addAttributes(Id op, const char *start, const char *end) {
    for (StringRef entry : splitAtCommas(StringRef(start, end - start))) {
      StringRef key = entry.starts_with("\"") ? stringAt(entry) : wordAt(entry);
      if (!key.empty())
        ir.ops[op].attributes.emplace_back(unquoted(key),
                                           entry.substr(key.size()).ltrim(" \t\r\n="));
    }
  }

  /// A name in front of a region is one of its arguments if it is bound there or means nothing yet.
  bool isArgument(const Statement &statement, const Mention &mention) const {
    StringRef after = withoutLeadingSpace(mention.after);
    if (mention.isInitial || mention.number)
      return false;
    if (after.starts_with("=") || (!statement.firstSymbol.empty() && after.starts_with(":")))
      return true;
    bool mayComeLater = !scopes.back().labels.empty() && !mention.inBrackets;
    return lookUp(mention) == none && !mayComeLater;
  }

  void enterRegion(Statement &statement) {
    llvm::SmallVector<Argument> arguments;
    for (auto [index, mention] : llvm::enumerate(statement.mentions)) {
      if (!isArgument(statement, mention)) {
        use(mention);
        continue;
      }
      bool bound = index + 1 < statement.mentions.size() &&
                   statement.mentions[index + 1].isInitial &&
                   withoutLeadingSpace(mention.after).starts_with("=");
      arguments.emplace_back(mention, bound ? lookUp(statement.mentions[index + 1]) : none);
    }
    statement.mentions.clear();
    if (!statement.headEnd)
      statement.headEnd = statement.end;
    take(1);
    readRegion(statement.op, statement.regions++, arguments);
    statement.lastToken = "}";
  }

  void finish(const Statement &statement) {
    Structure::Op &op = ir.ops[statement.op];
    op.end = ir.ops.size();
    op.head = {statement.start,
               size_t((statement.headEnd ? statement.headEnd : statement.end) - statement.start)};
    // A function without a body may still name its arguments.
    bool declares = op.name.ends_with(".func");
    if (!declares)
      for (const Mention &mention : statement.mentions)
        use(mention);
    if (declares || statement.regions > 0)
      op.symbol = statement.firstSymbol;
    for (auto [key, value] : op.attributes)
      if (key == "sym_name")
        op.symbol = unquoted(value);
    assignTypes(ir, statement.op, statement.afterColon, statement.afterArrow);
    assignRole(ir, statement.op);
  }

  Structure ir;
  StringRef rest;
  const char *lineStart;
  size_t size;
  uint32_t line = 1;
  bool firstOnLine = true;
  size_t indent = 0;
  std::vector<Scope> scopes;
  /// By name, the first of its values and their number.
  llvm::StringMap<std::pair<Id, uint32_t>> visible;
};

} // namespace

Structure readStructure(llvm::StringRef text) { return Reader(text).run(); }

} // namespace tilescope
