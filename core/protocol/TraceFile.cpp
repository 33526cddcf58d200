#include "core/protocol/TraceFile.h"

#include "core/base/Error.h"
#include "core/base/Installation.h"
#include "core/model/Weights.h"
#include "core/protocol/TraceFinding.h"
#include "core/protocol/TraceJson.h"
#include "core/protocol/requests/EventsRequest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Host.h"

namespace tilescope {
namespace {

namespace endian = llvm::support::endian;

constexpr llvm::StringLiteral fileMagic = "\x89TILESCOPE TRACE\r\n\x1a\n", recordMagic = "\x89"
                                                                                         "REC";
/// The magic, then four 64-bit numbers: a checksum of the rest of the record, and the sizes of the
/// JSON, of the text and of the compressed text.
constexpr size_t recordHeadSize = recordMagic.size() + 4 * sizeof(uint64_t);
constexpr uint64_t textSizeLimit = uint64_t{4} << 30;
constexpr int compressionLevel = 1;

void appendNumber(std::string &out, uint64_t number) {
  out.resize(out.size() + sizeof number);
  endian::write64le(&out[out.size() - sizeof number], number);
}

void appendRecord(std::string &out, llvm::json::Object fields, llvm::StringRef text = {}) {
  llvm::SmallVector<uint8_t, 0> packed;
  if (!text.empty())
    llvm::compression::zstd::compress(llvm::arrayRefFromStringRef(text), packed, compressionLevel);
  std::string json = formatText("{0}", llvm::json::Value(std::move(fields)));
  out += recordMagic;
  size_t checksumAt = out.size();
  for (size_t number : {size_t{0}, json.size(), text.size(), packed.size()})
    appendNumber(out, number);
  (out += json) += llvm::toStringRef(packed);
  endian::write64le(&out[checksumAt],
                    llvm::xxh3_64bits(llvm::StringRef(out).substr(checksumAt + sizeof(uint64_t))));
}

struct Record {
  llvm::json::Object fields;
  llvm::StringRef packed;
  uint64_t textSize = 0;

  std::string text() const {
    std::string text(textSize, '\0');
    size_t size = textSize;
    if (size &&
        llvm::errorToBool(llvm::compression::zstd::decompress(
            llvm::arrayRefFromStringRef(packed), reinterpret_cast<uint8_t *>(text.data()), size)))
      return "// This step's text is damaged.\n";
    text.resize(size);
    return text;
  }
};

/// Takes the next whole record from `rest`, passing over damage.
std::optional<Record> takeRecord(llvm::StringRef &rest) {
  for (; (rest = rest.substr(rest.find(recordMagic))).size() >= recordHeadSize;
       rest = rest.drop_front()) {
    auto number = [&](size_t index) {
      return endian::read64le(rest.data() + recordMagic.size() + 8 * index);
    };
    uint64_t jsonSize = number(1), textSize = number(2), packedSize = number(3);
    llvm::StringRef content = rest.drop_front(recordHeadSize);
    // zstd cannot shrink a block by more than this.
    if (jsonSize > content.size() || packedSize > content.size() - jsonSize ||
        textSize > textSizeLimit || textSize > packedSize * 40'000)
      continue;
    size_t end = recordHeadSize + jsonSize + packedSize;
    if (llvm::xxh3_64bits(rest.slice(recordMagic.size() + 8, end)) != number(0))
      continue;
    std::optional<llvm::json::Object> fields = parseStoredObject(content.take_front(jsonSize));
    if (!fields)
      continue;
    rest = rest.drop_front(end);
    return Record{std::move(*fields), content.substr(jsonSize, packedSize), textSize};
  }
  return std::nullopt;
}

/// Passes give the same IR again only in the same build and on the same kind of CPU.
std::string maker() {
  return formatText("{0} on {1}", buildIdentity(), llvm::sys::getHostCPUName());
}

std::string listRanges(const std::vector<size_t> &indices) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1)
      ++last;
    ranges.push_back(first == last ? formatText("{0}", indices[first])
                                   : formatText("{0} to {1}", indices[first], indices[last]));
  }
  return llvm::join(ranges, ", ");
}

class Reader {
public:
  explicit Reader(std::shared_ptr<const llvm::MemoryBuffer> file) : file(std::move(file)) {}

  llvm::Expected<Trace> read(llvm::StringRef records) {
    while (std::optional<Record> record = takeRecord(records)) {
      llvm::StringRef kind = record->fields.getString("record").value_or("");
      if (kind == "program")
        readProgram(*record);
      else if (kind == "step")
        readStep(*record);
      else if (kind == "against")
        trace.against = {record->fields.getString("source").value_or("").str(), record->text()};
      else if (kind == "finding")
        addFinding(*record);
      else if (kind == "weights")
        weightsLacking -= BlobStore::shared().add(record->text()).has_value();
      else if (kind == "kept")
        trace.kept[record->fields.getString("key").value_or("").str()] = record->text();
    }
    trace.kept.erase(ownToolKey);
    if (!hasProgram && found.empty())
      return makeError("{0} is a damaged trace: none of its steps is whole",
                       file->getBufferIdentifier());
    if (!hasProgram) {
      trace.program.capabilities.clear();
      trace.choice.notes.emplace_back(
          "the trace is damaged: its source and its pipeline are missing");
    }
    fillGaps();
    noteLosses();
    return std::move(trace);
  }

private:
  void readProgram(const Record &record) {
    readProgramFields(record.fields, trace);
    trace.program.source.bytes = record.text();
    if (record.fields.getString("maker") != maker())
      trace.program.capabilities.clear();
    trace.mlir = record.fields.getInteger("mlir").value_or(0);
    hasProgram = true;
    hasAgainst = record.fields.getBoolean("has_against").value_or(false);
    findingCount = record.fields.getInteger("findings").value_or(0);
    weightsLacking += record.fields.getInteger("weights").value_or(0);
    keptCount = record.fields.getInteger("kept").value_or(0);
  }

  void addFinding(const Record &record) {
    if (std::optional<FailingData> finding =
            readFinding(record.fields, record.textSize, [&] { return record.text(); }))
      trace.findings.push_back(std::move(*finding));
  }

  void noteLosses() {
    std::vector<std::string> &notes = trace.choice.notes;
    if (std::ssize(trace.findings) < findingCount)
      notes.emplace_back("the trace is damaged: the data of a finding is missing");
    if (std::ssize(trace.kept) < keptCount)
      notes.emplace_back("the trace is damaged: some of its notes, inputs or results are missing");
    if (weightsLacking > 0)
      notes.emplace_back(
          "some weights are missing: the trace is damaged, or the temporary folder is full");
    if (!hasAgainst || trace.against)
      return;
    notes.emplace_back("the trace is damaged: the program that its results are held to is missing");
    // An empty one lets no check run. With none, step 0 would vouch for itself.
    trace.against = Source{"the missing original"};
  }

  void readStep(const Record &record) {
    int64_t index = record.fields.getInteger("index").value_or(-1);
    if (index < 0 || index > 1'000'000)
      return;
    Step step = readStepFields(record.fields);
    if (std::optional<int64_t> same = record.fields.getInteger("text_of")) {
      if (*same == index)
        step.ir = std::make_shared<Snapshot>(
            [file = file, record = Record{{}, record.packed, record.textSize}] {
              return record.text();
            });
      else if (auto original = found.find(*same); original != found.end())
        step.ir = original->second.ir;
      if (!step.ir)
        return;
    }
    found[index] = std::move(step);
  }

  void fillGaps() {
    std::vector<PassSpec> &passes = trace.program.passes;
    size_t count = hasProgram ? passes.size() + 1 : found.rbegin()->first + 1;
    passes.resize(count - 1, {{}, "unknown pass"});
    std::vector<size_t> missing;
    for (size_t index = 0; index < count; ++index) {
      if (auto step = found.find(index); step != found.end()) {
        trace.steps.push_back(std::move(step->second));
        if (!hasProgram && index > 0)
          passes[index - 1].name = trace.steps.back().name;
        continue;
      }
      missing.push_back(index);
      trace.steps.push_back({index ? passes[index - 1].name : "input", StepStatus::Skipped});
      trace.steps.back().diagnostics.push_back(
          {Severity::Warning, "this step is missing from the trace file"});
    }
    if (!missing.empty())
      trace.choice.notes.push_back(
          formatText("the trace is damaged or cut short: {0} {1} {2} missing",
                     missing.size() == 1 ? "step" : "steps", listRanges(missing),
                     missing.size() == 1 ? "is" : "are"));
  }

  std::shared_ptr<const llvm::MemoryBuffer> file;
  Trace trace;
  std::map<size_t, Step> found;
  bool hasProgram = false, hasAgainst = false;
  int64_t findingCount = 0, keptCount = 0, weightsLacking = 0;
};

} // namespace

bool isTraceFile(llvm::StringRef bytes) {
  return bytes.size() > 1 && fileMagic.starts_with(bytes.take_front(10));
}

std::unique_ptr<llvm::MemoryBuffer> readyToSave(llvm::StringRef bytes) {
  return isTraceFile(bytes) ? llvm::MemoryBuffer::getMemBuffer(bytes, "", false)
                            : withWeights(bytes);
}

void TraceWriter::addWeights(llvm::StringRef text) {
  for (const StandIn &standIn : standInsOf(text)) {
    if (!BlobStore::shared().holds(standIn.id) || !weights.insert(standIn.id).second)
      continue;
    std::string bytes(standIn.id.size, '\0');
    if (BlobStore::shared().read(standIn.id, bytes.data()))
      appendRecord(stepRecords, jsonObject({{"record", "weights"}}), bytes);
  }
}

void TraceWriter::addStep(const Trace &trace) {
  size_t index = written++, original = index;
  const Step &step = trace.steps[index];
  llvm::json::Object fields = jsonFields(step, {{"record", "step"}, {"index", index}});
  if (!step.ir)
    return appendRecord(stepRecords, std::move(fields));
  while (original > 0 && trace.steps[original - 1].ir == step.ir)
    --original;
  fields["text_of"] = original;
  if (original == index)
    addWeights(step.ir->text());
  appendRecord(stepRecords, std::move(fields), original == index ? step.ir->text() : "");
}

void TraceWriter::addEndedSteps(const Trace &trace) {
  // The last step may still gain diagnostics.
  while (written + 1 < trace.steps.size() && trace.steps[written + 1].ir)
    addStep(trace);
}

std::string TraceWriter::finish(const Trace &trace) {
  while (written < trace.steps.size())
    addStep(trace);
  addWeights(trace.program.source.bytes);
  if (trace.against)
    addWeights(trace.against->bytes);
  std::string bytes = fileMagic.str();
  appendNumber(bytes, traceFormatVersion);
  appendRecord(bytes,
               jsonObject({{"record", "program"},
                           {"maker", maker()},
                           {"mlir", trace.mlir},
                           {"has_against", trace.against.has_value()},
                           {"findings", trace.findings.size()},
                           {"weights", weights.size()},
                           {"kept", trace.kept.size() - trace.kept.count(ownToolKey)}},
                          programFields(trace)),
               trace.program.source.bytes);
  if (trace.against)
    appendRecord(bytes, jsonObject({{"record", "against"}, {"source", trace.against->name}}),
                 trace.against->bytes);
  for (const FailingData &finding : trace.findings)
    appendRecord(bytes, jsonObject({{"record", "finding"}}, findingFields(finding)),
                 findingBytes(finding));
  for (const auto &[key, text] : trace.kept)
    if (key != ownToolKey)
      appendRecord(bytes, jsonObject({{"record", "kept"}, {"key", key}}), text);
  return std::move(stepRecords.insert(0, bytes));
}

llvm::Expected<Trace> readTrace(const std::shared_ptr<const llvm::MemoryBuffer> &file) {
  llvm::StringRef rest = file->getBuffer(), name = file->getBufferIdentifier();
  if (!rest.consume_front(fileMagic) || rest.size() < sizeof(uint64_t))
    return makeError("{0} is a damaged trace: its first bytes are cut off or altered", name);
  uint64_t version = endian::read64le(rest.data());
  if (version != traceFormatVersion)
    return makeError(
        "{0} has trace format {1}, and this Tilescope reads format {2}. It is from a newer "
        "Tilescope, or damaged",
        name, version, traceFormatVersion);
  return Reader(file).read(rest.drop_front(sizeof version));
}

} // namespace tilescope
