#include "core/text/events/ActionLog.h"

#include "core/text/Scanner.h"
#include "core/text/events/EventStream.h"
#include "core/text/logs/PassOrder.h"
#include "core/text/structure/Structure.h"

#include "llvm/ADT/StringSet.h"

namespace tilescope {
namespace {

struct LoggedTry {
  llvm::StringRef pattern, op;
  uint64_t number;
  bool converting;
};
/// What one pass tried on one of the ops that it ran on.
using PassRun = std::vector<LoggedTry>;

/// Parts `Name<(anonymous namespace)::T> (%0 = op)` before the op.
std::pair<llvm::StringRef, llvm::StringRef> splitPatternAndOp(llvm::StringRef text) {
  size_t at = 0;
  for (int depth = 0; at < text.size() && (depth > 0 || !text.substr(at).starts_with(" (")); ++at)
    depth += llvm::StringRef("<(").contains(text[at]) - llvm::StringRef(">)").contains(text[at]);
  return {text.take_front(at), text.substr(at + 2).rsplit(")`").first};
}

std::vector<PassRun> readRuns(llvm::StringRef actions) {
  enum Kind : uint8_t { Pass, Conversion, Pattern, Other };
  std::vector<PassRun> runs;
  std::vector<Kind> open;
  uint64_t count = 0;
  for (llvm::StringRef record : llvm::split(actions, "\n[thread ")) {
    llvm::StringRef line = record.split('\n').first;
    size_t start = line.find(") Action ");
    if (start == llvm::StringRef::npos) {
      if (line.contains("] completed `") && !open.empty())
        open.pop_back();
      continue;
    }
    llvm::StringRef action = record.substr(start).split("Action ").second;
    Kind kind = action.starts_with("apply-conversion") ? Conversion : Other;
    if (action.consume_front("`pass-execution` running `")) {
      kind = action.split('`').first.ends_with("OpToOpPassAdaptor") ? Other : Pass;
      if (kind == Pass && !llvm::is_contained(open, Pass))
        runs.emplace_back();
    } else if (action.consume_front("`apply-pattern pattern: ")) {
      kind = Pattern;
      ++count;
      auto [pattern, op] = splitPatternAndOp(action);
      bool converting = llvm::is_contained(open, Conversion);
      // Conversion legalizes a pattern's new ops within that pattern's action.
      bool nested = llvm::is_contained(open, Pattern);
      if (nested && !runs.empty() && !runs.back().empty())
        runs.back().back().number = count;
      else if (llvm::is_contained(open, Pass))
        runs.back().push_back({pattern, op, count, converting});
    }
    open.push_back(kind);
  }
  return runs;
}

llvm::StringRef nameOfOp(llvm::StringRef text) {
  if (text.starts_with("%"))
    text = text.split(" = ").second;
  return text.starts_with("\"") ? unquoted(stringAt(text)) : wordAt(text);
}

llvm::StringRef locationOfOp(llvm::StringRef text) {
  return text.rsplit(" loc(").second.rsplit(')').first;
}

/// All that the logs have to tell an op by.
std::string keyOf(llvm::StringRef name, llvm::StringRef location) {
  return (name + " " + location).str();
}

class Converter {
public:
  std::string run(llvm::StringRef actions, const DumpLog &log) && {
    std::vector<PassRun> runs = readRuns(actions);
    InnerDumps inner = orderByPass(log).inner;
    std::vector<const Dump *> dumps;
    for (const Dump &dump : log.dumps)
      if (!inner.contains(&dump))
        dumps.push_back(&dump);

    writer.start(/*withReasons=*/false);
    auto next = runs.begin();
    for (auto [index, dump] : llvm::enumerate(dumps)) {
      writer.dump(*dump);
      if (index == 0 || (!dump->header.before && !dump->header.failed))
        listOps(*dump);
      else if (dump->header.before && next != runs.end())
        writeRun(*next++, *dump, index + 1 < dumps.size() ? dumps[index + 1] : nullptr);
      writer.line(dump->chatter);
    }
    return std::move(writer.text);
  }

private:
  uint32_t idOf(llvm::StringRef name, llvm::StringRef location) {
    auto [entry, isNew] = ops.try_emplace(keyOf(name, location));
    if (isNew)
      entry->second = writer.newOp(name, ("op loc(" + location + ")").str(), false);
    return entry->second;
  }

  void listOps(const Dump &dump) {
    Structure ir = readStructure(dump.op);
    llvm::json::Array ids, lines;
    for (const Structure::Op &op : ir.ops)
      if (op.line) {
        ids.push_back(idOf(op.name, op.location));
        lines.push_back(op.line - 1);
      }
    writer.emit("lines", {{"ops", std::move(ids)}, {"lines", std::move(lines)}});
  }

  void writeRun(const PassRun &run, const Dump &before, const Dump *after) {
    bool succeeded = after && !after->header.before && !after->header.failed;
    bool unchanged = succeeded && before.body == after->body;
    llvm::StringSet<> staying;
    if (succeeded && !unchanged && llvm::any_of(run, std::mem_fn(&LoggedTry::converting)))
      for (Structure ir = readStructure(after->op); const Structure::Op &op : ir.ops)
        staying.insert(keyOf(op.name, op.location));

    // A driver takes up an op, and tries one pattern after another until one fires.
    llvm::StringSet<> triedInVisit;
    for (auto [index, tried] : llvm::enumerate(run)) {
      triedInVisit.insert(tried.pattern);
      const LoggedTry *next = index + 1 < run.size() ? &run[index + 1] : nullptr;
      bool visitGoesOn = next && next->op == tried.op && !triedInVisit.contains(next->pattern) &&
                         !next->pattern.empty();
      if (!visitGoesOn)
        triedInVisit.clear();
      llvm::StringRef name = nameOfOp(tried.op), location = locationOfOp(tried.op);
      TryEnd ending = TryEnd::Unknown;
      if (visitGoesOn || unchanged)
        ending = TryEnd::Declined;
      else if (tried.converting && succeeded && !staying.contains(keyOf(name, location)))
        ending = TryEnd::Fired;

      writer.tried(tried.number, idOf(name, location), tried.pattern, name,
                   {"converting", tried.converting});
      writer.ended(tried.number, ending);
    }
  }

  EventWriter writer;
  llvm::StringMap<uint32_t> ops;
};

} // namespace

std::string eventsOfActionLog(llvm::StringRef actions, const DumpLog &dumps) {
  return Converter().run(actions, dumps);
}

} // namespace tilescope
