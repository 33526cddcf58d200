#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace tilescope {

/// Takes the answers of a feature that gives several, each as soon as it is known.
template <class Request>
using Progress = llvm::function_ref<void(const typename Request::Answer &)>;

/// Whoever the engine works for: the app, in a worker. As it stands, it wants no news and has no
/// texts. Any thread or forked copy may call it.
class Client {
public:
  virtual ~Client() = default;

  /// Learns what starts now, as the subject of a sentence: "step 3 (cse)". The app puts a crash or
  /// a hang down to it, and starts the time limit anew.
  virtual void announce(llvm::StringRef activity) {}
  /// The text of a step that was made elsewhere, as in a log. Empty where there is none.
  virtual std::string textOfStep(uint32_t step) { return {}; }
  /// Called in a forked copy that is about to run the user's code, which must not reach the client.
  virtual void disconnect() {}
};

} // namespace tilescope
