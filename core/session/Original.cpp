#include "core/session/Original.h"

#include "core/session/Session.h"

#include "llvm/Support/Path.h"

namespace tilescope {

std::optional<Source> originalOf(const Trace &trace) {
  if (trace.against)
    return trace.against;
  auto first = llvm::find_if(trace.steps, [](const Step &step) { return step.ir != nullptr; });
  if (first == trace.steps.end() || first->broke())
    return std::nullopt;
  // Under the edit's own name, its locations would be taken for the edit's.
  const Source &source = trace.program.source;
  std::string name = formatText("the original {0}", llvm::sys::path::filename(source.name));
  return Source{name,
                trace.program.has(Capability::Passes) ? source.bytes : first->ir->text().str()};
}

static llvm::Expected<Trace> load(const OpenOptions &options) {
  Session session;
  if (llvm::Error error = session.open(options))
    return error;
  Run &run = *session.run();
  run.waitUntil([&] { return run.feed().done(); });
  if (std::optional<std::string> refusal = run.feed().refusal())
    return makeError("{0}", *refusal);
  return run.trace();
}

llvm::Expected<Source> readOriginal(const std::string &path, const OpenOptions &options) {
  OpenOptions own{.path = path,
                  .pipeline = "none",
                  .dialects = options.dialects,
                  .timeoutSeconds = options.timeoutSeconds,
                  .chunk = options.chunk,
                  .mlir = options.mlir};
  llvm::Expected<Trace> trace = load(own);
  // A file without chunks stands against any chunk of the input.
  if (!trace && own.chunk) {
    own.chunk.reset();
    std::optional<Trace> whole = llvm::expectedToOptional(load(own));
    if (whole && whole->choice.chunks.empty()) {
      llvm::consumeError(trace.takeError());
      trace = std::move(*whole);
    }
  }
  if (!trace)
    return trace.takeError();
  return Source{path, std::move(trace->program.source.bytes)};
}

} // namespace tilescope
