#pragma once

// Chooses the shapes, attributes and constant parameters of a valid use of an operator.

#include "conformance/catalogue/sketch.h"

namespace tosaref {

struct Geometry {
  /// For operators that take any rank. It is raised to the least that the operator takes.
  Index rank = 2;
  Index smallest = 1;  ///< the size of an axis, as far as the operator leaves it free
  Index largest = 6;
  /// Sizes grow until the output has this many elements.
  Index least_outputs = 1;
  bool broadcasts = false;
  /// More on the last axis than hardware takes in one block.
  bool has_many_channels = false;

  /// Picks among the operator's modes, from 0 to mode_count() - 1.
  Index mode = 0;
  /// The plainest use there is: no padding, stride, dilation or zero point, and axes of size 3.
  bool is_plain = false;
};

/// How many ways of working the operator's attributes select among, such as NaN modes.
Index mode_count(Op op, const TypeRow& row);

/// A valid use of the operator, with random shapes and attributes. Its data inputs hold ones until
/// fill() gives them values.
Sketch draw(Op op, const TypeRow& row, Geometry geometry, Random& random);

/// For draw(): chooses the operands of an operator whose first input is a shape_t.
void draw_shape_operands(Sketch& sketch, const Geometry& geometry, Random& random);

inline Sketch plain_sketch(Op op, const TypeRow& row) {
  Random unused(0);
  return draw(op, row, {.is_plain = true}, unused);
}

/// A region that returns its inputs, with `step` added to each int32, and to an fp32 that comes
/// first.
Region adding_region(std::string name, const std::vector<TensorType>& types, double step);

/// A region that tests whether the first of its inputs, which has one element, is below `limit`.
Region below_region(std::string name, const std::vector<TensorType>& types, double limit);

/// Gives a COND_IF or a WHILE_LOOP outputs and subgraphs that suit its inputs.
void fit_subgraphs(Sketch& sketch, double iterations = 3);

}  // namespace tosaref
