#include "core/text/events/Journal.h"

#include "core/text/PatternWords.h"

namespace tilescope {

using llvm::json::Object;

static std::string textOf(const Object &event, llvm::StringRef key) {
  return event.getString(key).value_or("").str();
}

/// Nothing unless `value` is a number below `count`.
static std::optional<uint32_t> indexOf(const llvm::json::Value *value, size_t count) {
  std::optional<uint64_t> index = value ? value->getAsUINT64() : std::nullopt;
  return index && *index < count ? std::optional<uint32_t>(*index) : std::nullopt;
}

static std::vector<llvm::StringRef> stringsOf(const Object &event, llvm::StringRef key) {
  std::vector<llvm::StringRef> strings;
  if (const llvm::json::Array *list = event.getArray(key))
    for (const llvm::json::Value &each : *list)
      strings.push_back(each.getAsString().value_or(""));
  return strings;
}

bool Journal::readTry(const Object &event, uint32_t dumpsBefore, bool isFold) {
  int64_t number = event.getInteger("n").value_or(0);
  std::optional<uint32_t> op = indexOf(event.get("op"), ops.size());
  std::optional<uint32_t> pattern = isFold ? fold : indexOf(event.get("pattern"), patterns.size());
  if (!op || !pattern || std::cmp_less_equal(number, tries.empty() ? 0 : tries.back().number))
    return false;
  tries.push_back({.number = static_cast<uint64_t>(number),
                   .step = parts.stepOfChatter[dumpsBefore],
                   .op = *op,
                   .pattern = *pattern,
                   .dumpsBefore = dumpsBefore,
                   .ending = isFold ? TryEnd::Fired : TryEnd::Unfinished,
                   .nested = event.getBoolean("nested").value_or(false),
                   .converting = event.getBoolean("converting").value_or(false)});
  return true;
}

bool Journal::readEnding(const Object &event) {
  auto number = static_cast<uint64_t>(event.getInteger("n").value_or(0));
  auto tried = std::ranges::lower_bound(tries, number, {}, &Try::number);
  std::optional<TryEnd> ending = parseTryEnd(textOf(event, "outcome"));
  if (tried == tries.end() || tried->number != number || !ending)
    return false;
  tried->ending = *ending;
  for (llvm::StringRef name : stringsOf(event, "made"))
    if (!llvm::is_contained(tried->made, name))
      tried->made.push_back(name.str());

  std::string reason;
  if (ending == TryEnd::Declined)
    for (llvm::StringRef each : stringsOf(event, "reasons"))
      if (reason.size() < reasonLengthLimit)
        addReason(reason, each);
  if (ending == TryEnd::Undone && !tried->takenBack) {
    for (Try &part : llvm::make_range(tried, tries.end()))
      part.takenBack = true;
    if (tried->pattern != fold)
      reason = reasonOfUndoing(textOf(event, "stuck"));
  }
  reason.resize(std::min(reason.size(), reasonLengthLimit));
  auto [entry, isNew] = reasonIndex.try_emplace(reason, reasons.size());
  if (isNew)
    reasons.push_back(reason);
  tried->reason = entry->second;
  return true;
}

bool Journal::readLines(const Object &event, uint32_t dumpsBefore) {
  const llvm::json::Array *ids = event.getArray("ops"), *lines = event.getArray("lines");
  if (!ids || !lines || ids->size() != lines->size() || dumpsBefore == 0)
    return false;
  std::vector<OpOnLine> listed;
  for (auto [id, line] : llvm::zip(*ids, *lines)) {
    std::optional<uint32_t> op = indexOf(&id, ops.size()), offset = indexOf(&line, INT32_MAX);
    if (!op || !offset)
      return false;
    listed.push_back({*op, *offset});
  }
  opsInDump[dumpsBefore - 1] = std::move(listed);
  return true;
}

bool Journal::readEvent(const Object &event, uint32_t dumpsBefore) {
  llvm::StringRef kind = event.getString("event").value_or("");
  uint32_t step = parts.stepOfChatter[dumpsBefore];
  if (kind == "try" || kind == "fold")
    return readTry(event, dumpsBefore, kind == "fold");
  if (kind == "end")
    return readEnding(event);
  if (kind == "lines")
    return readLines(event, dumpsBefore);
  if (kind == "op") {
    if (event.getInteger("id") != std::ssize(ops))
      return false;
    ops.push_back({textOf(event, "name"), textOf(event, "file"),
                   indexOf(event.get("line"), INT32_MAX).value_or(0),
                   event.get("text") ? std::optional(textOf(event, "text")) : std::nullopt, step});
  } else if (kind == "pattern") {
    if (event.getInteger("id") != std::ssize(patterns))
      return false;
    std::string root = textOf(event, "root");
    patterns.push_back({readablePatternName(textOf(event, "name"), root), !root.empty()});
  } else if (kind == "gone") {
    if (std::optional<uint32_t> op = indexOf(event.get("op"), ops.size()))
      ops[*op].goneIn = step;
  } else if (kind == "ir") {
    moments[event.getInteger("n").value_or(0)] = {textOf(event, "start"), textOf(event, "end")};
  }
  return true;
}

/// The parser recurses, and no event nests more than a list of strings or numbers.
static bool isShallow(llvm::StringRef line) {
  constexpr int deepest = 16;
  int depth = 0;
  bool inString = false;
  for (size_t at = 0; at < line.size() && depth <= deepest; ++at) {
    if (inString && line[at] == '\\')
      ++at;
    else if (line[at] == '"')
      inString = !inString;
    else if (!inString)
      depth += (line[at] == '[' || line[at] == '{') - (line[at] == ']' || line[at] == '}');
  }
  return depth <= deepest;
}

void Journal::readEvents(llvm::StringRef text, uint32_t dumpsBefore) {
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (!isEvent(line))
      continue;
    std::optional<llvm::json::Value> event =
        isShallow(line) ? llvm::expectedToOptional(llvm::json::parse(line)) : std::nullopt;
    damaged += !event || !readEvent(*event->getAsObject(), dumpsBefore);
  }
}

void Journal::amend(llvm::StringRef events) { readEvents(events, log->dumps.size()); }

llvm::Expected<Journal> Journal::read(llvm::StringRef stream) {
  if (llvm::Error error = capabilitiesOfStream(stream).takeError())
    return error;
  Journal journal;
  journal.log = logOf(stream);
  if (llvm::Error error =
          importLog(withoutEvents(*journal.log), "the stream of events", true, &journal.parts)
              .moveInto(journal.trace))
    return error;
  journal.readEvents(journal.log->preamble, 0);
  for (auto [index, dump] : llvm::enumerate(journal.log->dumps))
    journal.readEvents(dump.chatter, index + 1);
  return journal;
}

} // namespace tilescope
