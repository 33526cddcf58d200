#include "test/ui/Ui.h"

namespace tilescope::test {

TEST_CASE("gallery: it lists every sample, and one goes from a click to a checked run") {
  SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
  Ui ui({});
  CHECK(ui.text("sample amx_bf16") == "picture");
  for (const std::string &sample : filesBelow(sourcePath("samples"))) {
    llvm::StringRef name = llvm::StringRef(sample).rsplit("samples/").second.rsplit('.').first;
    INFO(sample);
    CHECK(ui.has("sample " + name.str()));
    CHECK(readFile(sample).starts_with("// "));
  }
  ui.click("sample matmul_bf16");
  CHECK(ui.text("file") == "matmul_bf16.mlir");
  ui.click("step 0");
  ui.key("ctrl+Down");
  CHECK(ui.text("selected step") != "0");
  ui.hover("layout grid 0", 0.3, 0.3);
  CHECK_HOLDS(ui.text("tooltip"), "[");
  ui.key("F5");
  CHECK_HOLDS(llvm::StringRef(ui.text("verdict")).lower(), "same");
}

} // namespace tilescope::test
