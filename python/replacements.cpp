#include "python/replacements.h"

#include "ops/call.h"
#include "python/graph_view.h"

namespace tosaref::python {
namespace {

void call_in_python(nb::handle function, const Call& op) {
  const WithGil gil;
  nb::list inputs;
  for (const Operand& input : op.inputs)
    inputs.append(to_python(Tensor::borrow(input.type(), input.bytes())));
  std::vector<const Value*> outputs;
  for (const Operand& output : op.outputs) outputs.push_back(&output.value());
  const DType element = op.inputs.empty() ? DType::Unknown : op.inputs.front().dtype();
  const nb::object results = function(inputs, attributes_of(op.node, element), describe(outputs));
  const std::vector<Tensor> tensors = inputs_of(outputs, nb::cast<nb::list>(results));
  for (Index i : range(std::ssize(outputs))) {
    static constexpr Rule values_fit{Verdict::not_run, "run.replacement_values",
                                     "values in their type's range"};
    if (const auto fault =
            find_illegal_element(values_fit, tensors[i].data.data(), tensors[i].type))
      throw Failure(*fault);
    op.outputs[i].assign({*outputs[i], tensors[i].data.data()});
  }
}

}  // namespace

std::vector<Replacement> replacements_of(const nb::dict& functions) {
  std::vector<Replacement> replacements;
  // The Python model keeps the dict alive for as long as any plan of its graph, so no reference is
  // held here, where the garbage collector could not see it.
  for (const auto& [name, function] : functions)
    replacements.push_back(
        {text_of(name), [own = nb::handle(function)](Call& op) { call_in_python(own, op); }});
  return replacements;
}

}  // namespace tosaref::python
