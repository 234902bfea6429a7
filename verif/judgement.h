#pragma once

// Judges a device's result by the specification's precision requirements.

#include <functional>
#include <string>
#include <vector>

#include "core/accuracy.h"
#include "core/op.h"
#include "core/tensor.h"

namespace tosaref {

struct Judgement {
  struct Element {
    Index offset;
    double result;
    double reference;
    double error;  ///< the distance between the two; infinite if only one is a number
    double bound;  ///< the error that is allowed in that direction
    bool passes;
    /// The result and the reference of an integer type, which a double may not hold.
    std::array<std::int64_t, 2> integers{};

    /// Orders elements from the best to the worst.
    [[nodiscard]] double severity() const;
  };

  [[nodiscard]] bool passes() const { return failing == 0 && statistics.empty(); }

  /// Takes the elements in order. It counts one that fails, and keeps the worst.
  void add(const Element& element);

  std::string_view mode;
  TensorType type;
  Index failing = 0;
  /// The largest share of a bound that an error takes, or a statistic of the errors.
  double used = 0;
  std::vector<bool> fails;     ///< by element; empty if none does
  std::vector<Element> worst;  ///< a few that fail, the worst first
  /// The checks on the whole tensor that fail, in words.
  std::vector<std::string> statistics;
  /// The worst element of each of up to 64 equal stretches of the tensor, for a plot.
  std::vector<Element> profile;
  Index first_channel = 0;  ///< where the tensor is a slice of a larger one
};

/// The distance between two elements: infinite if only one is a number.
double error_of(double found, double expected);

/// `reference` and `bounds` come from a precise run, and have the result's shape. The bounds are
/// read only if the mode needs them. A block-scaled result is judged together with its scales.
/// Throws a Failure if the mode does not suit the type.
Judgement judge(const Tensor& result, const Tensor& reference, const Tensor& bounds,
                const Accuracy& accuracy,
                const std::function<void(const Judgement::Element&)>& on_each = {});

/// For an operator with a table of its results for zeros and infinities. The modes cannot check
/// this, because they do not see the input.
Judgement judge_special_values(const Tensor& input, const Tensor& result, const Tensor& reference);

/// Stricter than any mode: the same bits, except that any NaN equals any NaN.
Judgement compare_bits(const Tensor& result, const Tensor& expected);

/// How many elements fail, and a table of the worst.
std::string to_string(const Judgement& judgement);

}  // namespace tosaref
