#include "core/base/Error.h"
#include "test/support/Test.h"

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("fields: a list compiles only if it names each field once") {
  std::string compiler = findProgram("clang++-22").empty() ? "c++" : "clang++-22";
  SKIP_UNLESS(!findProgram(compiler).empty(), "there is no C++ compiler");
  auto compiles = [&](llvm::StringRef list) {
    std::string source = formatText("#include \"core/base/Fields.h\"\n"
                                    "struct A {{ int a, b; TILESCOPE_FIELDS({0}) };\n",
                                    list);
    return run({compiler, "-std=c++20", "-fsyntax-only", "-I", sourcePath("."), "-xc++", "-"},
               source)
               .status == 0;
  };
  CHECK(compiles("a, b"));
  CHECK(compiles("JSON_AS(b, key), NO_JSON(a)"));
  CHECK(!compiles("a"));
  CHECK(!compiles("a, a"));
  CHECK(!compiles("a, b, c"));
}
