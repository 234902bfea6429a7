#pragma once

// Operators that compute each output element from the elements at the same position.

#include <array>
#include <tuple>
#include <utility>

#include "ops/operator.h"

namespace tosaref {

inline constexpr Rule ranks_equal{"ranks_equal", ERROR_IF{"rank(shape1) != rank(shape2)"},
                                  "inputs of one rank; a RESHAPE can add axes of size 1"};
inline constexpr Rule shapes_broadcast{
    "shapes_broadcast", ERROR_IF{"shape1[i] != 1 && shape2[i] != 1 && shape1[i] != shape2[i]"},
    "on each axis, the inputs' sizes are equal or 1"};

/// The check of an operator whose output has the shape of its first input.
Shapes same_shape(Check& op);

/// The check of an operator that broadcasts all its inputs but the constant ones.
Shapes broadcast_shape(Check& op);

/// Walks the output in row-major order, and with it the first few inputs. An input stands still
/// along its axes of size 1.
class BroadcastWalker {
 public:
  BroadcastWalker(const Call& op, Index input_count);

  /// The offset, in each input, of the element that belongs to the current output element.
  std::array<Index, 3> offsets{};

  void advance() {
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
      const bool wraps = ++axis->position == axis->size;
      const Index steps = wraps ? 1 - axis->size : 1;
      for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] += steps * axis->strides[i];
      if (!wraps) return;
      axis->position = 0;
    }
  }

 private:
  struct Axis {
    Index size;
    Index position;
    std::array<Index, 3> strides;
  };
  std::vector<Axis> axes_;
};

namespace detail {

template <class Function, class Out, class... In>
void elementwise(Call& op, Function function, Out (Function::* /*signature*/)(In...) const) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    const std::tuple inputs{op.inputs[I].template elements<In>()...};
    Out* output = op.output().elements<Out>();
    BroadcastWalker walker(op, sizeof...(In));
    for (Index element : range(op.output().count())) {
      op.locate_offset(element);
      // The braces read the operands in order.
      const std::tuple<In...> operands{noted_access(std::get<I>(inputs)[walker.offsets[I]])...};
      output[element] = function(std::get<I>(operands)...);
      walker.advance();
    }
  }
  (std::index_sequence_for<In...>());
}

}  // namespace detail

/// Fills the output with function(input1, input2, ...). The lambda's parameters and result name the
/// element types.
template <class Function>
void elementwise(Call& op, Function function) {
  detail::elementwise(op, function, &Function::operator());
}

}  // namespace tosaref
