#include "core/base/Process.h"

#include "test/support/Test.h"

#include <sys/wait.h>

using namespace tilescope;
using namespace tilescope::test;

/// Returns once every process that could write to `descriptor` is gone.
static std::string readAll(int descriptor) {
  std::string text;
  for (char byte = 0; read(descriptor, &byte, 1) == 1;)
    text += byte;
  return text;
}

TEST_CASE("process: input, output and arguments pass through unchanged") {
  std::string input(300'000, '\0');
  for (size_t index = 0; index < input.size(); ++index)
    input[index] = static_cast<char>(index * index % 251);
  CHECK((unwrap(outputOf({"/bin/cat"}, input)) == input));
  CHECK(unwrap(outputOf({"/bin/echo", "$HOME; `a` *"})) == "$HOME; `a` *\n");
  CHECK(!unwrap(outputOf({"/bin/sleep", "1000"}, "", [] { return true; })));
}

TEST_CASE("process: a program that cannot start is named with the cause") {
  CHECK(errorOf(Process::start({{"/no/such/program"}})) ==
        "cannot start /no/such/program: No such file or directory");
  CHECK_HOLDS(errorOf(Process::start({{sourcePath("README.md")}})), "Permission denied");
  CHECK(WEXITSTATUS(unwrap(Process::start({{"/bin/sh", "-c", "exit 127"}})).wait()) == 127);
}

TEST_CASE("process: descriptors may keep or swap their numbers") {
  Descriptor first = openMemoryFile("1"), second = openMemoryFile("2"), third = openMemoryFile("3");
  Ends output = openPipe();
  Launch launch{{"/bin/cat"},
                {{first, second}, {second, first}, {third, third}, {STDOUT_FILENO, output.theirs}}};
  for (int number : {int(first), int(second), int(third)})
    launch.command.push_back("/dev/fd/" + std::to_string(number));
  Process process = unwrap(Process::start(launch));
  output.theirs = Descriptor();
  CHECK(readAll(output.ours) == "213");
}

TEST_CASE("process: a group ends with its object, children and all") {
  Ends output = openPipe();
  {
    Process shell =
        unwrap(Process::start({{"/bin/sh", "-c", "(echo; sleep 100; echo alive) & wait"},
                               {{STDOUT_FILENO, output.theirs}},
                               /*ownGroup=*/true}));
    output.theirs = Descriptor();
    char started = 0;
    REQUIRE(read(output.ours, &started, 1) == 1);
  }
  CHECK(readAll(output.ours).empty());
}
