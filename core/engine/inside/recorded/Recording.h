#pragma once

#include "core/engine/Replay.h"
#include "core/engine/inside/recorded/ToolWatcher.h"
#include "core/protocol/requests/InsideRequest.h"
#include "core/text/events/Journal.h"

namespace tilescope {

/// What is known of passes that ran in another program: from the stream that the input holds, or
/// from running the user's tool again.
class Recording {
public:
  /// It is kept until another input needs one.
  static llvm::Expected<Recording &> of(Replay &replay);

  const Journal &journal() const { return known; }
  OpMention mention(uint32_t op) const;

  /// Finds out which of the tries of `step` have fired, where the stream leaves that open.
  void settle(uint32_t step);
  /// The children of `step`, once that is settled.
  llvm::Expected<std::vector<const Journal::Try *>> rewritesOf(uint32_t step);
  /// The IR at a child. With `generic` it is in a form that parses, or else tells what is wrong.
  llvm::Expected<std::string> textAt(const StepRef &moment, bool generic = false);
  /// With all that a trace should hold.
  llvm::Expected<std::string> wholeStream();

private:
  using Tries = llvm::ArrayRef<const Journal::Try *>;
  using HeldBack = ToolWatcher::HeldBack;

  explicit Recording(Client &client) : client(client) {}
  llvm::Error load(const Program &program);
  void amend(llvm::StringRef events);
  llvm::Expected<HeldBack> heldBack(const Journal::Try &tried, bool atStart);
  llvm::Error bisect(Tries open, const HeldBack &before, const HeldBack &after);
  llvm::Expected<std::string> unitAt(const Journal::Try &tried, bool atStart, bool generic);

  Client &client;
  uint64_t opening = 0;
  std::optional<ToolWatcher> tool;
  std::string stream;
  Journal known;
  std::set<uint32_t> settled;
  /// How many more times the tool may run for the step that is being settled.
  int runsLeft = 0;
};

} // namespace tilescope
