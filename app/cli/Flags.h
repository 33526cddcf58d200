#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace tilescope {

/// Declares a command's arguments. It keeps CLI11, which is slow to compile, out of the commands.
class Flags {
public:
  explicit Flags(CLI::App &app) : app(app) {}

  /// `names` is `-o,--output`, or `INPUT` for a positional argument. `T` is a string, `uint32_t`,
  /// `uint64_t`, `double`, an optional string, `uint32_t` or `double`, or a vector of strings.
  template <class T>
  void option(const std::string &names, T &value, const std::string &help, bool required = false);
  /// An option that takes one of a few words.
  void choice(const std::string &names, std::string &value, const std::vector<std::string> &words,
              const std::string &help);
  void flag(const std::string &names, bool &value, const std::string &help);
  /// An option that may be repeated, and that neither the help nor the manual shows.
  void hidden(const std::string &name, std::vector<std::string> &values);

private:
  CLI::App &app;
};

} // namespace tilescope
