#pragma once

namespace tilescope {

/// Serves the requests that come over `socket`, one at a time, and ends the process once the other
/// end is gone.
[[noreturn]] void serveRequests(int socket);

} // namespace tilescope
