#include "core/engine/reference/Interpreter.h"

#include "core/engine/reference/Meanings.h"
#include "core/numerics/Compare.h"

using namespace mlir;

namespace tilescope::reference {

static std::string sentence(const OpPlace &place, StringRef why) {
  return formatText("{0} {1}", describe(place), why);
}

bool hasMeaning(Operation *op) { return Meanings::find(op); }

Interpreter::Interpreter(FunctionOpInterface function, const Signature &signature,
                         const Options &options, Locator locate)
    : function(function), signature(signature), locate(std::move(locate)),
      machine(options, signature.externals) {}

llvm::Expected<std::unique_ptr<Interpreter>> Interpreter::create(FunctionOpInterface function,
                                                                 const Signature &signature,
                                                                 const Options &options,
                                                                 Locator locate) {
  std::unique_ptr<Interpreter> made(
      new Interpreter(function, signature, options, std::move(locate)));
  Machine &machine = made->machine;
  constexpr int64_t fuelToPrepare = 2'000'000'000;
  machine.restart(fuelToPrepare);
  machine.current = function;
  try {
    made->boundary.emplace(machine, signature.arguments, signature.results,
                           function.getArgumentTypes(), function.getResultTypes());
    machine.require(function);
    machine.prepareFunctions();
  } catch (const Stop &stop) {
    return makeError("{0}", sentence(made->locate(machine.current), stop.why));
  }
  for (unsigned count = function.getNumArguments(); count > 0; --count)
    made->arguments.push_back(&machine.scratch());
  for (unsigned count = function.getNumResults(); count > 0; --count)
    made->results.push_back(&machine.scratch());
  return made;
}

Cells Interpreter::giveArgument(size_t index, const DataSet &data, ArrayRef<Cells> earlier) {
  const Parameter &argument = signature.arguments[index];
  if (!data.shared || data.shared->second != index)
    return boundary->give(argument, data.inputs[index], data.gaps);
  ArrayRef<Cell> twin = earlier[data.shared->first];
  boundary->take(argument, twin).buffer->shared = true;
  return earlier[data.shared->first];
}

void Interpreter::call(const DataSet &data, Execution &execution) {
  std::vector<Cells> given(signature.arguments.size());
  Cells returned;
  for (uint32_t round = 0; round < data.calls; ++round) {
    // A memref keeps what the call before left in it. A tensor is the callee's to use up.
    given.resize(signature.arguments.size());
    for (auto [index, argument] : llvm::enumerate(signature.arguments))
      if (round == 0 || argument.kind != ValueKind::MemRef)
        given[index] = giveArgument(index, data, given);
    for (auto [result, route] : llvm::zip(signature.results, boundary->routes()))
      if (route == Route::PassedIn)
        given.push_back(boundary->give(result, {result.type, result.shape}));
    Cells passed;
    for (const Cells &each : given)
      passed.append(each);
    boundary->unflatten(passed, arguments, function.getArgumentTypes());
    machine.call(
        function,
        Operands(llvm::map_range(arguments, [](Datum *each) { return Operand{each, true}; })),
        results);
    returned = boundary->flatten(results, function.getResultTypes());
  }

  machine.current = function.getFunctionBody().back().getTerminator();
  machine.keepsWriters = false;
  auto output = [&](const Parameter &parameter, ArrayRef<Cell> &cells) {
    View view = boundary->take(parameter, cells);
    if (view.buffer->freed && parameter.kind == ValueKind::MemRef &&
        view.buffer->name == parameter.name)
      undefined("leaves {0} freed", parameter.name);
    if (view.buffer->freed && view.size() > 0)
      undefined("gives {0} that {1}", view.buffer->title(),
                view.buffer->kind == Buffer::Stack ? "ends with the call" : "was freed");
    execution.outputs.push_back(boundary->contentsOf(view, parameter));
  };
  ArrayRef<Cell> rest = returned;
  size_t nextPassedIn = signature.arguments.size();
  for (auto [result, route] : llvm::zip(signature.results, boundary->routes())) {
    ArrayRef<Cell> elsewhere;
    if (route != Route::Returned)
      elsewhere = given[route == Route::PassedIn ? nextPassedIn++ : *result.destination];
    output(result, route == Route::Returned ? rest : elsewhere);
  }
  execution.resultCount = signature.results.size();
  for (auto [argument, cells] : llvm::zip(signature.arguments, given))
    if (ArrayRef<Cell> all = cells; argument.kind == ValueKind::MemRef)
      output(argument, all);
}

void Interpreter::addGlobals(Execution &execution) {
  for (const Parameter &global : signature.globals) {
    Operation *op = machine.symbol(function, StringRef(global.name).drop_front());
    if (!op)
      undefined("ends a program that has lost the public global {0}", global.name);
    View view = machine.viewOfDescriptor(
        descriptor(machine.addressOf(op), 0, global.shape, denseStrides(global.shape)),
        numberTypeOf(global.type));
    execution.outputs.push_back(boundary->contentsOf(view, global));
  }
}

Execution Interpreter::run(const DataSet &data, int64_t fuel) {
  Execution execution{.backend = BackendId::interpreted(), .calls = 1};
  machine.restart(fuel);
  machine.current = function;
  try {
    call(data, execution);
    addGlobals(execution);
    llvm::append_range(execution.outputs, machine.calls.outputs());
  } catch (const Stop &stop) {
    constexpr std::array endings{Ending::Undefined, Ending::NotRun, Ending::TimedOut};
    execution.ending = endings[stop.kind];
    execution.outputs.clear();
    if (stop.kind != Stop::OutOfFuel)
      machine.facts.stoppedAt = locate(machine.current);
    execution.problem = sentence(machine.facts.stoppedAt, stop.why);
  }
  execution.printed = std::move(machine.printed);
  machine.facts.fuel = fuel - std::max<int64_t>(machine.fuel, 0);
  for (Operation *writer : machine.writers)
    execution.writers.push_back(locate(writer));
  execution.interpretation = machine.facts;
  return execution;
}

std::vector<Block *> Interpreter::blocksNeverRun() const {
  std::vector<Block *> never;
  function->getParentOp()->walk<WalkOrder::PreOrder>([&](Block *block) {
    Code *code = machine.blocks.lookup(block);
    if (!code || code->ran)
      return WalkResult::advance();
    bool inUnusedFunction =
        !block->isEntryBlock() && !machine.blocks.lookup(&block->getParent()->front())->ran;
    if (!inUnusedFunction)
      never.push_back(block);
    return WalkResult::skip();
  });
  return never;
}

} // namespace tilescope::reference
