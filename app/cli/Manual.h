// The man page and the shell completions, made from the same declarations as `--help`.
#pragma once

#include <string>

namespace CLI {
class App;
}

namespace tilescope {

std::string manPage(const CLI::App &app);
std::string bashCompletion(const CLI::App &app);
std::string fishCompletion(const CLI::App &app);

} // namespace tilescope
