#include "core/protocol/TraceJson.h"

namespace tilescope {

using llvm::json::Object;
using llvm::json::Value;

/// The enumerator up to `last` that has this JSON, else `last`.
template <class Enum>
static Enum named(const Value &json, Enum last) {
  for (int value = 0; value < static_cast<int>(last); ++value)
    if (toJson(static_cast<Enum>(value)) == json)
      return static_cast<Enum>(value);
  return last;
}

template <class T>
static void readFields(const Object &fields, T &value);

/// What is missing or of another type leaves `value` as it is.
template <class T>
static void read(const Value &json, T &value) {
  if constexpr (HasFields<T>) {
    if (const Object *fields = json.getAsObject())
      readFields(*fields, value);
  } else if constexpr (isA<T, std::vector>) {
    if (const llvm::json::Array *array = json.getAsArray())
      for (const Value &element : *array)
        read(element, value.emplace_back());
  } else if constexpr (std::is_same_v<T, Severity>) {
    value = named(json, Severity::Remark);
  } else if constexpr (std::is_same_v<T, StepStatus>) {
    value = named(json, StepStatus::Skipped);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = json.getAsString().value_or(value).str();
  } else if constexpr (std::is_same_v<T, bool>) {
    value = json.getAsBoolean().value_or(value);
  } else if constexpr (std::is_integral_v<T>) {
    value = json.getAsInteger().value_or(value);
  } else {
    value = json.getAsNumber().value_or(value);
  }
}

template <class T>
static void readFields(const Object &fields, T &value) {
  auto readKey = [&](llvm::StringRef key, auto &field) {
    if (const Value *json = fields.get(key))
      read(*json, field);
  };
  forJsonFields(value, readKey, [&](auto &field) { readFields(fields, field); });
  // Traces of version 0.1 have no field for it, and say it in the message alone.
  if constexpr (std::is_same_v<T, Diagnostic>)
    if (!fields.get("needs_trust"))
      value.needsTrust = value.message.ends_with("pass --trust");
}

Step readStepFields(const Object &fields) {
  Step step;
  readFields(fields, step);
  // A trace saved while it was still being made will not go on.
  if (step.status == StepStatus::Pending)
    step.status = StepStatus::Skipped;
  return step;
}

Object programFields(const Trace &trace) {
  const Program &program = trace.program;
  bool usesPlugins =
      !program.dialects.dialectPlugins.empty() || !program.dialects.passPlugins.empty();
  bool replayable = program.has(Capability::Passes) && !usesPlugins &&
                    llvm::none_of(program.passes, std::mem_fn(&PassSpec::loadsScripts));
  Object fields = jsonFields(program, {{"replayable", replayable}});
  for (auto &[key, value] : jsonFields(trace.choice))
    fields[key] = std::move(value);
  return fields;
}

void readProgramFields(const Object &fields, Trace &trace) {
  trace.program = {};
  if (!fields.getBoolean("replayable").value_or(false))
    trace.program.capabilities.clear();
  readFields(fields, trace.program);
  readFields(fields, trace.choice);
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
