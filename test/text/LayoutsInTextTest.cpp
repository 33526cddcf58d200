#include "core/text/LayoutsInText.h"

#include "test/support/Test.h"

using namespace tilescope;

TEST_CASE("layout: attributes are found in text that does not parse") {
  Snapshot text(std::string(R"(#rows = #xegpu.layout<sg_layout = [2, 1]>
#sliced = #xegpu.slice<#rows, dims = [0]>
// #xegpu.layout<sg_layout = [9]> : vector<9xf32>
%0 = my.describe %m : memref<64x64xf16> -> !xegpu.tensor_desc<32x16xf16, #rows>
%1 = my.reduce %v {layout_result_0 = #sliced} : vector<32x16xf16> to vector<16xf16>
my.other %1
)"));
  CHECK(layoutInText(text, 0)->text == "#xegpu.layout<sg_layout = [2, 1]>");
  CHECK(layoutInText(text, 4)->shape == std::vector<int64_t>{32, 16});
  CHECK(layoutInText(text, 5)->text ==
        "#xegpu.slice<#xegpu.layout<sg_layout = [2, 1]>, dims = [0]>");
  CHECK(layoutInText(text, 5)->shape == std::vector<int64_t>{16});
  CHECK_FALSE(layoutInText(text, 6));
}
