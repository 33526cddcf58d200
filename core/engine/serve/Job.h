#pragma once

#include "core/base/Error.h"
#include "core/base/Registered.h"
#include "core/engine/Replay.h"
#include "core/model/StepRef.h"
#include "core/protocol/Channel.h"
#include "core/protocol/Wire.h"

#include "mlir/IR/DialectRegistry.h"

namespace tilescope {

/// What a worker keeps from one request to the next.
struct Engine {
  mlir::DialectRegistry registry;
  std::unique_ptr<Replay> replay;
};

/// Sends a packet after flushing what has been printed. Any thread or forked copy may call it.
void sendToApp(PacketKind kind, llvm::StringRef bytes);

/// Tells the app what starts now, as the subject of a sentence: "step 3 (cse)". A crash or a hang
/// is put down to it, and the time limit starts anew.
inline void announce(llvm::StringRef activity) { sendToApp(PacketKind::Activity, activity); }

/// One request being served.
class Job {
public:
  Job(Engine &engine, const Program &program) : engine(engine), program(program) {}

  /// Sends one of the request's answers, which must be of exactly its `Answer` type.
  template <class Answer>
  void send(const Answer &answer) {
    sendToApp(PacketKind::Answer, encode(answer));
  }

  /// Sends the answer, or hands back the error.
  template <class Answer>
  llvm::Error send(llvm::Expected<Answer> answer) {
    if (answer)
      send(*answer);
    return answer.takeError();
  }

  /// The program, loaded and ready to be stepped.
  llvm::Expected<Replay &> replay();
  /// The caller's own copy of the IR at `step`. It must not outlive the job.
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> moduleAt(const StepRef &step);

  Engine &engine;
  const Program &program;

private:
  /// Loading again would free the context under any module that the handler holds.
  bool loaded = false;
};

struct RequestHandlerEntry {
  std::string name;
  std::function<llvm::Error(llvm::StringRef request, Job &job)> serve;
};

/// Makes the worker serve a kind of request: `static RequestHandler<PrintRequest> handler(print);`
template <class Request>
struct RequestHandler : Registered<RequestHandlerEntry> {
  explicit RequestHandler(llvm::Error (*serve)(const Request &, Job &))
      : Registered({Request::name, [serve](llvm::StringRef bytes, Job &job) {
                      return serve(decode<Request>(bytes), job);
                    }}) {}
};

} // namespace tilescope
