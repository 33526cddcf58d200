#include "core/base/Error.h"
#include "core/numerics/Npy.h"
#include "viz/report/ReportParts.h"
#include "viz/results/TensorRows.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Base64.h"

namespace tilescope::viz {

void writeArguments(llvm::raw_ostream &out, const DataSet &data) {
  constexpr int64_t listedElements = 256;
  constexpr size_t downloadMiB = 1;
  size_t room = downloadMiB << 20;
  bool leftOut = false;
  out << "<dl class=arguments>";
  for (auto [index, tensor] : llvm::enumerate(data.inputs)) {
    out << "<dt><code>%arg" << index << ": " << tensor.typeText() << "</code>";
    if (tensor.bytes.size() <= room) {
      room -= tensor.bytes.size();
      out << formatText(" <a download=arg{0}.npy href='data:application/octet-stream;base64,{1}'>"
                        "arg{0}.npy</a>",
                        index, llvm::encodeBase64(npyBytes(tensor)));
    } else {
      leftOut = true;
    }
    out << "</dt>";
    if (tensor.size() > listedElements)
      continue;
    out << "<dd><pre>";
    printRows(out, tensor);
    out << "</pre></dd>";
  }
  out << "</dl>";
  if (leftOut)
    out << "<p class=muted>A report holds " << downloadMiB
        << " MiB of data. For all of it, see tilescope check --save-inputs.</p>";
}

} // namespace tilescope::viz
