#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "conformance/catalogue/catalogue.h"
#include "ops/operator.h"
#include "quant/tensor_values.h"
#include "reference_model/lone_operator.h"
#include "reference_model/session.h"

namespace tosaref {

/// A lone operator that the catalogue is drawing: it belongs to a type row, and becomes a test.
struct Sketch : LoneOperator {
  /// Every argument gets its type from the row, and one element. A list gets one tensor.
  Sketch(Op op, const TypeRow& row);

  /// The last axis of its data is a multiple of this: a block, or the fp4s or fp6s that fill bytes.
  [[nodiscard]] Index last_axis_step() const;

  /// Gives an input a new shape and new values, which repeat.
  static void set(Slot& slot, Shape shape, const std::vector<double>& values = {1});

  /// Copies a window from the attributes to the inputs that stand for them, gives tensors of scales
  /// their shapes, and then derives those of the outputs.
  void fit_outputs();

  /// test_case(), with the nodes that the members below ask for.
  [[nodiscard]] TestCase device_test() const;

  const TypeRow* row;
  /// Where the variable that the operator accesses has its VARIABLE.
  enum { undeclared, declared_before, declared_after } declaration = undeclared;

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

/// The operator's name if the draft has removed it, else the row's if it has removed that, else
/// empty.
std::string removed_name(Op op, const TypeRow& row);

/// Such as "conv2d_int8_int8_int32_int32".
std::string row_name(Op op, const TypeRow& row);

}  // namespace tosaref
