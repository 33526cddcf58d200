#include "core/text/events/EventStream.h"

#include "core/base/Error.h"
#include "core/text/LocationsInText.h"
#include "core/text/Scanner.h"
#include "core/text/events/DebugLog.h"
#include "core/text/logs/LogImport.h"

#include "llvm/Support/xxhash.h"

namespace tilescope {

using Json = llvm::json::Value;

constexpr std::array endingNames{"unfinished", "declined", "fired", "undone", "unknown"};

std::optional<TryEnd> parseTryEnd(llvm::StringRef name) {
  const auto *found = llvm::find(endingNames, name);
  if (found == endingNames.end())
    return std::nullopt;
  return static_cast<TryEnd>(found - endingNames.begin());
}

Json eventText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

void EventWriter::start(bool withReasons) {
  emit("tilescope", {{"version", eventStreamVersion}, {"reasons", withReasons}});
}

void EventWriter::emit(llvm::StringRef event, Fields fields) {
  llvm::raw_string_ostream out(text);
  out << R"({"event":)" << Json(event);
  for (const auto &[key, value] : fields)
    if (!value.getAsNull())
      out << ',' << Json(key) << ':' << value;
  out << "}\n";
}

void EventWriter::dump(const Dump &dump) {
  const DumpHeader &header = dump.header;
  std::string title = formatText("IR Dump {0} {1}{2}", header.before ? "Before" : "After",
                                 header.pass, header.failed ? " Failed" : "");
  if (!header.options.empty())
    title += formatText(": {0}{{{1}}", header.pass, header.options);
  else if (!header.isLlvmIr)
    title += " ()";
  if (!header.scopeOp.empty())
    title += formatText(" ('{0}' operation{1}{2})", header.scopeOp,
                        header.scopeSymbol.empty() ? "" : ": @", unescaped(header.scopeSymbol));
  line(header.isLlvmIr ? "*** " + title + " on [module] ***"
                       : "// -----// " + title + " //----- //");
  line(dump.body);
}

uint32_t EventWriter::newOp(llvm::StringRef name, llvm::StringRef printed, bool keepsText) {
  SourceLinks links = linksInText(Snapshot(printed.str()));
  const SourceLink *place = links.links.empty() ? nullptr : &links.links.front();
  emit("op", {{"id", opCount},
              {"name", eventText(name)},
              {"file", place ? eventText(links.files[place->file]) : nullptr},
              {"line", place ? Json(place->line) : nullptr},
              {"text", keepsText ? eventText(printed) : nullptr}});
  return opCount++;
}

void EventWriter::tried(uint64_t number, uint32_t op, llvm::StringRef pattern, llvm::StringRef root,
                        Fields::value_type flag) {
  auto [entry, isNew] = patterns.try_emplace((root + " " + pattern).str(), patterns.size());
  if (isNew)
    emit("pattern",
         {{"id", entry->second}, {"name", eventText(pattern)}, {"root", eventText(root)}});
  if (flag.second == Json(false))
    flag.second = nullptr;
  emit("try", {{"n", number}, {"op", op}, {"pattern", entry->second}, flag});
}

void EventWriter::ended(uint64_t number, TryEnd ending, llvm::json::Array reasons,
                        llvm::json::Array made, llvm::StringRef stuckOp) {
  auto unlessEmpty = [](llvm::json::Array &list) {
    return list.empty() ? nullptr : Json(std::move(list));
  };
  emit("end", {{"n", number},
               {"outcome", endingNames[static_cast<size_t>(ending)]},
               {"reasons", unlessEmpty(reasons)},
               {"made", unlessEmpty(made)},
               {"stuck", stuckOp.empty() ? nullptr : eventText(stuckOp)}});
}

llvm::Expected<std::vector<Capability>> capabilitiesOfStream(llvm::StringRef stream) {
  constexpr size_t lineLimit = 1000;
  llvm::StringRef line = stream.take_front(lineLimit).split('\n').first;
  Json first = llvm::expectedToOptional(llvm::json::parse(line)).value_or(nullptr);
  const llvm::json::Object *fields = first.getAsObject();
  if (!line.starts_with(firstEvent) || !fields || !fields->getInteger("version"))
    return makeError("the stream of events lacks its first line, which has its version");
  if (int64_t version = *fields->getInteger("version"); version != eventStreamVersion)
    return makeError("the stream of events has version {0}, and this Tilescope reads version {1}",
                     version, eventStreamVersion);
  if (fields->getBoolean("reasons") == false)
    return std::vector{Capability::Rewrites};
  return std::vector{Capability::Rewrites, Capability::Reasons};
}

std::shared_ptr<const DumpLog> logOf(llvm::StringRef text) {
  auto log = std::make_shared<DumpLog>();
  log->append(llvm::MemoryBuffer::getMemBufferCopy(text));
  return log;
}

std::shared_ptr<const DumpLog> withoutEvents(const DumpLog &log) {
  auto bare = std::make_shared<DumpLog>(log);
  auto strip = [&](llvm::StringRef &chatter) {
    std::string rest;
    for (llvm::StringRef line : llvm::split(chatter, '\n'))
      if (!isEvent(line))
        (rest += line) += '\n';
    if (llvm::StringRef(rest).trim().empty())
      chatter = {};
    else
      chatter = bare->buffers.emplace_back(llvm::MemoryBuffer::getMemBufferCopy(rest))->getBuffer();
  };
  strip(bare->preamble);
  for (Dump &dump : bare->dumps)
    strip(dump.chatter);
  return bare;
}

bool holdsEvents(llvm::StringRef text) { return isEvent(text) || holdsDebugOutput(text); }

/// Without what a terminal or another tool has added.
static std::string textOfStream(const DumpLog &log) {
  EventWriter writer;
  writer.line(log.preamble.substr(log.preamble.find(firstEvent)));
  for (const Dump &dump : log.dumps) {
    writer.dump(dump);
    writer.line(dump.chatter);
  }
  return std::move(writer.text);
}

void adoptKeptEvents(Trace &trace) {
  auto stream = trace.kept.find(eventsKey);
  if (stream == trace.kept.end() || trace.program.has(Capability::Passes))
    return;
  trace.program.opening = llvm::xxh3_64bits(stream->second);
  if (llvm::Error error = capabilitiesOfStream(stream->second).moveInto(trace.program.capabilities))
    trace.choice.notes.push_back("there are no rewrites: " + llvm::toString(std::move(error)));
}

static llvm::Expected<Trace> importDebugLog(const DumpLog &log, llvm::StringRef name) {
  ConvertedLog converted = eventsOfDebugLog(log);
  llvm::Expected<Trace> trace = importLog(withoutEvents(*logOf(converted.stream)), name);
  if (!trace)
    return trace;
  if (!converted.hasDumps) {
    trace->choice.notes = {
        "the log has no IR dumps, so all its passes make one step. Add "
        "--mlir-print-ir-before-all and --mlir-print-ir-after-all to tell them apart"};
  }
  if (converted.garbled)
    trace->choice.notes.emplace_back(
        "the --debug-only output is mixed up or has lines missing, so there are no rewrites. "
        "Run the compiler with --mlir-disable-threading");
  else
    trace->kept[eventsKey] = std::move(converted.stream);
  return trace;
}

static llvm::Expected<Trace> importStream(const DumpLog &log, llvm::StringRef name, bool complete) {
  llvm::StringRef start = log.preamble.substr(log.preamble.find(firstEvent));
  if (llvm::Error error = capabilitiesOfStream(start).takeError())
    return makeError("cannot open {0}: {1}", name, llvm::toString(std::move(error)));
  llvm::Expected<Trace> trace = importLog(withoutEvents(log), name, complete);
  if (trace && complete)
    trace->kept[eventsKey] = textOfStream(log);
  return trace;
}

llvm::Expected<Trace> importLogWithEvents(const std::shared_ptr<const DumpLog> &log,
                                          llvm::StringRef name, bool complete) {
  auto anyChatter = [&](bool (*holds)(llvm::StringRef)) {
    return holds(log->preamble) ||
           llvm::any_of(log->dumps, [&](const Dump &dump) { return holds(dump.chatter); });
  };
  bool isStream = log->preamble.contains(firstEvent) || anyChatter(isEvent);
  llvm::Expected<Trace> trace = isStream ? importStream(*log, name, complete)
                                : complete && anyChatter(holdsDebugOutput)
                                    ? importDebugLog(*log, name)
                                    : importLog(log, name, complete);
  if (trace)
    adoptKeptEvents(*trace);
  return trace;
}

} // namespace tilescope
