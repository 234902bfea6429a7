#include "reference_model/run/executor.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "ops/signature.h"
#include "reference_model/check/graph_rules.h"
#include "reference_model/run/deviating_loops.h"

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
    : variables(program.checked.variables),
      program_(&program),
      machine_(program.checked.options.instruction_set, threads) {
  machine_.between_parts = [this] { allow_interruption(); };
  switch_to(program);
}

void Executor::switch_to(const Program& program) {
  std::vector<Frame> frames;
  for (Index i : range(std::ssize(program.plans))) {
    frames.push_back({program.checked.graph.regions[i], program.checked.regions[i],
                      program.plans[i], frames_.empty() ? Buffer{} : frames_[i].arena});
  }
  frames_ = std::move(frames);
  program_ = &program;
}

VariableStatus Executor::status_of(const Value& variable) const {
  return variables.status(index_of(variable));
}

bool Executor::assumes_zeros_in(const Value& variable) const {
  if (on_unwritten_read) on_unwritten_read(variable);
  return on_unwritten_read != nullptr;
}

void Executor::declare(const Value& variable) {
  const Variables& all = program_->checked.variables;
  const Index index = index_of(variable);
  VariableStatus& status = variables.status_to_change(index);
  if (status.is_seen)
    fail(graph_rules::variable_declared_once, "a second one for {}", quote(variable.name));
  if (!status.exists && variable.has_data()) {
    variables.write(index, variable.elements().data());
  } else if (!status.exists && all.count_declaring_nodes(index) > 1 && all.all[index]->has_data()) {
    // It has started with another declaration's initial value.
    std::fill_n(variables.room(index), variables.contents(index).size(), std::byte{});
    variables.write(index, variables.room(index));
    status.is_written = false;
  }
  status.exists = status.is_seen = true;
}

const Value* Executor::identity(const Value& value) const {
  return value.is_variable ? program_->checked.variables.all[index_of(value)] : &value;
}

void Executor::run_main(std::span<const Operand> inputs, std::span<const Operand> outputs,
                        std::span<const Operand> bounds, const Observer& observer) {
  observer_ = observer ? &observer : nullptr;
  bounded_.clear();
  for (const Operand& each : bounds) bounded_.try_emplace(identity(each.value()));
  depth_ = 0;
  overflows = {};
  variables.begin_run(program_->checked.variables);
  try {
    run(frames_.front(), inputs, outputs);
  } catch (...) {
    variables.roll_back();
    throw;
  }
  variables.commit();

  for (Index i : range(std::ssize(bounds))) {
    const Value& value = outputs[i].value();
    const Bounded& own = bounded_.at(identity(value));
    // An operator without bounds of its own gives its result again.
    bounds[i].assign(own.bounds.empty() ? outputs[i] : Operand(value, own.bounds.data()));
    if (!own.result.empty()) outputs[i].assign({value, own.result.data()});
  }
}

Executor::Frame& Executor::frame_of(std::string_view name) {
  return frames_[program_->checked.index_of(*program_->checked.find_region(name))];
}

void Executor::run_region(std::string_view name, std::span<const Operand> inputs,
                          std::span<const Operand> outputs) {
  ++depth_;
  Frame& frame = frame_of(name);
  run(frame, inputs, outputs);
  --depth_;
  if (call_observer.on_return) call_observer.on_return(frame.region);
}

void Executor::advance_by_region(std::string_view name, std::span<const Operand> list) {
  Frame& frame = frame_of(name);
  frame.next.resize(list.size());
  std::vector<Operand> results(list.begin(), list.end());
  for (Index i : range(std::ssize(list))) {
    if (frame.plan.can_stay[i]) continue;
    if (frame.next[i].empty()) frame.next[i] = Buffer::allocate(list[i].type().size_in_bytes());
    results[i] = {list[i].value(), frame.next[i].data()};
  }
  run_region(name, list, results);
  for (Index i : range(std::ssize(list))) list[i].assign(results[i]);
}

void Executor::prepare(Frame& frame) {
  if (frame.arena.size() < frame.plan.arena_bytes) {
    frame.arena = {};
    frame.arena = Buffer::allocate(frame.plan.arena_bytes);
  }
  frame.addresses.resize(frame.region.values.size());
  for (Index id : range(std::ssize(frame.addresses))) {
    const Value& value = frame.region.values[id];
    if (value.is_variable) continue;
    if (frame.checked.flow.source[id] == Source::constant) {
      frame.addresses[id] = (frame.plan.is_read[id] ? value.elements() : value.data).data();
    } else if (frame.plan.places[id].kind == Place::arena) {
      frame.addresses[id] = frame.arena.data() + frame.plan.places[id].at;
    }
  }
}

void Executor::find_variables(Frame& frame, std::span<const ValueId> values) {
  for (const ValueId id : values) {
    if (const Value& value = frame.region.values[id]; value.is_variable)
      frame.addresses[id] = variables.contents(index_of(value)).data();
  }
}

void Executor::place_outputs(Frame& frame, const Step& step, std::span<const Operand> results) {
  const Node& node = frame.region.nodes[step.nodes.back()];
  for (const ValueId id : node.outputs) {
    const Place place = frame.plan.places[id];
    if (place.kind == Place::result) frame.addresses[id] = results[place.at].bytes();
    if (place.kind != Place::variable) continue;
    const Index variable = index_of(frame.region.values[place.at]);
    frame.addresses[id] = variables.contents(variable).data();
    if (!step.kernel) continue;
    for (const Range bytes : step.kernel->changes(frame.addresses)) variables.save(variable, bytes);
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
      variables.write(index_of(frame.region.values[id]), inputs[i].bytes());
    } else {
      frame.addresses[id] = inputs[i].bytes();
    }
  }

  for (const Step& step : frame.plan.steps) {
    if (step.runs_once && frame.has_run) continue;
    if (step.has_variables) {
      find_variables(frame, frame.region.nodes[step.nodes.back()].inputs);
      find_variables(frame, frame.region.nodes[step.nodes.back()].outputs);
    }
    if (step.has_moving_outputs) place_outputs(frame, step, outputs);
    run_and_show(frame, step);
    allow_interruption();
  }
  frame.has_run = true;

  find_variables(frame, frame.plan.results);
  for (Index i : range(std::ssize(outputs))) {
    const ValueId id = frame.plan.results[i];
    outputs[i].assign({frame.region.values[id], frame.addresses[id]});
  }
}

void Executor::run_and_show(Frame& frame, const Step& step) {
  FinishedStep finished{frame.region, step.nodes, frame.addresses, step.is_alias, false};
  std::optional<Failure> survived;
  try {
    finished.by_kernel = run_step(frame, step);
  } catch (const Failure& failure) {
    const Node& node = frame.region.nodes[step.nodes.back()];
    if (!program_->checked.options.survives_failures || is_control_flow(node.op) ||
        failure.verdict() == Verdict::not_run) {
      throw;
    }
    for (const ValueId id : node.outputs) {
      const Value& value = frame.region.values[id];
      if (value.is_variable) variables.save(index_of(value), range(value.type.size_in_bytes()));
      std::fill_n(frame.addresses[id], value.type.size_in_bytes(), std::byte{});
    }
    finished.failure = &survived.emplace(failure);
  }
  if (observer_ != nullptr) (*observer_)(finished);
}

bool Executor::run_step(Frame& frame, const Step& step) {
  if (step.is_alias) {
    const Node& last = frame.region.nodes[step.nodes.back()];
    frame.addresses[last.outputs.front()] = frame.addresses[last.inputs.front()];
    return true;
  }
  const bool is_checking = program_->checked.options.engine == Engine::check;
  machine_.overflowed_sums.store(0, std::memory_order_relaxed);
  if (step.kernel && !is_checking && step.kernel->run(frame.addresses, machine_)) {
    overflows.add(frame.region, step.nodes.back(), machine_.overflowed_sums);
    return true;
  }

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
  std::vector<Buffer> copies;
  for (const ValueId input : node.inputs) {
    const Value& value = frame.region.values[input];
    std::byte* data = frame.addresses[input];
    if (data == nullptr && value.packed) data = value.elements().data();
    // A subgraph can change a variable while it is read.
    if (value.is_variable && is_control_flow(node.op))
      data =
          copies.emplace_back(Buffer::copy_of(variables.contents(index_of(value)).bytes())).data();
    operands.emplace_back(value, data);
  }
  for (const ValueId output : node.outputs) {
    const Value& value = frame.region.values[output];
    std::byte* data = frame.addresses[output];
    if (value.is_variable && (is_control_flow(node.op) || node.outputs.size() > 1)) {
      data = copies.emplace_back(Buffer::allocate(value.type.size_in_bytes())).data();
    } else if (value.is_variable &&
               !(is_of(node.op, Operation::copy) && operands.front().bytes() == data)) {
      data = variables.room(index_of(value));
    }
    operands.emplace_back(value, data);
  }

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
    const Loops loops = program_->checked.options.precise ? row.precise_loops : row.loops;
    if (call_observer.on_call && is_control_flow(node.op))
      call_observer.on_call(frame.region, node);
    if (const Deviation* deviation = frame.plan.deviation_of(id)) {
      overflows.add(frame.region, id, run_deviating(*deviation, op, loops));
    } else {
      loops(op);
    }
    if (!bounded_.empty() && !is_constant_node(node.op)) compute_bounds(op, loops);
  } catch (Failure& failure) {
    locate(failure, frame.region, id, op);
    throw;
  }
  for (const Operand& output : op.outputs) {
    if (output.value().is_variable && !is_constant_node(node.op))
      variables.write(index_of(output.value()), output.bytes());
  }
  find_variables(frame, node.inputs);
  find_variables(frame, node.outputs);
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
  const std::vector<ValueId>& outputs = frame.region.nodes[last].outputs;
  std::vector<const std::byte*> by_loops;
  Detour spare(frame.region, frame.addresses);
  for (const ValueId id : outputs) {
    by_loops.push_back(frame.addresses[id]);
    spare.add(id);
  }
  if (!kernel->run(frame.addresses, machine_)) return false;

  for (Index i : range(std::ssize(outputs))) {
    const TensorType& type = frame.region.values[outputs[i]].type;
    const std::byte* found = frame.addresses[outputs[i]];
    const std::byte* end = found + type.size_in_bytes();
    const std::byte* different = std::mismatch(found, end, by_loops[i]).first;
    if (different == end) continue;
    const Index offset = (different - found) / element_size(type.dtype);
    Diagnostic diagnostic = diagnose(engines_agree, "{} from the kernel, and {} from the loops",
                                     element_text(found, type.dtype, offset),
                                     element_text(by_loops[i], type.dtype, offset));
    diagnostic.element = type.shape.index_of(offset);
    diagnostic.attach_to(frame.region, last);
    throw InternalError(diagnostic);
  }
  return true;
}

}  // namespace tosaref
