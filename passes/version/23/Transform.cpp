#include "passes/version/Transform.h"

namespace tilescope::version {

std::string unpackLowering() {
  return R"(%u:5 = transform.structured.lower_unpack %unpack : (!transform.op<"linalg.unpack">) -> )"
         R"((!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, )"
         R"ir(!transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">, !transform.op<"linalg.copy">))ir";
}

} // namespace tilescope::version
