#include "core/base/Wire.h"
#include "core/model/Outcome.h"
#include "core/protocol/Channel.h"
#include "test/support/Test.h"

#include <filesystem>

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// Spelled out, since workers of other versions rely on this header.
std::string packet(PacketKind kind, const std::string &bytes) {
  return "TILE" + encode(std::pair(kind, uint64_t{bytes.size()})) + bytes;
}

std::string done(const Outcome &outcome = Finished{}) {
  return packet(PacketKind::Done, encode(outcome));
}

std::string greeting() { return packet(PacketKind::Hello, protocolVersion) + done(); }

/// Runs `steps` beside a worker that sends `packets`, whatever it is asked.
Result stepsWithWorker(const std::string &packets) {
  Scratch scratch;
  std::filesystem::copy_file(findProgram("tilescope"), scratch.path("tilescope"));
  std::string script = formatText("#!/bin/sh\ncat '{0}' >&3\ncat <&3 >/dev/null\n",
                                  scratch.write("packets", packets));
  std::filesystem::permissions(scratch.write("tilescope-worker", script),
                               std::filesystem::perms::owner_all);
  return run(
      {scratch.path("tilescope"), "steps", scratch.write("a.mlir", "module {}"), "-p", "cse"});
}

std::string versionOf(llvm::StringRef header) {
  Scratch scratch;
  Result result =
      run({"cmake", "-DHEADERS=" + scratch.write("A.h", header), "-DOUTPUT=" + scratch.path("out"),
           "-P", sourcePath("cmake/ProtocolVersion.cmake")});
  REQUIRE(result.status == 0);
  return readFile(scratch.path("out"));
}

} // namespace

TEST_CASE("handshake: a worker of this protocol is heard") {
  Result result = stepsWithWorker(greeting() + done(Failed{"the stand-in has no passes"}));
  CHECK_HOLDS(result.err, "the stand-in has no passes");
}

TEST_CASE("handshake: a worker of another protocol is refused") {
  // Its `Done` may have another number or form, so none is needed.
  Result other = stepsWithWorker(packet(PacketKind::Hello, "0123456789ab"));
  CHECK(other.status == 2);
  CHECK_HOLDS(other.err, "tilescope-worker is from another build");
  CHECK_HOLDS(other.err, formatText("is 0123456789ab, and this program's is {0}", protocolVersion));

  for (const std::string &unversioned :
       {done(Failed{"unknown request"}), done(), packet(PacketKind::Activity, "loading")}) {
    Result result = stepsWithWorker(unversioned);
    CHECK(result.status == 2);
    CHECK_HOLDS(result.err, "its protocol is unknown");
  }
}

TEST_CASE("handshake: a damaged message fails its request, whatever the worker says next") {
  for (PacketKind kind : {PacketKind::Answer, PacketKind::Done}) {
    Result result = stepsWithWorker(greeting() + packet(kind, "") + done());
    CHECK(result.status == 2);
    CHECK_HOLDS(result.err, "is damaged: bytes are missing");
  }
}

TEST_CASE("handshake: the version follows declarations, and not comments or spacing") {
  std::string version = versionOf("enum E { X, Y }; struct A { int a; TILESCOPE_FIELDS(a) };");
  CHECK(version == versionOf("// Why; and [how.\nenum E { X, Y };\n"
                             "struct A {\n  int a; ///< What.\n  TILESCOPE_FIELDS(a)\n};\n"));
  CHECK(version != versionOf("enum E { X, Y }; struct A { int b; TILESCOPE_FIELDS(b) };"));
  CHECK(version != versionOf("enum E { X, Y }; struct A { long a; TILESCOPE_FIELDS(a) };"));
  CHECK(version != versionOf("enum E { Y, X }; struct A { int a; TILESCOPE_FIELDS(a) };"));
}
