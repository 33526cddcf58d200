#include "core/base/Wire.h"

#include "core/model/Tensor.h"
#include "core/protocol/requests/TraceRequest.h"
#include "test/support/Test.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

struct Wide {
  int a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r;
  std::string s;
  bool operator==(const Wide &) const = default;
  TILESCOPE_FIELDS(s, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, r, q)
};

using Mixed = std::tuple<TraceRequest, TraceRequest::Answer, Tensor>;

Mixed mixed() {
  return {TraceRequest{.pipeline = "cse", .earlier = {{{{"func.func"}, "cse", "x=1"}}}},
          Diagnostic{Severity::Note, "here", {"a.mlir", 3, 7}, "", {"one", "two"}},
          Tensor{ElementType::I8, {1, 3}, {7, 0, 9}}};
}

} // namespace

TEST_CASE("wire: nested values come back as they were sent") {
  Planned plan{{"host", "by -p", {"a", std::string("b\0c", 3)}},
               {{{"gpu.module", "gpu.func"}, "cse", ""}, {{}, "canonicalize", "top-down=false"}}};
  auto back = std::get<Planned>(decode<TraceRequest::Answer>(encode(TraceRequest::Answer(plan))));
  CHECK(back.passes == plan.passes);
  CHECK(back.choice.notes == plan.choice.notes);

  CHECK(decode<TraceRequest>(encode(TraceRequest{"cse"})).pipeline == "cse");
  CHECK(!decode<TraceRequest>(encode(TraceRequest{})).pipeline);
}

TEST_CASE("wire: a list may be long, and in any order") {
  Wide wide{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, "last"};
  CHECK(unwrap(tryDecode<Wide>(encode(wide))) == wide);
}

TEST_CASE("wire: missing and extra bytes are errors") {
  std::string bytes = encode(mixed());
  CHECK(encode(unwrap(tryDecode<Mixed>(bytes))) == bytes);
  for (size_t size = 0; size < bytes.size(); ++size)
    CHECK_HOLDS(errorOf(tryDecode<Mixed>(bytes.substr(0, size))), "bytes are missing");
  CHECK_HOLDS(errorOf(tryDecode<Mixed>(bytes + '\0')), "bytes are left over");
}

TEST_CASE("wire: an impossible alternative, flag or count is an error") {
  CHECK_HOLDS(errorOf(tryDecode<Outcome>(encode(std::variant_size_v<Outcome>))),
              "unknown alternative");
  CHECK_HOLDS(errorOf(tryDecode<bool>("\2")), "neither true nor false");
  // Eight times this count is 0 in 64 bits.
  std::string count = encode(size_t{1} << 61);
  CHECK_HOLDS(errorOf(tryDecode<std::vector<int64_t>>(count)), "bytes are missing");
  CHECK_HOLDS(errorOf(tryDecode<std::vector<std::string>>(count)), "bytes are missing");
}

TEST_CASE("wire: altered bytes are refused, or are exactly some other value") {
  std::mt19937 random(15);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = encode(mixed());
    bytes[random() % bytes.size()] = static_cast<char>(random());
    if (std::optional<Mixed> value = llvm::expectedToOptional(tryDecode<Mixed>(bytes)))
      CHECK(encode(*value) == bytes);
    else
      ++refused;
  }
  CHECK(refused > 500);
}
