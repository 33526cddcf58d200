#include "app/cli/Flags.h"

#include <CLI/CLI.hpp>

namespace tilescope {

template <class T>
void Flags::option(const std::string &names, T &value, const std::string &help, bool required) {
  CLI::Option *option = app.add_option(names, value, help)->required(required);
  if constexpr (std::is_same_v<T, std::vector<std::string>>)
    option->allow_extra_args(names.front() != '-');
  else
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

#define TILESCOPE_OPTION_TYPE(T)                                                                   \
  template void Flags::option(const std::string &, std::add_lvalue_reference_t<T>,                 \
                              const std::string &, bool)
TILESCOPE_OPTION_TYPE(std::string);
TILESCOPE_OPTION_TYPE(uint32_t);
TILESCOPE_OPTION_TYPE(uint64_t);
TILESCOPE_OPTION_TYPE(double);
TILESCOPE_OPTION_TYPE(std::optional<std::string>);
TILESCOPE_OPTION_TYPE(std::optional<uint32_t>);
TILESCOPE_OPTION_TYPE(std::optional<double>);
TILESCOPE_OPTION_TYPE(std::vector<std::string>);

void Flags::choice(const std::string &names, std::string &value,
                   const std::vector<std::string> &words, const std::string &help) {
  app.add_option(names, value, help)->check(CLI::IsMember(words));
}

void Flags::flag(const std::string &names, bool &value, const std::string &help) {
  app.add_flag(names, value, help);
}

void Flags::hidden(const std::string &name, std::vector<std::string> &values) {
  app.add_option(name, values)->allow_extra_args(false)->group("");
}

} // namespace tilescope
