#include "core/text/structure/Syntax.h"

#include "core/text/Scanner.h"
#include "core/text/structure/Pieces.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {

using llvm::StringRef;
using Types = llvm::SmallVector<StringRef, 2>;

bool takeResults(StringRef &text, llvm::SmallVectorImpl<ResultGroup> &results) {
  size_t before = results.size();
  for (StringRef rest = text; rest.starts_with("%") && !nameAt(rest).empty();) {
    ResultGroup &group = results.emplace_back(ResultGroup{nameAt(rest)});
    rest = withoutLeadingSpace(rest.drop_front(group.name.size()));
    if (rest.consume_front(":")) {
      rest = rest.ltrim();
      if (rest.consumeInteger(10, group.count))
        break;
    }
    rest = withoutLeadingSpace(rest);
    if (rest.consume_front("=")) {
      text = rest;
      return true;
    }
    if (!rest.consume_front(","))
      break;
    rest = withoutLeadingSpace(rest);
  }
  results.truncate(before);
  return false;
}

static bool endsBlock(StringRef name) {
  return name.ends_with("return") || name.ends_with("yield") || name.ends_with("terminator");
}

/// An op may leave out the dialect of the op around it, and then looks like a keyword.
static bool isBareOp(StringRef word, StringRef after, const Standing &standing) {
  if (llvm::is_contained({"return", "call", "call_indirect", "module"}, word))
    return true;
  if (standing.indented || after.starts_with("<") || after.ltrim(" \t").starts_with("=") ||
      llvm::is_contained({"ins", "outs", "else", "do", "case", "default", "attributes", "iter_args",
                          "shared_outs", "loc", "to", "into", "step"},
                         word))
    return false;
  return !standing.afterRegion || !after.starts_with("(");
}

bool startsStatement(StringRef text, const Standing &standing) {
  if (llvm::SmallVector<ResultGroup, 2> results; !standing.awaited && takeResults(text, results)) {
    text = withoutLeadingSpace(text);
    StringRef word = wordAt(text);
    return text.starts_with("\"") || word.contains('.') || (standing.firstOnLine && !word.empty());
  }
  if (!standing.firstOnLine || standing.awaited)
    return false;
  switch (text.front()) {
  case '^':
    return true;
  case '{':
    return text.starts_with("{-#");
  case '#':
  case '!':
    return text.drop_front(nameAt(text).size()).ltrim().starts_with("=");
  case '"':
    return text.drop_front(stringAt(text).size()).ltrim().starts_with("(");
  default:
    StringRef word = wordAt(text);
    return word.contains('.') ||
           (!word.empty() && isBareOp(word, text.drop_front(word.size()), standing));
  }
}

bool startsRegion(StringRef text, StringRef wordBefore) {
  StringRef first = withoutLeadingSpace(text.drop_front());
  if (wordBefore == "attributes" || first.empty())
    return false;
  bool onNewLine = text.take_front(first.begin() - text.begin()).contains('\n');
  if (llvm::SmallVector<ResultGroup, 2> results; takeResults(first, results))
    return !withoutLeadingSpace(first).starts_with("%");
  if (first.front() == '^' || first.front() == '}')
    return first.front() == '^' || onNewLine;
  StringRef name = first.front() == '"' ? stringAt(first) : wordAt(first);
  StringRef next = withoutLeadingSpace(first.drop_front(name.size()));
  if (name.empty() || next.starts_with("=") || next.starts_with(","))
    return false;
  // One word is a unit attribute, or an op without operands.
  if (next.starts_with("}"))
    return endsBlock(name) || name.contains(".apply_") || name == "module" ||
           (onNewLine && name.contains('.'));
  return true;
}

/// Takes `a, b` or `(a, b)` from the front of `text`. A function type in the list is left empty.
static Types takeTypes(StringRef &text) {
  Types types;
  text = withoutLeadingSpace(text);
  if (text.starts_with("(")) {
    StringRef list = bracketedAt(text);
    text = withoutLeadingSpace(text.drop_front(list.size()));
    for (StringRef each : splitAtCommas(list.substr(1).drop_back(!list.empty())))
      types.push_back(typeAt(each));
    return types;
  }
  do {
    text = withoutLeadingSpace(text);
    // A dialect may leave out the name of a type that its op always takes.
    StringRef type = text.starts_with("<") ? bracketedAt(text) : typeAt(text);
    if (type.empty())
      break;
    types.push_back(type);
    text = withoutLeadingSpace(text.drop_front(type.size()));
  } while (text.consume_front(",") || text.consume_front("*"));
  return types;
}

/// Whether the one type that the op states is that of its result.
static bool statesItsResult(StringRef name) {
  auto [dialect, rest] = name.split('.');
  if (dialect == "arith" || dialect == "math")
    return !rest.starts_with("cmp") && !rest.starts_with("is");
  return llvm::is_contained({"tensor.empty", "memref.alloc", "memref.alloca", "memref.get_global",
                             "ub.poison", "llvm.mlir.constant", "llvm.mlir.undef",
                             "llvm.mlir.poison", "llvm.mlir.zero"},
                            name);
}

void assignTypes(Structure &ir, Structure::Id id, StringRef afterColon, StringRef afterArrow) {
  Structure::Op &op = ir.ops[id];
  Types results;
  op.types = takeTypes(afterColon);
  StringRef joint = afterColon.starts_with("->") ? "->" : wordAt(afterColon);
  if (llvm::is_contained({"->", "to", "into", "from"}, joint)) {
    afterColon = afterColon.drop_front(joint.size());
    Types later = takeTypes(afterColon);
    results = joint == "from" ? op.types : later;
    llvm::append_range(op.types, later);
  } else if (!afterArrow.empty()) {
    results = takeTypes(afterArrow);
  } else if (statesItsResult(op.name)) {
    results = op.types;
  }
  // Its type is the whole of a function type.
  if (results.size() != op.results.size() || op.name == "func.constant")
    return;
  for (auto [result, type] : llvm::zip(op.results, results))
    ir.values[result].type = type.starts_with("<") ? "" : type;
}

/// `4` for `arith.constant 4 : index`, and for `llvm.mlir.constant(4 : i32)`.
static StringRef numberIn(StringRef head) {
  StringRef number = head.drop_front(wordAt(head).size()).ltrim(" (").take_until([](char c) {
    return llvm::isSpace(c) || c == ')';
  });
  bool isNumber = !number.empty() && (llvm::isDigit(number.front()) || number.front() == '-');
  return isNumber || number == "true" || number == "false" ? number : "";
}

void assignRole(Structure &ir, Structure::Id id) {
  using Role = Structure::Role;
  Structure::Op &op = ir.ops[id];
  StringRef last = op.name.rsplit('.').second;
  if (op.blocks.empty()) {
    if (op.operands.empty() && op.results.empty() && endsBlock(op.name))
      op.role = Role::IdleEnd;
    if (op.operands.empty() && op.results.size() == 1 &&
        llvm::is_contained({"constant", "const", "empty", "poison", "undef", "zero"}, last)) {
      op.role = Role::Leaf;
      op.constant = numberIn(op.head);
    }
    return;
  }
  if (!op.symbol.empty()) {
    StringRef afterSymbol = op.head.substr(op.symbol.end() - op.head.begin()).ltrim("\" ");
    if (op.hasAttribute("function_type") || afterSymbol.starts_with("("))
      op.role = Role::Function;
    return;
  }
  bool loops = last.starts_with("for") || last.ends_with("loop") || last.ends_with("while") ||
               last == "parallel";
  if (loops || last == "if" || last.ends_with("switch") || last == "execute_region")
    op.role = Role::ControlFlow;
  if (!loops || op.results.empty())
    return;
  // The counters come first.
  llvm::ArrayRef<Structure::Id> arguments = ir.blocks[op.blocks.front()].arguments;
  for (Structure::Id argument : arguments.take_back(op.results.size()))
    ir.values[argument].carried = true;
}

} // namespace tilescope
