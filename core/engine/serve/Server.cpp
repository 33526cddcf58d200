#include "core/engine/serve/Server.h"

#include "core/engine/serve/Handler.h"
#include "core/model/Outcome.h"
#include "core/protocol/Channel.h"

#include "llvm/Support/Errno.h"

#include <cstdio>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

namespace tilescope {
namespace {

class App : public Client {
public:
  explicit App(int socket) : socket(socket) {}

  /// Flushes what has been printed first, so that the app gets the two in order.
  void send(PacketKind kind, llvm::StringRef bytes) {
    std::lock_guard lock(threadsTurn);
    llvm::outs().flush();
    std::fflush(stdout);
    llvm::sys::RetryAfterSignal(-1, lockf, copiesTurn, F_LOCK, 0);
    sendPacket(socket, kind, bytes);
    lockf(copiesTurn, F_ULOCK, 0);
  }

  void announce(llvm::StringRef activity) override { send(PacketKind::Activity, activity); }
  void disconnect() override { close(socket); }

  std::string textOfStep(uint32_t step) override {
    send(PacketKind::StepText, encode(step));
    std::optional<Packet> text = receivePacket(socket);
    return text ? std::move(text->bytes) : "";
  }

private:
  int socket;
  std::mutex threadsTurn;
  /// Forked copies share the socket. The kernel frees a lock on this file when its holder dies.
  int copiesTurn = memfd_create("turn", MFD_CLOEXEC);
};

llvm::Error serve(Engine &engine, App &app, llvm::StringRef bytes) {
  auto [name, request] = decode<std::pair<std::string, std::string>>(bytes);
  auto send = [&](llvm::StringRef answer) { app.send(PacketKind::Answer, answer); };
  for (const Handler &handler : allHandlers())
    if (handler.name == name)
      return handler.serve(engine, request, send);
  return makeError("the worker does not know the request '{0}'", name);
}

} // namespace

void serveRequests(int socket) {
  App app(socket);
  Engine engine(app);
  while (std::optional<Packet> packet = receivePacket(socket)) {
    if (packet->kind == PacketKind::Hello) {
      app.send(PacketKind::Hello, protocolVersion);
      app.send(PacketKind::Done, encode(Outcome(Finished{})));
    } else if (packet->kind == PacketKind::Program) {
      engine.program = decode<Program>(packet->bytes);
    } else {
      app.send(PacketKind::Done, encode(toOutcome(serve(engine, app, packet->bytes))));
    }
  }
  std::_Exit(0);
}

} // namespace tilescope
