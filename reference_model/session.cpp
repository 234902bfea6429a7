#include "reference_model/session.h"

#include <algorithm>

#include "quant/float_environment.h"
#include "reference_model/executor.h"

namespace tosaref {
namespace {

constexpr Rule inputs_match{Verdict::not_run, "run.inputs",
                            "one tensor for each input, with its type and shape"};
constexpr Rule variable_exists{Verdict::not_run, "run.variable_name", "the name of a variable"};

void require_type(const Value& value, const Tensor& tensor) {
  if (tensor.type != value.type || tensor.data.size() < value.type.size_in_bytes()) {
    fail(inputs_match, "{} in {} bytes for {}, which is {}", tensor.type, tensor.data.size(),
         quote(value.name), value.type);
  }
}

Index variable_index(const CheckedGraph& checked, std::string_view name) {
  const Index index = checked.find_variable(name);
  if (index < 0) {
    fail(variable_exists, "no variable is called {}; the graph has {}", quote(name),
         quote_list(names_of(checked.variables)));
  }
  return index;
}

}  // namespace

Session::Session(Model model)
    : model_(std::move(model)), executor_(std::make_unique<Executor>(*model_.program_)) {}
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

std::vector<Tensor> Session::run(std::span<const Tensor> inputs, const Observer& observer) {
  const std::vector<const Value*> wanted = model_.inputs();
  if (inputs.size() != wanted.size()) {
    fail(inputs_match, "{} for {}", counted(std::ssize(inputs), "tensor"),
         counted(std::ssize(wanted), "input"));
  }
  std::vector<Operand> input_operands;
  for (Index i : range(std::ssize(inputs))) {
    require_type(*wanted[i], inputs[i]);
    input_operands.emplace_back(*wanted[i], inputs[i].data.data());
  }
  std::vector<Tensor> outputs;
  std::vector<Operand> output_operands;
  for (const Value* value : model_.outputs()) {
    outputs.push_back(Tensor::allocate(value->type));
    output_operands.emplace_back(*value, outputs.back().data.data());
  }
  const DefaultFloatEnvironment rounding;
  executor_->run_main(input_operands, output_operands, observer);
  return outputs;
}

Tensor Session::variable(std::string_view name) const {
  const Index index = variable_index(model_.program_->checked, name);
  return {model_.variables()[index]->type,
          Buffer::copy_of(executor_->variables[index].data.bytes())};
}

void Session::set_variable(std::string_view name, const Tensor& value) {
  const Index index = variable_index(model_.program_->checked, name);
  require_type(*model_.variables()[index], value);
  Executor::Variable& variable = executor_->variables[index];
  std::copy_n(value.data.data(), variable.data.size(), variable.data.data());
  variable.is_written = true;
}

void Session::zero_unwritten_variables() {
  for (Executor::Variable& variable : executor_->variables) variable.is_written = true;
}

}  // namespace tosaref
