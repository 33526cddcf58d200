#include "core/session/Input.h"

#include "core/model/Error.h"
#include "core/session/LiveFeed.h"

#include "llvm/Support/MemoryBuffer.h"

namespace tilescope {

static llvm::Expected<Source> readSource(const OpenOptions &options) {
  std::string name = options.path == "-" ? "<stdin>" : options.path;
  if (options.text)
    return Source{name, *options.text};
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(options.path);
  if (!buffer)
    return makeError("cannot read {0}: {1}", name, buffer.getError().message());
  llvm::StringRef bytes = (*buffer)->getBuffer();
  bytes.consume_front("\xEF\xBB\xBF");
  return Source{name, bytes.str()};
}

llvm::Expected<std::unique_ptr<TraceFeed>> openInput(Workers &workers, const OpenOptions &options) {
  llvm::Expected<Source> source = readSource(options);
  if (!source)
    return source.takeError();
  return makeLiveFeed(workers, {std::move(*source), {}, options.target, options.dialects},
                      {options.pipeline, options.through}, options.timeoutSeconds);
}

} // namespace tilescope
