// What goes into one run of a program, and what comes out.
#pragma once

#include "core/model/BackendId.h"
#include "core/model/LaunchSize.h"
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

  bool inMemory() const { return kind == ValueKind::Tensor || kind == ValueKind::MemRef; }
  TILESCOPE_FIELDS(name, typeText, kind, type, shape, unranked, strides, offset, sizeGroups,
                   destination)
};

struct Signature {
  std::string entry;
  std::vector<Parameter> arguments, results;
  /// Set where the entry is a bare GPU kernel.
  std::optional<LaunchSize> launch;
  /// Whether the size groups hold all that the program asks of its dynamic sizes.
  bool sizesIndependent = false;
  TILESCOPE_FIELDS(entry, arguments, results, launch, sizesIndependent)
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
  /// How the arguments' sizes make an op reach outside one of them, or empty.
  std::string misfit;
  TILESCOPE_FIELDS(operations, reductionLength, layers, narrowestFloat, narrowestSum, operandType,
                   makesFractions, needsPositiveFloats, needsPositiveIntegers, misfit)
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
  TILESCOPE_FIELDS(entry, inputs, seed, sharedLibraries, backend, grid, block, timeoutSeconds,
                   memoryLimitMiB)
};

struct NamedTensor {
  std::string name;
  Tensor tensor;
  TILESCOPE_FIELDS(name, JSON_INLINE(tensor))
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
  TimedOut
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

  bool finished() const { return ending == Ending::Finished; }
  bool native() const { return backend == BackendId::native(); }
  TILESCOPE_FIELDS(backend, machine, outputs, JSON_AS(printed, stdout), hazards, compileSeconds,
                   cached,
                   NO_JSON(ending, problem, resultCount, printedErrors, seconds, calls, offloaded))
};

/// The entry and its data, which every step of a program is run with.
struct Experiment {
  Signature signature;
  Workload workload;
  std::vector<Tensor> inputs;
  /// The choices that were made for the user.
  std::vector<std::string> notes;
  TILESCOPE_FIELDS(signature, workload, inputs, notes)
};

} // namespace tilescope
