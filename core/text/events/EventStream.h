// The one form in which other compilers' patterns reach us: a log of IR dumps, with an event on
// each line between them. The probe writes it, and other logs are converted to it. docs/own-tool.md
// describes it.
#pragma once

#include "core/model/Trace.h"
#include "core/text/logs/DumpScanner.h"

#include "llvm/Support/JSON.h"

namespace tilescope {

constexpr int eventStreamVersion = 1;
/// How the line with the version starts.
constexpr llvm::StringLiteral firstEvent = R"({"event":"tilescope")";

/// The key of `Trace::kept` that holds the stream.
inline constexpr const char *eventsKey = "events";

/// How a pattern's attempt ended, as events spell it.
enum class TryEnd : uint8_t { Unfinished, Declined, Fired, Undone, Unknown };
std::optional<TryEnd> parseTryEnd(llvm::StringRef name);

inline bool isEvent(llvm::StringRef line) { return line.starts_with(R"({"event":)"); }

class EventWriter {
public:
  using Fields = std::initializer_list<std::pair<llvm::StringRef, llvm::json::Value>>;

  /// The first line. `withReasons` is false where the source cannot show them.
  void start(bool withReasons);
  /// Fields that are null are left out.
  void emit(llvm::StringRef event, Fields fields);
  void dump(const Dump &dump);
  void line(llvm::StringRef line) { (text += line) += '\n'; }

  /// Tells of a new op, whose place comes from the `loc(...)` at the end of `printed`.
  uint32_t newOp(llvm::StringRef name, llvm::StringRef printed, bool keepsText);
  void tried(uint64_t number, uint32_t op, llvm::StringRef pattern, llvm::StringRef root,
             Fields::value_type flag);
  void ended(uint64_t number, TryEnd ending, llvm::json::Array reasons = {},
             llvm::json::Array made = {}, llvm::StringRef stuckOp = {});

  std::string text;

private:
  uint32_t opCount = 0;
  llvm::StringMap<uint32_t> patterns;
};

/// A string for an event, whatever bytes `text` has.
llvm::json::Value eventText(llvm::StringRef text);

/// What a stream gives beyond the text of its steps. An error for anything but a stream of a
/// version that we read.
llvm::Expected<std::vector<Capability>> capabilitiesOfStream(llvm::StringRef stream);

std::shared_ptr<const DumpLog> logOf(llvm::StringRef text);
/// The same dumps, with only the compiler's own messages between them.
std::shared_ptr<const DumpLog> withoutEvents(const DumpLog &log);

/// Whether a text without any dump is still a log.
bool holdsEvents(llvm::StringRef text);

/// As `importLog`. Once a log with events or with `--debug-only` output is `complete`, the trace
/// keeps that as a stream, and has its capabilities.
llvm::Expected<Trace> importLogWithEvents(const std::shared_ptr<const DumpLog> &log,
                                          llvm::StringRef name, bool complete = true);

/// Gives a trace the capabilities of the stream that it keeps, or a note on why it cannot.
void adoptKeptEvents(Trace &trace);

} // namespace tilescope
