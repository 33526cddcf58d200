#include "core/engine/execute/Backend.h"

#include "core/engine/targets/TargetHooks.h"
#include "core/model/TargetDescriptor.h"

namespace tilescope {

static const Backend *firstBackend(llvm::function_ref<bool(const Backend &)> matches) {
  for (const TargetHooks &target : allTargetHooks())
    for (const Backend &backend : target.backends)
      if (matches(backend))
        return &backend;
  return nullptr;
}

static Emulation emulationOf(const BackendId &id) {
  if (id == BackendId::native())
    return Emulation::None;
  return id == BackendId::emulated() ? Emulation::All : Emulation::WhatHostLacks;
}

const Backend *findBackend(const BackendId &id) {
  return firstBackend([&](const Backend &backend) { return backend.id == id; });
}

llvm::Error checkBackend(const BackendId &id) {
  if (!id || id == BackendId::native() || id == BackendId::emulated() || findBackend(id))
    return llvm::Error::success();
  return makeError("there is no back end called '{0}'; there are {1}", id.name, backendChoices());
}

Compiled compile(const Invocation &invocation) {
  const BackendId &named = invocation.settings.backend;
  auto claimsStep = [&](const Backend &backend) {
    return backend.claims && backend.claims(invocation.module);
  };
  const Backend *backend = named ? findBackend(named) : firstBackend(claimsStep);
  return backend ? backend->compile(invocation) : compileForHost(invocation, emulationOf(named));
}

} // namespace tilescope
