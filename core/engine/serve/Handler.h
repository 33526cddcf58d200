#pragma once

#include "core/base/Wire.h"
#include "core/engine/Engine.h"

namespace tilescope {

/// Serves one kind of request, from bytes to bytes, by calling a feature. The feature's signature
/// names the request, and there is no handler for one that gives another type of answer.
struct Handler {
  using Send = llvm::function_ref<void(llvm::StringRef answer)>;

  /// For a feature with one answer. `Subject` is `Replay` or `Engine`.
  template <class Subject, class Request>
  Handler(llvm::Expected<typename Request::Answer> (*feature)(Subject &, const Request &)) {
    bind<Subject, Request>(
        [feature](Subject &subject, const Request &request, Progress<Request> progress) {
          llvm::Expected<typename Request::Answer> answer = feature(subject, request);
          if (answer)
            progress(*answer);
          return answer.takeError();
        });
  }

  /// For a feature with any number of answers.
  template <class Subject, class Request>
  Handler(llvm::Error (*feature)(Subject &, const Request &, Progress<Request>)) {
    bind<Subject, Request>(feature);
  }

  llvm::StringRef name;
  std::function<llvm::Error(Engine &, llvm::StringRef request, Send)> serve;

private:
  template <class Subject, class Request>
  void bind(auto feature) {
    name = Request::name;
    serve = [feature](Engine &engine, llvm::StringRef bytes, Send send) -> llvm::Error {
      auto request = decode<Request>(bytes);
      auto progress = [&](const typename Request::Answer &answer) { send(encode(answer)); };
      if constexpr (std::is_same_v<Subject, Engine>) {
        return feature(engine, request, progress);
      } else {
        llvm::Expected<Replay &> replay = engine.replay();
        return replay ? feature(*replay, request, progress) : replay.takeError();
      }
    };
  }
};

/// One for each request of the protocol.
std::vector<Handler> allHandlers();

} // namespace tilescope
