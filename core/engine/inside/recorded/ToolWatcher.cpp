#include "core/engine/inside/recorded/ToolWatcher.h"

#include "core/base/Error.h"
#include "core/base/Process.h"
#include "core/model/Weights.h"
#include "core/text/events/ActionLog.h"
#include "core/text/events/EventStream.h"
#include "core/text/logs/PassOrder.h"

#include <chrono>
#include <fcntl.h>
#include <poll.h>

namespace tilescope {

/// A pass that never ends may also never stop writing.
constexpr size_t outputLimit = size_t{512} << 20;

llvm::Expected<ToolWatcher::Output> ToolWatcher::run(const Words &settings,
                                                     const Words &flags) const {
  Words command = tool.command;
  command.insert(command.begin() + 1, settings.begin(), settings.end());
  llvm::append_range(command, flags);
  Descriptor input = openMemoryFile(withWeights(tool.input)->getBuffer()),
             nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  Ends messages = openPipe(), events = openPipe();
  llvm::Expected<Process> process = Process::start({std::move(command),
                                                    {{STDIN_FILENO, input},
                                                     {STDOUT_FILENO, nowhere},
                                                     {STDERR_FILENO, messages.theirs},
                                                     {probeDescriptor, events.theirs}}});
  if (!process)
    return process.takeError();
  messages.theirs = Descriptor();
  events.theirs = Descriptor();

  // The tool is given up just before the app would give up on the worker.
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double, std::milli> patience(tool.timeoutSeconds * 800);
  Clock::time_point announced;
  Output output;
  std::array<pollfd, 2> watched{{{messages.ours, POLLIN}, {events.ours, POLLIN}}};
  std::vector<char> block(1 << 16);
  while ((watched[0].fd >= 0 || watched[1].fd >= 0) &&
         output.messages.size() + output.events.size() < outputLimit) {
    if (announced == Clock::time_point() ||
        (patience.count() > 0 && Clock::now() - announced > patience / 8)) {
      client.announce("watching the tool of --opt");
      announced = Clock::now();
    }
    int limit = patience.count() > 0 ? std::min<double>(patience.count(), INT_MAX) : -1;
    if (poll(watched.data(), watched.size(), limit) == 0)
      break;
    for (auto [pipe, text] : llvm::zip(watched, std::array{&output.messages, &output.events}))
      if (pipe.revents) {
        ssize_t count = read(pipe.fd, block.data(), block.size());
        if (count > 0)
          text->append(block.data(), count);
        else
          pipe.fd = -1;
      }
  }
  return output;
}

ToolWatcher::Words ToolWatcher::withPasses(const Words &flags) const {
  Words all = tool.passFlags;
  llvm::append_range(all, flags);
  all.emplace_back("--mlir-disable-threading");
  return all;
}

llvm::Expected<std::string> ToolWatcher::events(unsigned irMegabytes) const {
  if (tool.probed) {
    llvm::Expected<Output> output =
        run({probeSetting, formatText("TILESCOPE_PROBE_IR_MB={0}", irMegabytes)}, withPasses({}));
    if (!output)
      return output.takeError();
    return std::move(output->events);
  }

  Words located{"--mlir-print-debuginfo", "--mlir-print-local-scope"};
  std::string toDescriptor = formatText("/dev/fd/{0}", probeDescriptor);
  Words loading = located, watching = located;
  llvm::append_values(loading, "-o", toDescriptor);
  llvm::append_values(watching, "--mlir-print-ir-before-all", "--mlir-print-ir-after-all",
                      "--log-actions-to=" + toDescriptor);
  llvm::Expected<Output> input = run({}, loading);
  if (!input)
    return input.takeError();
  llvm::Expected<Output> output = run({}, withPasses(watching));
  if (!output)
    return output.takeError();
  size_t firstDump = findDumpHeader(output->messages).begin() - output->messages.data();
  if (firstDump == output->messages.size())
    return makeError(
        "the tool does not show its patterns, which takes --log-actions-to. It says:\n{0}",
        llvm::StringRef(output->messages).take_front(1000));
  EventWriter dumps;
  dumps.dump({.header = {.before = true}, .body = input->events});
  return eventsOfActionLog(output->events, *logOf(dumps.text + output->messages.substr(firstDump)));
}

llvm::Expected<std::string> ToolWatcher::eventAt(uint64_t number, bool generic) const {
  llvm::Expected<Output> output =
      run({probeSetting, formatText("TILESCOPE_PROBE_STOP={0}", number)},
          withPasses(generic ? Words{"--mlir-print-op-generic"} : Words()));
  if (!output)
    return output.takeError();
  llvm::StringRef last = llvm::StringRef(output->events).rtrim().rsplit('\n').second;
  return last.starts_with(R"({"event":"ir")") ? last.str() : "";
}

llvm::Expected<ToolWatcher::HeldBack> ToolWatcher::afterAttempts(uint64_t count,
                                                                 size_t earlier) const {
  llvm::Expected<Output> output = run(
      {},
      withPasses({"--mlir-print-ir-before-all", "--mlir-print-ir-after-all",
                  formatText("--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count={0}",
                             count)}));
  if (!output)
    return output.takeError();
  std::shared_ptr<const DumpLog> log = logOf(output->messages);
  InnerDumps inner = orderByPass(*log).inner;
  for (const Dump &dump : log->dumps)
    if (!inner.contains(&dump) && earlier-- == 0 && !dump.header.before && dump.whole)
      return HeldBack{dump.body.str(), dump.header.failed};
  return makeError("the pass does not end when its patterns are held back");
}

} // namespace tilescope
