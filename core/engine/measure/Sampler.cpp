#include "core/engine/measure/Sampler.h"

#include "core/base/Error.h"
#include "core/base/Stopwatch.h"

#include <atomic>
#include <csignal>
#include <cstring>
#include <ctime>
#include <random>
#include <unistd.h>
#include <unwind.h>

namespace tilescope {
namespace {

constexpr size_t mostSamples = 1 << 15;
constexpr double shortestInterval = 80e-6;

/// All that the signal handler touches. It allocates nothing.
struct Recording {
  uintptr_t codeStart = 0, codeSize = 0;
  /// The frames above this are the sampler's own callers.
  uintptr_t stackTop = 0;
  timer_t timer{};
  double interval = 0;
  std::minstd_rand random;
  std::vector<Sample> samples;
  std::atomic<size_t> count = 0;
};
std::atomic<Recording *> recording = nullptr;

/// The waits vary, so that they cannot fall into step with a loop.
void startTimer(Recording &state) {
  double wait = state.interval * std::uniform_real_distribution(0.5, 1.5)(state.random);
  itimerspec once{.it_value = {time_t(wait), long((wait - time_t(wait)) * 1e9)}};
  timer_settime(state.timer, 0, &once, nullptr);
}

_Unwind_Reason_Code noteFrame(_Unwind_Context *frame, void *into) {
  Sample &sample = *static_cast<Sample *>(into);
  const Recording &state = *recording;
  int interruptedHere = 0;
  uintptr_t offset = _Unwind_GetIPInfo(frame, &interruptedHere) - state.codeStart;
  if (offset < state.codeSize) {
    sample.inLibrary |= sample.depth == 0 && !interruptedHere;
    sample.frames[sample.depth++] = offset;
  }
  bool done = sample.depth == sample.frames.size() || _Unwind_GetCFA(frame) > state.stackTop;
  return done ? _URC_END_OF_STACK : _URC_NO_REASON;
}

void takeSample(int) {
  Recording *state = recording;
  if (!state || state->count == mostSamples)
    return;
  int lastError = errno;
  Sample sample;
  _Unwind_Backtrace(noteFrame, &sample);
  if (sample.depth > 0)
    state->samples[state->count++] = sample;
  startTimer(*state);
  errno = lastError;
}

double secondsWorked() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

} // namespace

llvm::Expected<Sampling> takeSamples(const void *start, size_t size,
                                     llvm::function_ref<void()> call, double callSeconds,
                                     double seconds) {
  Recording state{.codeStart = reinterpret_cast<uintptr_t>(start),
                  .codeSize = size,
                  .stackTop = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)),
                  .interval = std::max(shortestInterval, 8 * callSeconds / mostSamples),
                  .samples = std::vector<Sample>(mostSamples)};
  // A timer of CPU time would fire only at the kernel's ticks, a few hundred times a second.
  sigevent toThisThread{};
  toThisThread.sigev_notify = SIGEV_THREAD_ID;
  toThisThread.sigev_signo = SIGPROF;
  toThisThread._sigev_un._tid = gettid();
  if (timer_create(CLOCK_MONOTONIC, &toThisThread, &state.timer) != 0)
    return makeError("there is no timer to take samples with: {0}", std::strerror(errno));
  struct sigaction handler = {};
  handler.sa_handler = takeSample;
  handler.sa_flags = SA_RESTART;
  sigaction(SIGPROF, &handler, nullptr);

  recording = &state;
  // The unwinder allocates at its first use, and from GCC 13 on at its first look into each piece
  // of generated code. A signal handler must not.
  Sample ignored;
  _Unwind_Backtrace(noteFrame, &ignored);
  for (size_t offset = 1; offset < size; offset += 256)
    _Unwind_FindEnclosingFunction(const_cast<char *>(static_cast<const char *>(start)) + offset);
  startTimer(state);
  // A program that mostly waits hardly works, so the clock on the wall sets a limit too.
  constexpr double patience = 10, batchSeconds = 1e-3;
  size_t callsInBatch = std::clamp(batchSeconds / callSeconds, 1.0, 1e4);
  Stopwatch sampling;
  double workedBefore = secondsWorked(), worked = 0;
  size_t calls = 0;
  do {
    for (size_t made = 0; made < callsInBatch; ++made)
      call();
    calls += callsInBatch;
    worked = secondsWorked() - workedBefore;
  } while (worked < seconds && sampling.seconds() < patience * seconds);
  recording = nullptr;
  timer_delete(state.timer);
  state.samples.resize(state.count);
  return Sampling{std::move(state.samples), worked / double(calls)};
}

} // namespace tilescope
