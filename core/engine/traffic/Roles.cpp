#include "core/engine/traffic/Roles.h"

#include "core/engine/execute/Entry.h"
#include "passes/common/Contraction.h"

#include <map>
#include <set>

namespace tilescope::traffic {

Operands findOperands(mlir::ModuleOp input, const Signature &signature) {
  llvm::SetVector<uint32_t> order;
  findFunction(input, signature.entry).walk([&](mlir::linalg::LinalgOp op) {
    if (resemblesContraction(op))
      for (mlir::Value operand : op.getDpsInputs())
        if (std::optional<uint32_t> argument = argumentBehind(operand))
          order.insert(*argument);
  });
  for (auto [index, argument] : llvm::enumerate(signature.arguments)) {
    auto isComputedInto = [&](const Parameter &result) { return result.destination == index; };
    if (argument.inMemory() && llvm::none_of(signature.results, isComputedInto))
      order.insert(index);
  }
  Operands names;
  for (uint32_t index : order)
    if (index < signature.arguments.size())
      names.push_back(signature.arguments[index].name);
  return names;
}

/// For each buffer, the one from which a loop fills it, where that loop reads no other. Data may
/// also go from one inner loop to the next, as through a matrix unit that transposes it.
static std::map<uint32_t, uint32_t> findSources(llvm::ArrayRef<Use> uses,
                                                llvm::ArrayRef<TracedLoop> loops) {
  struct Flow {
    std::set<uint32_t> read, written;
    void add(const Use &use) { (use.isStore ? written : read).insert(use.buffer); }
  };
  std::map<std::optional<uint32_t>, Flow> own, withInner;
  for (const Use &use : uses) {
    own[use.loop].add(use);
    for (std::optional<uint32_t> loop = use.loop; loop; loop = loops[*loop].parent)
      withInner[loop].add(use);
  }
  std::map<uint32_t, uint32_t> sources;
  for (const auto *flows : {&own, &withInner})
    for (const Flow &flow : llvm::make_second_range(*flows))
      if (flow.read.size() == 1 && flow.written.size() == 1 && flow.read != flow.written)
        sources.emplace(*flow.written.begin(), *flow.read.begin());
  return sources;
}

void assignRoles(std::vector<BufferTraffic> &buffers, llvm::ArrayRef<Use> uses,
                 llvm::ArrayRef<TracedLoop> loops, const Operands &operands) {
  std::map<uint32_t, BufferTraffic *> byId;
  for (BufferTraffic &buffer : buffers)
    byId[buffer.id] = &buffer;
  std::map<uint32_t, uint32_t> sources = findSources(uses, loops);
  std::erase_if(sources, [&](const auto &entry) {
    return !byId.contains(entry.first) || !byId.contains(entry.second);
  });
  for (auto [buffer, source] : sources)
    byId[buffer]->madeFrom = byId[source]->name;

  std::set<uint32_t> written;
  for (const Use &use : uses)
    if (use.isStore)
      written.insert(use.buffer);
  std::vector<BufferTraffic *> inputs;
  for (const std::string &name : operands)
    if (auto found = std::ranges::find(buffers, name, &BufferTraffic::name);
        found != buffers.end() && !written.contains(found->id) && found->levels[0].accesses)
      inputs.push_back(&*found);
  if (inputs.size() < 2)
    return;
  inputs[0]->role = MatrixRole::A;
  inputs[1]->role = MatrixRole::B;

  for (BufferTraffic &buffer : buffers) {
    if (!written.contains(buffer.id))
      continue;
    uint32_t origin = buffer.id;
    for (size_t hops = 0; sources.contains(origin) && hops < sources.size(); ++hops)
      origin = sources[origin];
    buffer.role = origin == inputs[0]->id   ? MatrixRole::A
                  : origin == inputs[1]->id ? MatrixRole::B
                                            : MatrixRole::C;
  }
  // What is only packed into the sums is C as well.
  for (auto [buffer, source] : sources)
    if (BufferTraffic *from = byId[source];
        from->role == MatrixRole::None && from->shape.size() > 1)
      from->role = byId[buffer]->role;
}

} // namespace tilescope::traffic
