#include "core/session/Session.h"

namespace tilescope {

llvm::Error Session::open(OpenOptions options) {
  if (runs.empty())
    return openBeside(std::move(options));
  return Run::open(workers, std::move(options), run()).moveInto(runs[current]);
}

llvm::Error Session::openBeside(OpenOptions options) {
  llvm::Expected<std::unique_ptr<Run>> opened = Run::open(workers, std::move(options), run());
  if (!opened)
    return opened.takeError();
  current = runs.size();
  runs.push_back(std::move(*opened));
  return llvm::Error::success();
}

void Session::close(size_t index) {
  runs.erase(runs.begin() + index);
  if (current >= index && current > 0)
    --current;
}

bool Session::poll() {
  bool news = false;
  for (const std::unique_ptr<Run> &each : runs)
    news |= each->poll();
  return news;
}

} // namespace tilescope
