#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/region_builder.h"
#include "core/views.h"
#include "ops/operator.h"
#include "quant/tensor_values.h"
#include "reference_model/session.h"
#include "reference_model/test_case.h"

namespace tosaref {

/// One use of one operator with the values of its inputs, in a form that is easy to change and to
/// run.
struct LoneOperator {
  struct Slot : Tensor {
    std::string_view name;
    Role role = Role::data;
    enum Source { ordinary, constant, variable } source = ordinary;
  };

  /// The operands become constants.
  LoneOperator(Op op, const std::vector<Tensor>& operands, const std::vector<TensorType>& results,
               Attributes attributes);

  [[nodiscard]] const Operator& definition() const { return *find_operator(op); }
  [[nodiscard]] bool has_attribute(std::string_view name) const {
    return definition().has_attribute(name);
  }
  [[nodiscard]] bool is(Family family) const { return definition().is(family); }
  [[nodiscard]] bool is(Operation operation) const { return definition().is(operation); }

  /// The first input with the role or the name. Null if there is none.
  [[nodiscard]] Slot* find(Role role);
  [[nodiscard]] Slot* find(std::string_view name);
  Slot& operator[](Role role) { return *find(role); }
  Slot& operator[](std::string_view name) { return *find(name); }

  /// The type of the first argument.
  [[nodiscard]] DType dtype() const { return (inputs.empty() ? outputs : inputs)[0].type.dtype; }

  /// Gives an input that is a shape_t new entries.
  template <class RoleOrName>
  void set_entries(RoleOrName input, const Shape& entries) {
    static_cast<Tensor&>((*this)[input]) = shape_of(entries);
  }

  /// Of a pool or a convolution, whether its padding is an attribute or an input.
  void set_padding(const Shape& pairs);

  /// Gives the outputs the shapes that the operator's rules derive, if they derive any.
  void derive_output_shapes();

  /// Returns function(arguments), for one of the functions of ops/ such as window_of().
  template <class Function>
  auto ask(Function function) const {
    std::optional<std::invoke_result_t<Function, const Arguments&>> answer;
    show([&](const Arguments& arguments) { answer = function(arguments); });
    return *std::move(answer);
  }

  /// What the operator asks of the result for these inputs.
  [[nodiscard]] Accuracy accuracy() const;
  [[nodiscard]] LegalValues legal_values(Index input) const;
  [[nodiscard]] std::string attribute_text(const AttributeUse& attribute) const;

  [[nodiscard]] TestCase test_case() const { return graph_with({}); }

  /// Throws a Failure unless the verdict is valid.
  [[nodiscard]] std::vector<Tensor> run() const;
  [[nodiscard]] Session::Reference run_precisely(bool with_bounds = true) const;

  Op op;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;  ///< only a constant's has data
  Attributes attributes;
  Op attribute_table;
  std::vector<Region> subgraphs;
  Options options;
  Watchdog watchdog;

 protected:
  explicit LoneOperator(Op op) : op(op), attribute_table(op) {}

  /// `add_users` may add nodes that read the operator's outputs.
  [[nodiscard]] TestCase graph_with(
      const std::function<void(RegionBuilder&, const Node&)>& add_users) const;

 private:
  void show(const std::function<void(const Arguments&)>& use) const;
};

/// A node of a graph, on these inputs. An access to a variable becomes an IDENTITY.
LoneOperator alone(const Region& region, const Node& node, const std::vector<Tensor>& inputs,
                   const Options& options);

}  // namespace tosaref
