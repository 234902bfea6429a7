#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "conformance/catalogue/catalogue.h"
#include "conformance/data/tensors.h"
#include "ops/operator.h"
#include "reference_model/session.h"

namespace tosaref {

/// One use of one operator, with the values of its inputs, in a form that is easy to change.
struct Sketch {
  struct Slot : Tensor {
    std::string_view name;
    enum Role { ordinary, constant, variable } role = ordinary;
  };

  /// Every argument gets its type from the row, and one element. A list gets one tensor.
  Sketch(Op op, const TypeRow& row);
  /// With these very operands. It has no `row`.
  Sketch(Op op, const std::vector<Tensor>& operands, const std::vector<TensorType>& results,
         Attributes attributes);

  [[nodiscard]] const Operator& definition() const { return *find_operator(op); }
  [[nodiscard]] bool has_attribute(std::string_view name) const;
  [[nodiscard]] bool has_rule(std::string_view name) const;

  /// Null if the operator has no such input. "input" also finds "input_data".
  [[nodiscard]] Slot* find(std::string_view name);
  Slot& operator[](std::string_view name) { return *find(name); }

  /// The type of the first argument.
  [[nodiscard]] DType dtype() const { return (inputs.empty() ? outputs : inputs)[0].type.dtype; }

  /// The last axis of its data is a multiple of this: a block, or the fp4s or fp6s that fill bytes.
  [[nodiscard]] Index last_axis_step() const;

  /// Gives an input a new shape and new values, which repeat.
  static void set(Slot& slot, Shape shape, const std::vector<double>& values = {1});
  void set_entries(std::string_view name, const Shape& entries);

  /// Gives the outputs the shapes that the operator's rules derive, if they derive any. Before
  /// that,
  /// inputs that stand for attributes or hold scales are brought in line.
  void fit_outputs();

  /// What the operator asks of the result for these inputs.
  [[nodiscard]] Accuracy accuracy() const;

  [[nodiscard]] TestCase test_case() const;

  /// Throws a Failure unless the verdict is valid.
  [[nodiscard]] std::vector<Tensor> run() const;
  [[nodiscard]] Session::Reference run_precisely() const;

  [[nodiscard]] std::string attribute_text(std::string_view name) const;

  Op op;
  const TypeRow* row = nullptr;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;  ///< only a constant's has data
  Attributes attributes;
  Op attribute_table;
  std::vector<Region> subgraphs;
  Options options;

  /// A device cannot return a shape. If this is set, each entry picks an element of a tensor of
  /// this type, which is returned instead.
  DType witness = DType::Unknown;
  static constexpr Index largest_entry = 127;
};

/// Whether its tensors are block-scaled, or come with tensors of scales.
bool has_scales(Op op, const TypeRow& row);

class CheckedGraph;

/// The first node of an operator in a valid graph, with copies of its inputs. `inputs` are those of
/// the graph. Empty if one of them is computed, or the operator takes a list.
std::optional<Sketch> sketch_of(const CheckedGraph& checked, Op op,
                                const std::vector<Tensor>& inputs);

/// Such as "conv2d_int8_int8_int32_int32".
std::string row_name(Op op, const TypeRow& row);

}  // namespace tosaref
