#include "app/cli/ProgressLine.h"

#include "app/cli/SafeStreams.h"

#include "llvm/Support/Process.h"

#include <csignal>
#include <unistd.h>

namespace tilescope {
namespace {

std::atomic<bool> lineShown, catchesInterrupt, interrupted;
std::atomic<const char *> lastWords = "";

void clearLine() {
  constexpr llvm::StringLiteral clear = "\r\033[K";
  if (lineShown.exchange(false))
    std::ignore = write(STDERR_FILENO, clear.data(), clear.size());
}

void onInterrupt(int signal) {
  if (catchesInterrupt && !interrupted.exchange(true))
    return;
  clearLine();
  std::ignore = write(STDERR_FILENO, lastWords.load(), strlen(lastWords));
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handleInterrupts() {
  // A shell has its background jobs ignore it.
  if (std::signal(SIGINT, onInterrupt) == SIG_IGN)
    std::signal(SIGINT, SIG_IGN);
}

bool mayDraw(const Run &run) {
  bool inForeground = tcgetpgrp(STDERR_FILENO) == getpgrp();
  bool userIsTyping = !run.feed().ready() && run.options().path == "-" && isatty(STDIN_FILENO);
  return inForeground && !userIsTyping && llvm::sys::Process::GetEnv("TERM") != "dumb";
}

} // namespace

bool ProgressLine::waitInterruptibly(Run &run, llvm::function_ref<bool()> finished,
                                     llvm::function_ref<std::string()> text) {
  ownText = text;
  catchesInterrupt = true;
  handleInterrupts();
  run.waitUntil(finished);
  catchesInterrupt = false;
  ownText = {};
  return interrupted.exchange(false);
}

void ProgressLine::sayOnInterrupt(const char *words) {
  lastWords = words;
  handleInterrupts();
}

void ProgressLine::waiting(Run &run) {
  if (interrupted)
    run.cancel();
  double seconds = clock.seconds();
  if (seconds < nextDrawSeconds)
    return;
  constexpr double secondsBetweenDraws = 0.1;
  nextDrawSeconds = seconds + secondsBetweenDraws;
  if (!mayDraw(run))
    return;
  std::string text = ownText ? ownText() : run.activity().value_or("");
  llvm::StringRef line = llvm::StringRef(text).split('\n').first;
  llvm::outs().flush();
  handleInterrupts();
  lineShown = true;
  // Wrapping is off meanwhile, so that a long text stays on the one line that is cleared.
  llvm::errs() << formatText("{0}[1G{0}[K{0}[?7l{1} ({2} s){0}[?7h", ownEscape(),
                             line.empty() ? "working" : line, static_cast<int>(seconds));
}

void ProgressLine::waitEnded() { clearLine(); }

} // namespace tilescope
