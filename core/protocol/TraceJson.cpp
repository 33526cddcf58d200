#include "core/protocol/TraceJson.h"

namespace tilescope {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

Value jsonText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

static Array textArray(const std::vector<std::string> &texts) {
  return Array(llvm::map_range(texts, jsonText));
}

static std::string textAt(const Object &fields, llvm::StringRef key) {
  return fields.getString(key).value_or("").str();
}
static uint32_t numberAt(const Object &fields, llvm::StringRef key, uint32_t absent = 0) {
  return fields.getInteger(key).value_or(absent);
}
static bool flagAt(const Object &fields, llvm::StringRef key) {
  return fields.getBoolean(key).value_or(false);
}

static std::vector<std::string> textsAt(const Object &fields, llvm::StringRef key) {
  std::vector<std::string> texts;
  if (const Array *array = fields.getArray(key))
    for (const Value &value : *array)
      texts.push_back(value.getAsString().value_or("").str());
  return texts;
}

static std::vector<const Object *> objectsAt(const Object &fields, llvm::StringRef key) {
  std::vector<const Object *> objects;
  if (const Array *array = fields.getArray(key))
    for (const Value &value : *array)
      if (const Object *object = value.getAsObject())
        objects.push_back(object);
  return objects;
}

/// The enumerator up to `last` that `nameOf` calls `name`, else `last`.
template <class Enum>
static Enum named(llvm::StringRef name, llvm::StringRef (*nameOf)(Enum), Enum last) {
  for (int value = 0; value < static_cast<int>(last); ++value)
    if (nameOf(static_cast<Enum>(value)) == name)
      return static_cast<Enum>(value);
  return last;
}

Object stepFields(const Step &step) {
  Array diagnostics;
  for (const Diagnostic &diagnostic : step.diagnostics)
    diagnostics.push_back(Object{{"severity", severityName(diagnostic.severity)},
                                 {"message", jsonText(diagnostic.message)},
                                 {"file", jsonText(diagnostic.position.file)},
                                 {"line", diagnostic.position.line},
                                 {"column", diagnostic.position.column},
                                 {"excerpt", jsonText(diagnostic.excerpt)},
                                 {"notes", textArray(diagnostic.notes)},
                                 {"expected", diagnostic.expected}});
  return Object{{"name", jsonText(step.name)},     {"status", statusName(step.status)},
                {"changed", step.changed},         {"ops", step.ops},
                {"seconds", step.seconds},         {"diagnostics", std::move(diagnostics)},
                {"output", jsonText(step.output)}, {"stitched", step.stitched}};
}

Step readStepFields(const Object &fields) {
  Step step{
      textAt(fields, "name"), named(textAt(fields, "status"), statusName, StepStatus::Skipped),
      flagAt(fields, "changed"), numberAt(fields, "ops"), fields.getNumber("seconds").value_or(0)};
  // A trace saved while it was still being made will not go on.
  if (step.status == StepStatus::Pending)
    step.status = StepStatus::Skipped;
  for (const Object *each : objectsAt(fields, "diagnostics"))
    step.diagnostics.push_back(
        {named(textAt(*each, "severity"), severityName, Severity::Remark),
         textAt(*each, "message"),
         {textAt(*each, "file"), numberAt(*each, "line"), numberAt(*each, "column")},
         textAt(*each, "excerpt"),
         textsAt(*each, "notes"),
         flagAt(*each, "expected")});
  step.output = textAt(fields, "output");
  step.stitched = flagAt(fields, "stitched");
  return step;
}

Object programFields(const Trace &trace) {
  const Program &program = trace.program;
  Array passes;
  for (const PassSpec &pass : program.passes)
    passes.push_back(Object{{"anchors", textArray(pass.anchors)},
                            {"name", jsonText(pass.name)},
                            {"options", jsonText(pass.options)}});
  bool usesPlugins =
      !program.dialects.dialectPlugins.empty() || !program.dialects.passPlugins.empty();
  return Object{
      {"source", jsonText(program.source.name)},
      {"passes", std::move(passes)},
      {"cpu", jsonText(program.target.cpu)},
      {"svl", program.target.svlBits},
      {"threads", program.target.threads},
      {"allow_unregistered", program.dialects.allowUnregistered},
      {"replayable", program.replayable && !usesPlugins &&
                         llvm::none_of(program.passes, std::mem_fn(&PassSpec::loadsScripts))},
      {"pipeline", jsonText(trace.choice.text)},
      {"chosen", jsonText(trace.choice.reason)},
      {"entry", jsonText(trace.choice.entry)}};
}

void readProgramFields(const Object &fields, Trace &trace) {
  Program &program = trace.program;
  program.source.name = textAt(fields, "source");
  program.passes.clear();
  for (const Object *pass : objectsAt(fields, "passes"))
    program.passes.push_back(
        {textsAt(*pass, "anchors"), textAt(*pass, "name"), textAt(*pass, "options")});
  program.target = {textAt(fields, "cpu"), numberAt(fields, "svl", Target().svlBits),
                    numberAt(fields, "threads", 1)};
  program.dialects.allowUnregistered = flagAt(fields, "allow_unregistered");
  program.replayable = flagAt(fields, "replayable");
  trace.choice.text = textAt(fields, "pipeline");
  trace.choice.reason = textAt(fields, "chosen");
  trace.choice.entry = textAt(fields, "entry");
}

std::optional<Object> parseStoredObject(llvm::StringRef json) {
  // LLVM's parser recurses without a limit.
  int depth = 0;
  bool inString = false;
  for (size_t at = 0; at < json.size() && depth < 64; ++at) {
    char c = json[at];
    at += inString && c == '\\';
    inString ^= c == '"';
    if (!inString)
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  }
  std::optional<Value> value =
      depth == 0 ? llvm::expectedToOptional(llvm::json::parse(json)) : std::nullopt;
  if (!value || !value->getAsObject())
    return std::nullopt;
  return std::move(*value->getAsObject());
}

} // namespace tilescope
