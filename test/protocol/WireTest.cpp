#include "core/protocol/Wire.h"

#include "core/protocol/requests/TraceRequest.h"
#include "test/support/Test.h"

using namespace tilescope;

TEST_CASE("wire: nested values come back as they were sent") {
  Planned plan{{"host", "by -p", {"a", std::string("b\0c", 3)}},
               {{{"gpu.module", "gpu.func"}, "cse", ""}, {{}, "canonicalize", "top-down=false"}}};
  auto back = std::get<Planned>(decode<TraceRequest::Answer>(encode(TraceRequest::Answer(plan))));
  CHECK(back.passes == plan.passes);
  CHECK(back.choice.notes == plan.choice.notes);

  CHECK(decode<TraceRequest>(encode(TraceRequest{"cse"})).pipeline == "cse");
  CHECK(!decode<TraceRequest>(encode(TraceRequest{})).pipeline);
}

TEST_CASE("wire: a cut message decodes without reading past its end") {
  std::string bytes = encode(std::vector<std::string>{"first", "second"});
  for (size_t size = 0; size < bytes.size(); ++size)
    CHECK(!llvm::is_contained(decode<std::vector<std::string>>(bytes.substr(0, size)), "second"));
}
