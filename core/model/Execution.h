// What goes into one run of a program, and what comes out.
#pragma once

#include "core/model/BackendId.h"
#include "core/model/LaunchSize.h"
#include "core/model/Program.h"
#include "core/model/Tensor.h"

namespace tilescope {

enum class ValueKind : uint8_t { Scalar, Vector, Tensor, MemRef };

/// An argument or a result of the entry function, as the input declares it.
struct Parameter {
  /// `%arg0`, `result 0`.
  std::string name;
  std::string typeText;
  ValueKind kind = ValueKind::Scalar;
  ElementType type = ElementType::F32;
  /// Negative where dynamic. Scalable extents are multiplied out.
  std::vector<int64_t> shape;
  bool unranked = false;
  /// A memref's strides and offset in elements, where its layout has any. Negative where dynamic.
  std::vector<int64_t> strides;
  int64_t offset = 0;
  /// For each dimension of an argument, a number that it shares with those that must be as long.
  std::vector<uint32_t> sizeGroups;
  /// For a result, the argument that it is computed into. Bufferization may drop such a result.
  std::optional<uint32_t> destination;
  /// A tensor that must keep its contents once it has become a buffer.
  bool readOnly = false;

  bool inMemory() const { return kind == ValueKind::Tensor || kind == ValueKind::MemRef; }
  TILESCOPE_FIELDS(name, typeText, kind, type, shape, unranked, strides, offset, sizeGroups,
                   destination, readOnly)
};

/// A function that the input declares and no library defines.
struct External {
  std::string name;
  std::vector<Parameter> arguments, results;
  TILESCOPE_FIELDS(name, arguments, results)
};

struct Signature {
  std::string entry;
  std::vector<Parameter> arguments, results;
  /// Set where the entry is a bare GPU kernel.
  std::optional<LaunchSize> launch;
  /// Whether the size groups hold all that the program asks of its dynamic sizes.
  bool sizesIndependent = false;
  /// The public globals that may change, which are outputs too. Their names start with `@`.
  std::vector<Parameter> globals;
  /// The functions that get a stand-in.
  std::vector<External> externals;
  TILESCOPE_FIELDS(entry, arguments, results, launch, sizesIndependent, globals, externals)
};

/// What an entry is called with.
struct DataSet {
  /// Completes "on ...": `small whole numbers`.
  std::string title;
  /// Whether it is free of special and extreme values.
  bool ordinary = true;
  std::vector<Tensor> inputs;
  /// Whether memrefs whose strides and offset are dynamic get gaps between their elements.
  bool gaps = false;
  /// Two memref arguments that are one buffer.
  std::optional<std::pair<uint32_t, uint32_t>> shared;
  /// The outputs are those of the last call.
  uint32_t calls = 1;
  /// Whether it holds denormal floats, which hardware may flush to zero.
  bool denormals = false;
  TILESCOPE_FIELDS(title, ordinary, inputs, gaps, shared, calls, denormals)
};

struct ResultRounding {
  std::string name;
  std::optional<ElementType> narrowestFloat, narrowestSum;
  TILESCOPE_FIELDS(name, narrowestFloat, narrowestSum)
};

/// What a program computes, as far as the choice of data and tolerance depends on it.
struct Workload {
  /// Multiplies and adds in structured ops and contractions; 0 where it cannot be counted.
  double operations = 0;
  /// The most terms that one result sums.
  int64_t reductionLength = 1;
  /// The most products of two variable operands that one value passes through.
  int64_t layers = 0;
  /// The least precise floating-point type that any arithmetic rounds to, and that any sum does.
  std::optional<ElementType> narrowestFloat, narrowestSum;
  /// The type that the products' operands have.
  std::optional<ElementType> operandType;
  /// Whether whole numbers can give fractions, as through a division.
  bool makesFractions = false;
  /// Whether it takes roots or logarithms of what may be negative, and whether it divides by or
  /// indexes with integers.
  bool needsPositiveFloats = false, needsPositiveIntegers = false;
  /// For each result whose own ops are known: the types that those round to.
  std::vector<ResultRounding> results;
  /// How the arguments' sizes make an op reach outside one of them, or empty.
  std::string misfit;
  TILESCOPE_FIELDS(operations, reductionLength, layers, narrowestFloat, narrowestSum, operandType,
                   makesFractions, needsPositiveFloats, needsPositiveIntegers, results, misfit)
};

/// The user's choices for a run.
struct ExecutionSettings {
  /// Empty to choose one.
  std::string entry;
  /// For the arguments in order: a `.npy` file, or `[SHAPE:]random|noise|iota|identity|NUMBER`, or
  /// a shape. Those left out or empty are `random`.
  std::vector<std::string> inputs;
  uint64_t seed = 0;
  std::vector<std::string> sharedLibraries;
  /// None to choose one.
  BackendId backend;
  /// `X[,Y[,Z]]` for a bare kernel, or empty.
  std::string grid, block;
  /// 0 is no limit.
  double timeoutSeconds = 0;
  /// 0 is half of this machine's memory.
  uint64_t memoryLimitMiB = 0;
  /// The data of a check's finding, in place of `inputs`. The run is then made as the check's was.
  std::optional<DataSet> data;
  /// The program that results are held to in place of step 0, as an edited step is to its original.
  std::optional<Source> against;
  TILESCOPE_FIELDS(entry, inputs, seed, sharedLibraries, backend, grid, block, timeoutSeconds,
                   memoryLimitMiB, data, against)
};

/// An op of a step.
struct OpPlace {
  std::string op;
  /// In the user's file and in the step's printed IR, or 0.
  uint32_t line = 0, printedLine = 0;
  bool operator==(const OpPlace &) const = default;
  TILESCOPE_FIELDS(op, line, printedLine)
};

/// How far the meaning of a program pins down a value.
enum class Certainty : uint8_t {
  Sure,
  /// A zero whose sign depends on the order of a sum.
  EitherZero,
  /// Rounding decides it, as it does a comparison of two sums that are nearly equal.
  Unstable,
  /// It comes from memory that was never written.
  Undefined,
  Poison
};

struct NamedTensor {
  std::string name;
  Tensor tensor;
  /// The rest is what the interpreter knows of each element. Each list may be empty.
  std::vector<Certainty> certainties;
  /// How far another sound way of rounding may move it.
  std::vector<float> margins;
  /// The op that wrote it, as an index into `Execution::writers` from 1, or 0.
  std::vector<uint32_t> writers;
  TILESCOPE_FIELDS(name, JSON_INLINE(tensor), NO_JSON(certainties, margins, writers))
};

/// A number in the text that the interpreter printed.
struct PrintedNumber {
  uint64_t offset = 0;
  bool isFloat = false;
  Certainty certainty = Certainty::Sure;
  float margin = 0;
  TILESCOPE_FIELDS(offset, isFloat, certainty, margin)
};

/// What the interpreter knows of a run, beside its outputs.
struct Interpretation {
  std::vector<PrintedNumber> numbers;
  /// The op at which a run that did not finish stopped.
  OpPlace stoppedAt;
  /// Whether rounding decided which way the program went, or where it wrote.
  bool fragile = false;
  /// The relative error of the coarsest type that it computes in, or 0 where it has no floats.
  double coarsestRounding = 0;
  /// The work that it took, in units of about a nanosecond.
  int64_t fuel = 0;
  TILESCOPE_FIELDS(numbers, stoppedAt, fragile, coarsestRounding, fuel)
};

/// Something that the hardware would get wrong or refuse, or a write outside a buffer.
struct Hazard {
  std::string message;
  /// In the user's file, or 0.
  uint32_t line = 0;
  bool corruptsMemory = false;
  bool operator==(const Hazard &) const = default;
  TILESCOPE_FIELDS(message, line, NO_JSON(corruptsMemory))
};

enum class Ending : uint8_t {
  Finished,
  /// The IR could not be compiled, so no code ran.
  NotRun,
  /// The code crashed, ran out of memory or printed without end.
  Broke,
  TimedOut,
  /// The program did what its ops forbid, or an assertion in it failed.
  Undefined
};

/// How one run went.
struct Execution {
  Ending ending = Ending::Finished;
  /// Why it did not finish.
  std::string problem;
  BackendId backend;
  /// The CPU that it was compiled for, or what was imitated.
  std::string machine;
  /// The results, then the memref arguments.
  std::vector<NamedTensor> outputs;
  uint32_t resultCount = 0;
  std::string printed, printedErrors;
  std::vector<Hazard> hazards;
  /// The fastest of `calls` calls. It is a speed only where `backend` is `native`.
  double seconds = 0;
  uint32_t calls = 0;
  double compileSeconds = 0;
  /// Whether the machine code came from the cache.
  bool cached = false;
  /// Whether a device did the work in place of the CPU.
  bool offloaded = false;
  /// The ops that wrote the outputs, where they are known.
  std::vector<OpPlace> writers;
  /// Set where the interpreter made the run.
  std::optional<Interpretation> interpretation;

  bool finished() const { return ending == Ending::Finished; }
  bool native() const { return backend == BackendId::native(); }
  TILESCOPE_FIELDS(backend, machine, outputs, JSON_AS(printed, stdout), hazards, compileSeconds,
                   cached,
                   NO_JSON(ending, problem, resultCount, printedErrors, seconds, calls, offloaded,
                           writers, interpretation))
};

/// What the user said of one argument.
struct Given {
  /// As `ExecutionSettings::inputs` has it.
  std::string text;
  bool shape = false, contents = false;
  TILESCOPE_FIELDS(text, shape, contents)
};

/// The entry and its data, which every step of a program is run with.
struct Experiment {
  Signature signature;
  Workload workload;
  DataSet data;
  std::vector<Given> given;
  /// The choices that were made for the user.
  std::vector<std::string> notes;
  TILESCOPE_FIELDS(signature, workload, data, given, notes)
};

} // namespace tilescope
