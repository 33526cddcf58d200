#pragma once

#include "core/text/events/EventStream.h"
#include "core/text/logs/LogImport.h"

#include <map>

namespace tilescope {

/// What a stream of events tells.
class Journal {
public:
  static llvm::Expected<Journal> read(llvm::StringRef stream);
  /// Takes in further events about the tries that it has.
  void amend(llvm::StringRef events);

  struct Op {
    std::string name, file;
    uint32_t line = 0;
    /// The op in generic form, where the stream cannot say which line of a dump it is on.
    std::optional<std::string> text;
    /// The step in which it is first told of, and the one that is known to remove it.
    uint32_t firstStep = 0, goneIn = UINT32_MAX;
  };
  struct Pattern {
    std::string name;
    /// Whether it is written for one kind of op.
    bool specific = false;
  };
  /// The pattern of a try that is a fold.
  static constexpr uint32_t fold = UINT32_MAX;
  struct Try {
    uint64_t number = 0;
    uint32_t step = 0, op = 0, pattern = fold;
    /// How many dumps come before it.
    uint32_t dumpsBefore = 0;
    /// An index into `reasons`.
    uint32_t reason = 0;
    TryEnd ending = TryEnd::Unfinished;
    /// `nested` is within another pattern, and `takenBack` is itself undone or part of what is.
    bool nested = false, converting = false, takenBack = false;
    /// The names of the ops that it made, each once.
    std::vector<std::string> made;

    bool isRewrite() const {
      return !nested && (ending == TryEnd::Fired || ending == TryEnd::Undone);
    }
  };
  /// An op, on a line that counts from that of an outer op, which is 0.
  struct OpOnLine {
    uint32_t op, line;
  };
  /// The op that a pass runs on, as it is printed before and after one rewrite.
  struct Moment {
    std::string start, end;
  };

  llvm::StringRef nameOf(const Try &tried) const {
    return tried.pattern == fold ? "fold" : llvm::StringRef(patterns[tried.pattern].name);
  }

  /// Its dumps, and the steps that they make.
  std::shared_ptr<const DumpLog> log;
  Trace trace;
  LogParts parts;

  std::vector<Op> ops;
  std::vector<Pattern> patterns;
  std::vector<std::string> reasons{""};
  /// By ascending number.
  std::vector<Try> tries;
  /// By the index of a dump.
  std::map<uint32_t, std::vector<OpOnLine>> opsInDump;
  /// By a try's number.
  std::map<uint64_t, Moment> moments;
  /// How many events made no sense.
  size_t damaged = 0;

private:
  using Fields = llvm::json::Object;
  void readEvents(llvm::StringRef text, uint32_t dumpsBefore);
  bool readEvent(const Fields &event, uint32_t dumpsBefore);
  bool readTry(const Fields &event, uint32_t dumpsBefore, bool isFold);
  bool readEnding(const Fields &event);
  bool readLines(const Fields &event, uint32_t dumpsBefore);

  llvm::StringMap<uint32_t> reasonIndex{{"", 0}};
};

} // namespace tilescope
