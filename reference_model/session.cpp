#include "reference_model/session.h"

#include <algorithm>

#include "quant/element.h"
#include "quant/float_environment.h"
#include "reference_model/plan/precise.h"
#include "reference_model/run/executor.h"

namespace tosaref {
namespace {

constexpr Rule inputs_match{Verdict::not_run, "run.inputs",
                            "one tensor for each input, with its type and shape"};
constexpr Rule values_fit{Verdict::not_run, "run.input_values",
                          "values in their type's range: 0 or 1 for bool, and -7 to 7 for int4"};
constexpr Rule variable_exists{Verdict::not_run, "run.variable_name", "the name of a variable"};

constexpr Rule bounds_are_precise{Verdict::not_run, "run.bounds", "a model in precise mode"};

/// The tensor as a run holds it.
Tensor accept(const Value& value, const Tensor& tensor) {
  const auto& [dtype, shape] = tensor.type;
  const bool has_type = dtype == value.type.dtype || dtype == value.declared_dtype();
  if (!has_type || shape != value.type.shape || tensor.data.size() < tensor.type.size_in_bytes()) {
    fail(inputs_match, "{} in {} bytes for {}, which is {}", tensor.type, tensor.data.size(),
         quote(value.name), value.declared_type());
  }
  if (std::optional<Diagnostic> fault =
          find_illegal_element(values_fit, tensor.data.data(), tensor.type)) {
    fault->tensor = value.name;
    throw Failure(*std::move(fault));
  }
  return dtype == value.type.dtype ? tensor : widen_to_fp64(tensor);
}

Index variable_index(const CheckedGraph& checked, std::string_view name) {
  const Index index = checked.variables.find(name);
  if (index < 0) {
    fail(variable_exists, "no variable is called {}; the graph has {}", quote(name),
         quote_list(names_of(checked.variables.all)));
  }
  return index;
}

}  // namespace

Session::Session(Model model, std::optional<int> threads)
    : given_(std::move(model)),
      model_(given_),
      executor_(std::make_unique<Executor>(*model_.program_,
                                           threads.value_or(model_.options().threads))) {}
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

std::vector<Tensor> Session::run(std::span<const Tensor> inputs, const Observer& observer) {
  return execute(inputs, /*wants_bounds=*/false, observer).outputs;
}

Session::Reference Session::run_with_bounds(std::span<const Tensor> inputs,
                                            const Observer& observer) {
  if (!model_.options().precise) fail(bounds_are_precise, "bounds asked of an ordinary model");
  return execute(inputs, /*wants_bounds=*/true, observer);
}

void Session::specialise_for(std::span<const Tensor> inputs) {
  InputShapes shapes = given_.shapes_;
  const std::vector<const Value*> declared = given_.inputs();
  for (Index i : range(std::ssize(inputs))) {
    if (declared[i]->is_dynamic()) shapes[declared[i]->name] = inputs[i].type.shape;
  }
  if (shapes == model_.shapes_) return;
  constexpr Index most_remembered = 16;
  auto found = std::ranges::find(recent_, shapes, &Model::shapes_);
  if (found == recent_.end()) found = recent_.insert(found, given_.specialised(std::move(shapes)));
  executor_->switch_to(*found->program_);
  model_ = *found;
  std::rotate(recent_.begin(), found, found + 1);
  if (std::ssize(recent_) > most_remembered) recent_.pop_back();
}

Session::Reference Session::execute(std::span<const Tensor> inputs, bool wants_bounds,
                                    const Observer& observer) {
  const DefaultFloatEnvironment rounding;
  if (const Index count = std::ssize(model_.graph().regions.front().inputs);
      std::ssize(inputs) != count)
    fail(inputs_match, "{} for {}", counted(std::ssize(inputs), "tensor"), counted(count, "input"));
  if (given_.is_generic()) specialise_for(inputs);
  const std::vector<const Value*> wanted = model_.inputs();
  std::vector<Tensor> accepted;
  std::vector<Operand> input_operands;
  for (Index i : range(std::ssize(inputs))) {
    accepted.push_back(accept(*wanted[i], inputs[i]));
    input_operands.emplace_back(*wanted[i], accepted.back().data.data());
  }

  Reference results;
  std::vector<Operand> outputs;
  std::vector<Operand> bounds;
  for (const Value* value : model_.outputs()) {
    const Buffer room =
        executor_->result_memory.take(std::ssize(outputs), value->type.size_in_bytes());
    results.outputs.push_back({value->type, room});
    outputs.emplace_back(*value, room.data());
    if (!wants_bounds) continue;
    results.bounds.push_back(Tensor::allocate(value->type));
    bounds.emplace_back(*value, results.bounds.back().data.data());
  }
  executor_->run_main(input_operands, outputs, bounds, observer);
  return results;
}

const Overflows& Session::overflows() const { return executor_->overflows; }

Tensor Session::variable(std::string_view name) const {
  const Index index = variable_index(model_.program_->checked, name);
  return {model_.variables()[index]->type,
          Buffer::copy_of(executor_->variables.contents(index).bytes())};
}

bool Session::has_written(std::string_view variable) const {
  return executor_->variables.status(variable_index(model_.program_->checked, variable)).is_written;
}

void Session::set_variable(std::string_view name, const Tensor& value) {
  const Index index = variable_index(model_.program_->checked, name);
  executor_->variables.set(index, accept(*model_.variables()[index], value).data.data());
}

void Session::reset_variables() { executor_->variables.reset(model_.program_->checked.variables); }

void Session::copy_variables(const Session& source) {
  executor_->variables.copy_from(source.executor_->variables);
}

void Session::set_watchdog(Watchdog watchdog) { executor_->watchdog = std::move(watchdog); }

void Session::set_call_observer(CallObserver observer) {
  executor_->call_observer = std::move(observer);
}

void Session::zero_unwritten_variables() { executor_->variables.mark_all_written(); }

void Session::allow_unwritten_reads(UnwrittenReadHandler handler) {
  executor_->on_unwritten_read = std::move(handler);
}

}  // namespace tosaref
