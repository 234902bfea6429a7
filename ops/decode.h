// The one place where a node's attributes and constant inputs become the views of core/views.h.
// The node must match its signature, and its constant inputs must be known.
#pragma once

#include "core/dot_products.h"
#include "ops/operator.h"

namespace tosaref {

/// Of a pool or a convolution.
Window window_of(const Arguments& op);

/// Of a matrix product. Where the operands do not broadcast, the output has the larger size.
Batches batches_of(const Arguments& op);

Product product_of(const Arguments& op);
Rescale rescale_of(const Arguments& op);
Grid grid_of(const Arguments& op);

/// Whichever of these the operator has.
NodeView view_of(const Arguments& op);

/// Whether it is a convolution, a matrix product, an average pool or REDUCE_SUM.
bool has_dot_products(const Operator& definition);
bool sums_integers(const Arguments& op);
// Of such an operator.
DType accumulator_of(const Arguments& op);
DotProducts dot_products_of(const Arguments& op);

/// KS: the terms in each sum of a product, a pool, a reduction or a transform.
Index dot_product_length(const Arguments& op);

/// An input that takes the place of one of the window's attributes, in some operators.
struct WindowList {
  Role role;
  std::string_view name;
  Shape Attributes::*attribute;
};

inline constexpr std::array<WindowList, 4> window_lists{
    {{Role::kernel, "kernel", &Attributes::kernel},
     {Role::stride, "stride", &Attributes::stride},
     {Role::padding, "pad", &Attributes::pad},
     {Role::dilation, "dilation", &Attributes::dilation}}};

}  // namespace tosaref
