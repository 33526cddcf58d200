// Both drivers print nested blocks: one for each op, and within it one for each pattern or fold. A
// line that starts with `**` tells what a pattern does, and one with `} ->` closes a block.
#include "core/text/events/DebugLog.h"

#include "core/text/Scanner.h"
#include "core/text/events/EventStream.h"

#include <unordered_map>

namespace tilescope {
namespace {

constexpr llvm::StringLiteral greedyOpening = "Processing operation : ",
                              conversionOpening = "Legalizing operation : ";

/// Takes off the tag that newer versions put first, as in `[greedy-rewriter:1] `, and any prefix
/// before that. A lit test has such lines in its comments.
bool takeTag(llvm::StringRef &line) {
  llvm::StringRef start = line.take_front(200);
  for (const char *tag : {"[greedy-rewriter", "[dialect-conversion", "[pattern-application"})
    if (size_t at = start.find(tag); at < start.find("// ")) {
      line = line.substr(at).split(']').second;
      return true;
    }
  return false;
}

/// The name and the address in `'arith.addi'(0x55bd8)`.
std::pair<llvm::StringRef, uint64_t> opIn(llvm::StringRef text) {
  uint64_t address = 0;
  text.split("(0x").second.split(')').first.getAsInteger(16, address);
  return {text.split('\'').second.split('\'').first, address};
}

/// Values are numbered anew after each rewrite.
std::string withoutValueNames(llvm::StringRef text) {
  std::string rest;
  const char *copied = text.begin();
  for (llvm::StringRef name; !(name = takeName<'%', '^'>(text)).empty(); copied = name.end())
    rest.append(copied, name.begin() + 1);
  return rest.append(copied, text.end());
}

class Converter {
public:
  ConvertedLog run(const DumpLog &log) && {
    writer.start(/*withReasons=*/true);
    readAll(log.preamble);
    for (const Dump &dump : log.dumps) {
      // The drivers print these in the middle of a pass.
      if (dump.header.pass != "Successful Folding" && dump.header.pass != "Pattern Application") {
        result.hasDumps = true;
        writer.dump(dump);
      }
      readAll(dump.chatter);
    }
    if (!open.empty() && open.back().kind == Kind::Pattern)
      announce(open.back());
    if (!result.hasDumps)
      writer.dump({.header = {.failed = sawError, .pass = "logged-passes"}});
    result.stream = std::move(writer.text);
    return std::move(result);
  }

private:
  enum class Kind : uint8_t { Op, Pattern, Fold };
  struct Subject {
    std::string name, text;
    uint64_t address = 0;
    bool converting = false;
  };
  struct Block {
    Kind kind;
    Subject op;
    std::string pattern, stuckOp;
    /// 0 until the stream has told of it.
    uint64_t number = 0;
    /// Whether it runs inside another pattern, and whether it has been seen to fire.
    bool nested = false, fired = false;
    llvm::json::Array reasons, made;
    std::vector<uint64_t> removed;
  };

  void readAll(llvm::StringRef chatter) {
    for (llvm::StringRef line : llvm::split(chatter, '\n')) {
      llvm::StringRef content = line;
      bool tagged = takeTag(content);
      if (read(content.trim()) || tagged || isEvent(line))
        continue;
      sawError |= line.contains("error: ");
      if (!line.empty() || open.empty())
        writer.line(line);
    }
  }

  /// Returns whether the line is a driver's.
  bool read(llvm::StringRef line) {
    bool followsOpening = std::exchange(justOpened, false);
    if (line.consume_front(greedyOpening))
      openOp(line, false);
    else if (line.consume_front(conversionOpening))
      openOp(line, true);
    else if (line.consume_front("* Pattern "))
      openAttempt(Kind::Pattern, line);
    else if (line == "* Fold {")
      openAttempt(Kind::Fold, "");
    else if (line.consume_front("} -> "))
      close(line.starts_with_insensitive("success"), line.split(" : ").second);
    else if (line.consume_front("** "))
      note(line.split(':').first.trim(), line.split(": ").second);
    else if (line.consume_front("Trying to match \""))
      nameThePattern(line.rsplit('"').first);
    else if (followsOpening && (line.starts_with("%") || line.starts_with("\"")))
      open.back().op.text = line;
    else
      return line.starts_with("//===--") || line.contains("\" result ");
    return true;
  }

  void nameThePattern(llvm::StringRef name) {
    if (!open.empty() && open.back().kind == Kind::Pattern && !open.back().number)
      open.back().pattern = name;
  }

  void openOp(llvm::StringRef line, bool converting) {
    bool nested = false;
    if (!open.empty()) {
      Block &outer = open.back();
      result.garbled |= outer.kind == Kind::Op;
      // Conversion goes on to legalize what a pattern has made before it closes that block.
      if (converting && outer.op.converting && outer.kind != Kind::Op)
        fire(outer);
      else if (outer.kind == Kind::Pattern)
        announce(outer);
      nested = outer.nested || !outer.fired;
    }
    auto [name, address] = opIn(line);
    open.push_back({Kind::Op, {name.str(), "", address, converting}, "", "", 0, nested});
    justOpened = true;
  }

  /// A fold that works in place leaves its block open.
  void dropOpenFold() {
    if (!open.empty() && open.back().kind == Kind::Fold && open.back().fired)
      open.pop_back();
  }

  void openAttempt(Kind kind, llvm::StringRef line) {
    dropOpenFold();
    auto [pattern, signature] = line.rsplit(": '");
    llvm::StringRef root = signature.split(" -> ").first;
    // The greedy driver takes a fold back if it can make no constant, after closing the op's block.
    if (lastFolded && lastFolded->op.name == root && (open.empty() || open.back().kind != Kind::Op))
      open.push_back(*std::exchange(lastFolded, std::nullopt));
    if (open.empty() || open.back().kind != Kind::Op ||
        (kind == Kind::Pattern && root != open.back().op.name)) {
      result.garbled |= begun;
      return;
    }
    open.push_back({kind, open.back().op, pattern.trim().str(), "", 0, open.back().nested});
  }

  void note(llvm::StringRef what, llvm::StringRef detail) {
    Block *within = open.empty() || open.back().kind == Kind::Op ? nullptr : &open.back();
    if (what == "Erase" || what == "Replace")
      within ? within->removed.push_back(opIn(detail).second) : retire(opIn(detail).second);
    else if (within && what == "Insert")
      within->made.push_back(eventText(opIn(detail).first));
    else if (within && what.ends_with("Failure"))
      within->reasons.push_back(eventText(detail));
  }

  void close(bool succeeded, llvm::StringRef message) {
    bool folded = message == "operation was folded";
    if (folded || message == "no matched legalization pattern")
      dropOpenFold();
    if (open.empty()) {
      // A log may start in the middle of a block.
      result.garbled |= begun;
      return;
    }
    Block &block = open.back();
    // This one closes nothing: the pattern's usual failure follows.
    if (block.kind == Kind::Pattern && message.starts_with("failed to legalize")) {
      block.stuckOp = opIn(message).first;
      return;
    }
    if (block.kind != Kind::Op) {
      endAttempt(block, succeeded, message);
    } else if (folded && !block.op.converting) {
      lastFolded = block;
      block.kind = Kind::Fold;
      fire(block);
    }
    open.pop_back();
    begun |= open.empty() && message != "pattern failed to match";
  }

  void endAttempt(Block &block, bool succeeded, llvm::StringRef message) {
    if (succeeded) {
      fire(block);
      llvm::for_each(block.removed, [&](uint64_t address) { retire(address); });
    } else if (block.fired && block.number &&
               (block.kind == Kind::Fold || !block.stuckOp.empty())) {
      writer.ended(block.number, TryEnd::Undone, {}, {}, block.stuckOp);
    } else if (block.kind == Kind::Pattern && message != "pattern was already applied") {
      announce(block);
      writer.ended(block.number, TryEnd::Declined, std::move(block.reasons));
    }
  }

  void announce(Block &block) {
    if (block.number)
      return;
    block.number = ++attempts;
    uint32_t op = idOf(block.op);
    if (block.kind == Kind::Fold)
      writer.emit("fold", {{"n", block.number}, {"op", op}});
    else
      writer.tried(block.number, op, block.pattern, block.op.name, {"nested", block.nested});
  }

  void fire(Block &block) {
    if (std::exchange(block.fired, true) || (block.kind == Kind::Fold && block.nested))
      return;
    announce(block);
    if (block.kind == Kind::Pattern)
      writer.ended(block.number, TryEnd::Fired, {}, std::move(block.made));
  }

  /// Passes without patterns free ops without a word, so an address alone names no op.
  uint32_t idOf(const Subject &op) {
    std::string shape = op.name + withoutValueNames(op.text);
    if (auto found = known.find(op.address); found != known.end() && found->second.first == shape)
      return found->second.second;
    retire(op.address);
    return (known[op.address] = {shape, writer.newOp(op.name, op.text, true)}).second;
  }

  void retire(uint64_t address) {
    if (auto found = known.find(address); found != known.end()) {
      writer.emit("gone", {{"op", found->second.second}});
      known.erase(found);
    }
  }

  EventWriter writer;
  ConvertedLog result;
  std::vector<Block> open;
  std::optional<Block> lastFolded;
  std::unordered_map<uint64_t, std::pair<std::string, uint32_t>> known;
  uint64_t attempts = 0;
  bool justOpened = false, begun = false, sawError = false;
};

} // namespace

bool holdsDebugOutput(llvm::StringRef text) {
  constexpr llvm::StringLiteral shared = "ing operation : '";
  for (size_t at = 0; (at = text.find(shared, at)) != llvm::StringRef::npos;) {
    llvm::StringRef line = text.substr(text.take_front(at).rfind('\n') + 1).split('\n').first;
    at = line.end() - text.begin();
    takeTag(line);
    if (line = line.trim(); line.starts_with(greedyOpening) || line.starts_with(conversionOpening))
      return true;
  }
  return false;
}

ConvertedLog eventsOfDebugLog(const DumpLog &log) { return Converter().run(log); }

} // namespace tilescope
