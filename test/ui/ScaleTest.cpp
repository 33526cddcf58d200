#include "test/tools/Screen.h"
#include "test/ui/Ui.h"

#include <set>
#include <stb/stb_image.h>

using namespace tilescope::test;

namespace {

struct Screenshot {
  explicit Screenshot(const std::string &path) {
    stbi_uc *bytes = stbi_load(path.c_str(), &width, &height, nullptr, 3);
    REQUIRE(bytes);
    pixels.assign(bytes, bytes + ptrdiff_t{width} * height * 3);
    stbi_image_free(bytes);
  }
  size_t shades() const { return std::set(pixels.begin(), pixels.end()).size(); }

  int width = 0, height = 0;
  std::vector<stbi_uc> pixels;
};

} // namespace

TEST_CASE("scale: the window is still drawn after its text has changed size") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Screen screen;
  Scratch scratch;
  auto after = [&](const std::string &scale, const std::vector<std::string> &commands) {
    std::vector<std::string> command{
        findProgram("tilescope"), sourcePath("samples/wrong_padding.mlir"),
        "--size=700x500",         "--scale=" + scale,
        "--screenshot",           scratch.path("shot.png")};
    for (const std::string &id : commands)
      command.insert(command.end(), {"--do", id});
    Result result = run(screen.onDisplay(command));
    INFO(result.err);
    REQUIRE(result.status == 0);
    return Screenshot(scratch.path("shot.png"));
  };
  constexpr size_t shadesOfText = 100;
  CHECK(after("1", {"view.zoomIn"}).shades() > shadesOfText);
  CHECK(after("1", {"view.zoomOut", "view.zoomReset"}).shades() > shadesOfText);
  CHECK(after("2", std::vector<std::string>(15, "view.zoomIn")).shades() > shadesOfText);
}

TEST_CASE("scale: on Wayland the window is scaled once, and has an app id") {
  SKIP_UNLESS(!findProgram("weston").empty(), "needs weston");
  constexpr const char *underWeston = R"(unset DISPLAY
export XDG_RUNTIME_DIR=$1 WAYLAND_DISPLAY=test XDG_SESSION_TYPE=wayland
shift
weston --no-config --backend=headless-backend.so --socket=test --width=1600 --height=1000 \
  --scale=2 --use-pixman >/dev/null 2>&1 &
trap "kill $!; wait" EXIT
while kill -0 $! && [ ! -S "$XDG_RUNTIME_DIR/test" ]; do sleep 0.05; done
WAYLAND_DEBUG=client "$@")";
  Scratch scratch;
  Result result = run({"sh", "-c", underWeston, "sh", scratch.path(), findProgram("tilescope"),
                       sourcePath("samples/wrong_padding.mlir"), "--size=700x500", "--screenshot",
                       scratch.path("shot.png")});
  SKIP_UNLESS(!llvm::StringRef(result.err).contains("cannot open a window: X11"),
              "needs a GLFW that is built for Wayland");
  Screenshot shot(scratch.path("shot.png"));
  CHECK(shot.width == 1400);
  CHECK(shot.height == 1000);

  Result glfw = run({"sh", "-c", R"(readlink -f $(ldd "$0" | grep -o '/[^ ]*libglfw[^ ]*'))",
                     findProgram("tilescope")});
  SKIP_UNLESS(!glfw.out.ends_with(".so.3.3\n"), "GLFW 3.3 cannot set an app id");
  CHECK_HOLDS(result.err, "set_app_id(\"tilescope\")");
}
