#include "reference_model/run/executor.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "ops/signature.h"
#include "reference_model/check/graph_rules.h"

namespace tosaref {
namespace {

constexpr Rule engines_agree{
    Verdict::internal_error, "run.engines_agree",
    "the same bits from both. This is a fault in tosaref: please report it, and use "
    "--engine=reference meanwhile"};

/// Points values at spare memory for as long as it lives.
class Detour {
 public:
  Detour(const Region& region, std::vector<std::byte*>& addresses)
      : region_(region), addresses_(addresses) {}
  Detour(const Detour&) = delete;
  Detour& operator=(const Detour&) = delete;
  ~Detour() {
    for (auto each = taken_.rbegin(); each != taken_.rend(); ++each)
      addresses_[each->id] = each->usual;
  }

  void add(ValueId id) {
    taken_.push_back(
        {id, addresses_[id], Buffer::allocate(region_.values[id].type.size_in_bytes())});
    addresses_[id] = taken_.back().spare.data();
  }

  /// The plan has no room for these values, so each is held no longer than the reference engine
  /// would.
  void free_unless_read_by(std::span<const NodeId> nodes) {
    for (Taken& each : taken_) {
      const auto reads_it = [&](NodeId node) {
        return std::ranges::count(region_.nodes[node].inputs, each.id) > 0;
      };
      if (std::ranges::none_of(nodes, reads_it)) each.spare = {};
    }
  }

 private:
  struct Taken {
    ValueId id;
    std::byte* usual;
    Buffer spare;
  };
  const Region& region_;
  std::vector<std::byte*>& addresses_;
  std::vector<Taken> taken_;
};

/// Says where a failure happened, unless it comes from a subgraph that has said so already.
void locate(Failure& failure, const Region& region, NodeId id, const Call& op) {
  for (Diagnostic& diagnostic : failure.diagnostics) {
    if (diagnostic.site) continue;
    if (op.element >= 0) diagnostic.element = op.output().shape().index_of(op.element);
    diagnostic.attach_to(region, id);
  }
}

}  // namespace

Executor::Executor(const Program& program, int threads)
    : program_(program), machine_(program.checked.options.instruction_set, threads) {
  machine_.between_parts = [this] { allow_interruption(); };
  const CheckedGraph& checked = program.checked;
  for (const Value* value : checked.variables.all)
    variables.push_back({Buffer::allocate(value->type.size_in_bytes())});
  reset_variables();
  for (Index i : range(std::ssize(program.plans))) {
    frames_.push_back({checked.graph.regions[i], checked.regions[i], program.plans[i]});
  }
}

void Executor::reset_variables() {
  for (Index i : range(std::ssize(variables))) {
    const Value& declared = *program_.checked.variables.all[i];
    auto& [data, status] = variables[i];
    status = {.exists = program_.checked.variables.count_declaring_nodes(i) == 0,
              .is_written = declared.has_data()};
    if (status.is_written) {
      std::copy_n(declared.elements().data(), data.size(), data.data());
    } else {
      std::ranges::fill(data.bytes(), std::byte{});
    }
  }
}

VariableStatus Executor::status_of(const Value& variable) const {
  return variables[program_.checked.variables.find(variable.name)].status;
}

bool Executor::assumes_zeros_in(const Value& variable) const {
  if (on_unwritten_read) on_unwritten_read(variable);
  return on_unwritten_read != nullptr;
}

void Executor::declare(const Value& variable) {
  const Variables& all = program_.checked.variables;
  const Index index = all.find(variable.name);
  VariableStatus& status = variables[index].status;
  if (status.is_seen)
    fail(graph_rules::variable_declared_once, "a second one for {}", quote(variable.name));
  // With several declarations, reset_variables() may have taken another one's initial value.
  if (!status.exists && all.count_declaring_nodes(index) > 1 && all.all[index]->has_data()) {
    std::ranges::fill(variable_to_change(variable).data.bytes(), std::byte{});
    status.is_written = false;
  }
  if (!status.exists && variable.has_data()) write_variable(variable, variable.elements().data());
  if (!status.exists) variable_to_change(variable).status.exists = true;
  status.is_seen = true;
}

Executor::Variable& Executor::variable_to_change(const Value& variable) {
  const Index index = program_.checked.variables.find(variable.name);
  Variable& target = variables[index];
  if (!overwritten_[index])
    overwritten_[index] = Variable{Buffer::copy_of(target.data.bytes()), target.status};
  return target;
}

void Executor::write_variable(const Value& variable, const std::byte* contents) {
  Variable& target = variable_to_change(variable);
  std::memmove(target.data.data(), contents, target.data.size());
  target.status.exists = target.status.is_written = true;
}

const Value* Executor::identity(const Value& value) const {
  const CheckedGraph& checked = program_.checked;
  return value.is_variable ? checked.variables.all[checked.variables.find(value.name)] : &value;
}

void Executor::run_main(std::span<const Operand> inputs, std::span<const Operand> outputs,
                        std::span<const Operand> bounds, const Observer& observer) {
  observer_ = observer ? &observer : nullptr;
  bounded_.clear();
  for (const Operand& each : bounds) bounded_.try_emplace(identity(each.value()));
  depth_ = 0;
  overwritten_.assign(variables.size(), std::nullopt);
  for (Index i : range(std::ssize(variables)))
    variables[i].status.is_seen = program_.checked.variables.count_declaring_nodes(i) == 0;
  try {
    run(frames_.front(), inputs, outputs);
  } catch (...) {
    for (Index i : range(std::ssize(variables))) {
      if (overwritten_[i]) variables[i].assign(*overwritten_[i]);
    }
    throw;
  }

  for (Index i : range(std::ssize(bounds))) {
    const Value& value = outputs[i].value();
    const Bounded& own = bounded_.at(identity(value));
    // An operator without bounds of its own gives its result again.
    bounds[i].assign(own.bounds.empty() ? outputs[i] : Operand(value, own.bounds.data()));
    if (!own.result.empty()) outputs[i].assign({value, own.result.data()});
  }
}

void Executor::run_region(std::string_view name, std::span<const Operand> inputs,
                          std::span<const Operand> outputs) {
  ++depth_;
  const Region& region = *program_.checked.find_region(name);
  run(frames_[program_.checked.index_of(region)], inputs, outputs);
  --depth_;
  if (call_observer.on_return) call_observer.on_return(region);
}

void Executor::prepare(Frame& frame) {
  frame.arena = Buffer::allocate(frame.plan.arena_bytes);
  frame.addresses.resize(frame.region.values.size());
  for (Index id : range(std::ssize(frame.addresses))) {
    const Value& value = frame.region.values[id];
    if (value.is_variable) {
      frame.addresses[id] = variables[program_.checked.variables.find(value.name)].data.data();
    } else if (frame.checked.flow.source[id] == Source::constant) {
      frame.addresses[id] = (frame.plan.is_read[id] ? value.elements() : value.data).data();
    } else if (frame.plan.places[id].kind == Place::arena) {
      frame.addresses[id] = frame.arena.data() + frame.plan.places[id].at;
    }
  }
}

void Executor::run(Frame& frame, std::span<const Operand> inputs,
                   std::span<const Operand> outputs) {
  if (!frame.is_prepared) prepare(frame);
  frame.is_prepared = true;
  allow_interruption();
  for (Index i : range(std::ssize(inputs))) {
    const ValueId id = frame.region.inputs[i];
    if (frame.region.values[id].is_variable) {
      write_variable(frame.region.values[id], inputs[i].bytes());
    } else {
      frame.addresses[id] = inputs[i].bytes();
    }
  }

  for (const Step& step : frame.plan.steps) {
    if (step.runs_once && frame.has_run) continue;
    for (const ValueId id : frame.region.nodes[step.nodes.back()].outputs) {
      const Place place = frame.plan.places[id];
      if (place.kind == Place::result) frame.addresses[id] = outputs[place.at].bytes();
    }
    run_and_show(frame, step);
    allow_interruption();
  }
  frame.has_run = true;

  for (Index i : range(std::ssize(outputs))) {
    const ValueId id = frame.plan.results[i];
    if (frame.addresses[id] != outputs[i].bytes()) {
      outputs[i].assign({frame.region.values[id], frame.addresses[id]});
    }
  }
}

void Executor::run_and_show(Frame& frame, const Step& step) {
  FinishedStep finished{frame.region, step.nodes, frame.addresses, false};
  std::optional<Failure> survived;
  try {
    finished.by_kernel = run_step(frame, step);
  } catch (const Failure& failure) {
    const Node& node = frame.region.nodes[step.nodes.back()];
    if (!program_.checked.options.survives_failures || is_control_flow(node.op) ||
        failure.verdict() == Verdict::not_run) {
      throw;
    }
    for (const ValueId id : node.outputs)
      std::fill_n(frame.addresses[id], frame.region.values[id].type.size_in_bytes(), std::byte{});
    finished.failure = &survived.emplace(failure);
  }
  if (observer_ != nullptr) (*observer_)(finished);
}

bool Executor::run_step(Frame& frame, const Step& step) {
  const Node& last = frame.region.nodes[step.nodes.back()];
  if (step.is_alias) {
    frame.addresses[last.outputs.front()] = frame.addresses[last.inputs.front()];
    return true;
  }
  const bool is_checking = program_.checked.options.engine == Engine::check;
  if (step.kernel && !is_checking && step.kernel->run(frame.addresses, machine_)) return true;

  // A kernel that declines leaves the finding of the cause, if there is one, to the loops.
  Detour inner_values(frame.region, frame.addresses);
  try {
    for (std::span later(step.nodes); later.size() > 1;) {
      const NodeId id = later.front();
      later = later.subspan(1);
      inner_values.add(frame.region.nodes[id].outputs.front());
      run_loops(frame, id);
      if (is_checking) cross_check(frame, id, frame.plan.node_kernels[id].get());
      inner_values.free_unless_read_by(later);
    }
    run_loops(frame, step.nodes.back());
  } catch (const Failure& failure) {
    const bool is_breach = failure.verdict() == Verdict::unpredictable;
    if (is_checking && is_breach && step.kernel && step.kernel->run(frame.addresses, machine_)) {
      Diagnostic missed =
          diagnose(engines_agree, "the kernel misses {}", failure.diagnostics.front().rule);
      missed.attach_to(frame.region, step.nodes.back());
      throw InternalError(missed);
    }
    throw;
  }
  if (!is_checking) return false;
  cross_check(frame, step.nodes.back(), frame.plan.node_kernels[step.nodes.back()].get());
  return cross_check(frame, step.nodes.back(), step.kernel.get());
}

void Executor::run_loops(Frame& frame, NodeId id) {
  const Node& node = frame.region.nodes[id];
  std::vector<Operand> operands;
  operands.reserve(node.inputs.size() + node.outputs.size());
  // A variable can change while it is read: by this very node, or by a subgraph.
  std::vector<Buffer> copies;
  const auto add = [&](ValueId value_id, bool may_need_copy) {
    const Value& value = frame.region.values[value_id];
    std::byte* data = frame.addresses[value_id];
    if (value.is_variable && may_need_copy) {
      data = copies.emplace_back(Buffer::copy_of({data, data + value.type.size_in_bytes()})).data();
    }
    operands.emplace_back(value, data);
  };
  for (const ValueId input : node.inputs) add(input, is_control_flow(node.op));
  for (const ValueId output : node.outputs) add(output, true);

  const std::span all(std::as_const(operands));
  Call op({*find_operator(node.op), node, all.first(node.inputs.size()),
           all.subspan(node.inputs.size())},
          *this);
  try {
    if (frame.checked.nodes[id].is_checked_in_each_run) {
      Check check(op, environment());
      check_rules(check);
      if (!check.diagnostics.empty()) throw Failure(std::move(check.diagnostics));
    }
    const TypeRow& row = *frame.checked.nodes[id].row;
    const Loops loops = program_.checked.options.precise ? row.precise_loops : row.loops;
    if (call_observer.on_call && is_control_flow(node.op))
      call_observer.on_call(frame.region, node);
    loops(op);
    if (!bounded_.empty() && !is_constant_node(node.op)) compute_bounds(op, loops);
  } catch (Failure& failure) {
    locate(failure, frame.region, id, op);
    throw;
  }
  for (const Operand& output : op.outputs) {
    if (output.value().is_variable && !is_constant_node(node.op))
      write_variable(output.value(), output.bytes());
  }
}

void Executor::compute_bounds(const Call& op, Loops loops) {
  bool is_returned = false;
  for (const Operand& output : op.outputs) {
    const auto found = bounded_.find(identity(output.value()));
    if (found == bounded_.end()) continue;
    found->second = {};  // an earlier write of a variable no longer counts
    is_returned = true;
  }
  if (!is_returned || depth_ > 0 || op.definition.bounds == nullptr || !may_be_inexact(op)) return;

  std::vector<Operand> results;
  std::vector<Operand> bounds;
  for (const Operand& output : op.outputs) {
    const Index size = output.type().size_in_bytes();
    const Bounded& own = bounded_[identity(output.value())] = {
        Buffer::copy_of({output.bytes(), output.bytes() + size}), Buffer::allocate(size)};
    results.emplace_back(output.value(), own.result.data());
    bounds.emplace_back(output.value(), own.bounds.data());
  }
  Call call({op.definition, op.node, op.inputs, bounds}, *this);
  op.definition.bounds(call, {loops, results});
}

bool Executor::cross_check(Frame& frame, NodeId last, const kernels::Kernel* kernel) {
  if (kernel == nullptr) return false;
  const ValueId id = frame.region.nodes[last].outputs.front();
  const TensorType& type = frame.region.values[id].type;
  const std::byte* expected = frame.addresses[id];
  Detour spare(frame.region, frame.addresses);
  spare.add(id);
  if (!kernel->run(frame.addresses, machine_)) return false;

  const std::byte* found = frame.addresses[id];
  const std::byte* end = found + type.size_in_bytes();
  const std::byte* different = std::mismatch(found, end, expected).first;
  if (different == end) return true;
  const Index offset = (different - found) / element_size(type.dtype);
  Diagnostic diagnostic =
      diagnose(engines_agree, "{} from the kernel, and {} from the loops",
               element_text(found, type.dtype, offset), element_text(expected, type.dtype, offset));
  diagnostic.element = type.shape.index_of(offset);
  diagnostic.attach_to(frame.region, last);
  throw InternalError(diagnostic);
}

}  // namespace tosaref
