#include "core/session/feeds/Decoder.h"

#include "core/base/Error.h"
#include "core/text/Limits.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

namespace tilescope {
namespace {

using Sink = std::unique_ptr<ByteSink>;

constexpr size_t blockSize = 1 << 18;

bool isGzip(llvm::StringRef bytes) { return bytes.starts_with("\x1F\x8B"); }
/// The second magic number is that of the skippable frame with which pzstd starts.
bool isZstd(llvm::StringRef bytes) {
  return bytes.starts_with("\x28\xB5\x2F\xFD") || bytes.starts_with("\x50\x2A\x4D\x18");
}
bool isUtf16(llvm::StringRef bytes) {
  return llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()});
}

/// Passes bytes on to the next sink, changed.
class Stage : public ByteSink {
public:
  Stage(std::string name, Sink next) : name(std::move(name)), next(std::move(next)) {}
  Stage(const Stage &) = delete;

protected:
  llvm::Error finishIf(bool whole, llvm::StringRef format) {
    return whole ? next->finish() : makeError("{0} is cut short: its {1} ends early", name, format);
  }

  std::string name;
  Sink next;
};

class Gunzip : public Stage {
public:
  Gunzip(std::string name, Sink next) : Stage(std::move(name), std::move(next)) {
    constexpr int gzipHeader = 16;
    inflateInit2(&stream, MAX_WBITS + gzipHeader);
  }
  ~Gunzip() override { inflateEnd(&stream); }

  llvm::Error write(llvm::StringRef bytes) override {
    for (bool full = false; !bytes.empty() || (full && !ended); full = stream.avail_out == 0) {
      // Archives may follow each other in one file.
      if (ended)
        inflateReset(&stream);
      stream.next_in = bytes.bytes_begin();
      stream.avail_in = std::min(bytes.size(), blockSize);
      stream.next_out = reinterpret_cast<Bytef *>(block.data());
      stream.avail_out = block.size();
      int status = inflate(&stream, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return makeError("{0} is a damaged gzip archive: {1}", name,
                         stream.msg ? stream.msg : zError(status));
      ended = status == Z_STREAM_END;
      bytes = bytes.drop_front(stream.next_in - bytes.bytes_begin());
      if (llvm::Error error = next->write({block.data(), block.size() - stream.avail_out}))
        return error;
    }
    return llvm::Error::success();
  }
  llvm::Error finish() override { return finishIf(ended, "gzip archive"); }

private:
  z_stream stream{};
  std::vector<char> block = std::vector<char>(blockSize);
  bool ended = false;
};

class Unzstd : public Stage {
public:
  using Stage::Stage;
  ~Unzstd() override { ZSTD_freeDStream(stream); }

  llvm::Error write(llvm::StringRef bytes) override {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (bool full = false; in.pos < in.size || (full && !ended);) {
      ZSTD_outBuffer out{block.data(), block.size(), 0};
      size_t status = ZSTD_decompressStream(stream, &out, &in);
      if (ZSTD_isError(status))
        return makeError("{0} is a damaged zstd archive: {1}", name, ZSTD_getErrorName(status));
      ended = status == 0;
      full = out.pos == out.size;
      if (llvm::Error error = next->write({block.data(), out.pos}))
        return error;
    }
    return llvm::Error::success();
  }
  llvm::Error finish() override { return finishIf(ended, "zstd archive"); }

private:
  ZSTD_DStream *stream = ZSTD_createDStream();
  std::vector<char> block = std::vector<char>(blockSize);
  bool ended = false;
};

class FromUtf16 : public Stage {
public:
  using Stage::Stage;

  llvm::Error write(llvm::StringRef bytes) override {
    held += bytes;
    size_t size = held.size() - held.size() % 2;
    auto highByte = static_cast<uint8_t>(held[size - (held.starts_with("\xFF") ? 1 : 2)]);
    if (bool endsInHalfAPair = (highByte & 0xFC) == 0xD8; endsInHalfAPair)
      size -= 2;
    std::string text;
    if (!llvm::convertUTF16ToUTF8String(llvm::ArrayRef(held.data(), size), text))
      return makeError("{0} starts as UTF-16, but is not valid UTF-16", name);
    held.erase(markSize, size - markSize);
    return next->write(text);
  }
  llvm::Error finish() override { return finishIf(held.size() == markSize, "UTF-16 text"); }

private:
  static constexpr size_t markSize = 2;
  /// The byte-order mark, then the start of a character whose end has yet to come.
  std::string held;
};

/// Waits for the first bytes, and lets `choose` put a stage for them before the next sink.
class Chooser : public Stage {
public:
  using Choose = Sink (*)(llvm::StringRef start, const std::string &name, Sink next);
  Chooser(std::string name, Choose choose, Sink next)
      : Stage(std::move(name), std::move(next)), choose(choose) {}

  llvm::Error write(llvm::StringRef bytes) override {
    constexpr size_t magicSize = 4;
    if (!choose)
      return next->write(bytes);
    start += bytes;
    return start.size() < magicSize ? llvm::Error::success() : settle();
  }
  llvm::Error finish() override {
    if (llvm::Error error = choose ? settle() : llvm::Error::success())
      return error;
    return next->finish();
  }

private:
  llvm::Error settle() {
    next = std::exchange(choose, nullptr)(start, name, std::move(next));
    return next->write(std::exchange(start, {}));
  }

  Choose choose;
  std::string start;
};

Sink chooseArchive(llvm::StringRef start, const std::string &name, Sink next) {
  if (isGzip(start))
    return std::make_unique<Gunzip>(name, std::move(next));
  if (isZstd(start))
    return std::make_unique<Unzstd>(name, std::move(next));
  return next;
}

Sink chooseEncoding(llvm::StringRef start, const std::string &name, Sink next) {
  if (isUtf16(start))
    return std::make_unique<FromUtf16>(name, std::move(next));
  return next;
}

class LimitedOutput : public ByteSink {
public:
  LimitedOutput(std::string name, std::function<llvm::Error(llvm::StringRef)> take)
      : name(std::move(name)), take(std::move(take)) {}

  llvm::Error write(llvm::StringRef bytes) override {
    if (llvm::Error error = checkInputSize(name, total += bytes.size()))
      return error;
    return take(bytes);
  }
  llvm::Error finish() override { return llvm::Error::success(); }

private:
  std::string name;
  std::function<llvm::Error(llvm::StringRef)> take;
  uint64_t total = 0;
};

llvm::Error decodeAll(const std::string &name, llvm::StringRef bytes,
                      llvm::function_ref<void(llvm::StringRef)> take) {
  Sink decoder = makeDecoder(name, [&](llvm::StringRef part) {
    take(part);
    return llvm::Error::success();
  });
  for (; !bytes.empty(); bytes = bytes.substr(blockSize))
    if (llvm::Error error = decoder->write(bytes.take_front(blockSize)))
      return error;
  return decoder->finish();
}

} // namespace

Sink makeDecoder(const std::string &name, std::function<llvm::Error(llvm::StringRef)> take) {
  Sink output = std::make_unique<LimitedOutput>(name, std::move(take));
  Sink text = std::make_unique<Chooser>(name, chooseEncoding, std::move(output));
  return std::make_unique<Chooser>(name, chooseArchive, std::move(text));
}

bool isEncoded(llvm::StringRef bytes) { return isGzip(bytes) || isZstd(bytes) || isUtf16(bytes); }

llvm::Expected<std::shared_ptr<const llvm::MemoryBuffer>>
decodeBuffer(const std::string &name, std::shared_ptr<const llvm::MemoryBuffer> buffer) {
  llvm::StringRef bytes = buffer->getBuffer();
  if (!isEncoded(bytes))
    return buffer;
  // Measuring first refuses an archive that is too large before it fills the memory.
  size_t size = 0;
  if (llvm::Error error =
          decodeAll(name, bytes, [&](llvm::StringRef part) { size += part.size(); }))
    return error;
  llvm::SmallVector<char, 0> plain;
  plain.reserve(size);
  if (llvm::Error error =
          decodeAll(name, bytes, [&](llvm::StringRef part) { llvm::append_range(plain, part); }))
    return error;
  return std::make_shared<llvm::SmallVectorMemoryBuffer>(std::move(plain), name,
                                                         /*RequiresNullTerminator=*/false);
}

llvm::StringRef withoutArchiveSuffix(llvm::StringRef name) {
  if (!name.consume_back(".gz"))
    name.consume_back(".zst");
  return name;
}

} // namespace tilescope
