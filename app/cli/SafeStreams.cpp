#include "app/cli/SafeStreams.h"

#include "core/base/Error.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/raw_ostream.h"

#include <random>
#include <unistd.h>

namespace tilescope {
namespace {

bool isPlainAscii(char byte) {
  return static_cast<uint8_t>(byte - ' ') <= '~' - ' ' || byte == '\n' || byte == '\t';
}

/// The compiler turns the test of a whole block into vector instructions.
llvm::StringRef plainStartOf(llvm::StringRef text) {
  constexpr size_t block = 64;
  size_t size = 0;
  for (; size + block <= text.size(); size += block) {
    uint8_t others = 0;
    for (size_t at = 0; at < block; ++at)
      others |= !isPlainAscii(text.data()[size + at]);
    if (others)
      break;
  }
  return text.take_front(size + text.substr(size).take_while(isPlainAscii).size());
}

/// C0 and C1 controls, and the marks, separators, overrides and isolates of bidirectional text.
bool isControl(llvm::UTF32 character) {
  constexpr std::pair<llvm::UTF32, llvm::UTF32> ranges[] = {{0, 0x1F},        {0x7F, 0x9F},
                                                            {0x61C, 0x61C},   {0x200E, 0x200F},
                                                            {0x2028, 0x202E}, {0x2066, 0x2069}};
  return llvm::any_of(
      ranges, [&](auto range) { return character >= range.first && character <= range.second; });
}

/// Moves one character from the front of `text` to `safe`, or one byte if that is not UTF-8.
void moveCharacter(llvm::StringRef &text, std::string &safe) {
  const llvm::UTF8 *end = text.bytes_begin();
  llvm::UTF32 character = 0;
  bool valid = llvm::convertUTF8Sequence(&end, text.bytes_end(), &character,
                                         llvm::strictConversion) == llvm::conversionOK;
  size_t length = valid ? end - text.bytes_begin() : 1;
  if (!valid)
    safe += formatText("\\x{0:x-2}", unsigned{*text.bytes_begin()});
  else if (isControl(character))
    safe += formatText("\\u{0:x-4}", character);
  else
    safe += text.take_front(length);
  text = text.drop_front(length);
}

/// Whether what `text` starts with depends on bytes that are yet to come.
bool isCutShort(llvm::StringRef text) {
  return text == "\r" || llvm::StringRef(ownEscape()).drop_back().starts_with(text) ||
         (llvm::getNumBytesForUTF8(text.front()) > text.size() && !text.contains('\n'));
}

class SafeStream : public llvm::raw_fd_ostream {
public:
  SafeStream(int descriptor, bool unbuffered)
      : raw_fd_ostream(descriptor, /*shouldClose=*/false, unbuffered),
        direct(descriptor, /*shouldClose=*/false, /*unbuffered=*/true) {}

  ~SafeStream() override {
    drain();
    // LLVM ends the process over a stream that is destroyed with an error.
    clear_error();
  }

  void drain() {
    flush();
    sendHeld(/*moreToCome=*/false);
  }

  void writeUnchanged(llvm::StringRef bytes) {
    drain();
    send(bytes);
  }

private:
  void write_impl(const char *bytes, size_t size) override {
    llvm::StringRef text(bytes, size);
    if (held.empty() && plainStartOf(text).size() == size)
      return send(text);
    held += text;
    sendHeld(/*moreToCome=*/true);
  }

  void sendHeld(bool moreToCome) {
    std::string safe;
    llvm::StringRef rest = held;
    while (true) {
      llvm::StringRef plain = plainStartOf(rest);
      safe += plain;
      rest = rest.drop_front(plain.size());
      if (rest.empty() || (moreToCome && isCutShort(rest)))
        break;
      if (rest.consume_front(escape))
        safe += '\033';
      else if (rest.consume_front("\r\n"))
        safe += "\r\n";
      else
        moveCharacter(rest, safe);
    }
    held = rest.str();
    send(safe);
  }

  void send(llvm::StringRef bytes) {
    direct << bytes;
    if (direct.has_error())
      error_detected(direct.error());
    direct.clear_error();
  }

  const std::string &escape = ownEscape();
  llvm::raw_fd_ostream direct;
  std::string held;
};

SafeStream &standardOutput() {
  static SafeStream stream(STDOUT_FILENO, /*unbuffered=*/false);
  return stream;
}

} // namespace

// The linker's --wrap sends each call of `llvm::outs` and `llvm::errs` here, so no command can
// forget to escape.
llvm::raw_fd_ostream &safeOuts() asm("__wrap__ZN4llvm4outsEv");
llvm::raw_fd_ostream &safeErrs() asm("__wrap__ZN4llvm4errsEv");

llvm::raw_fd_ostream &safeOuts() { return standardOutput(); }

llvm::raw_fd_ostream &safeErrs() {
  static SafeStream stream(STDERR_FILENO, /*unbuffered=*/true);
  return stream;
}

const std::string &ownEscape() {
  static const std::string escape = [] {
    std::random_device random;
    return formatText("\033{0:x-8}{1:x-8}", random(), random());
  }();
  return escape;
}

void printData(llvm::StringRef bytes) {
  if (standardOutput().is_displayed())
    standardOutput() << bytes;
  else
    standardOutput().writeUnchanged(bytes);
}

llvm::Error flushOutput() {
  SafeStream &stream = standardOutput();
  stream.drain();
  std::error_code error = stream.error();
  stream.clear_error();
  // A reader that has seen enough, as `head` has, is no fault of ours.
  if (!error || error == std::errc::broken_pipe)
    return llvm::Error::success();
  return makeError("cannot write the output: {0}", error.message());
}

} // namespace tilescope
