#pragma once

#include <map>

#include "analysis/interval.h"
#include "core/graph.h"
#include "core/random.h"

namespace tosaref {

/// The values that a graph's inputs may have, and ways to pick among them.
class InputSpace {
 public:
  InputSpace(const Region& main, std::vector<Interval> ranges);

  enum class Pick { least, most, near_zero, either_end, special, same_special, anything };
  [[nodiscard]] Tensor picked(Index input, Pick pick, Random& random) const;
  [[nodiscard]] std::vector<Tensor> picked(Pick pick, Random& random) const;

  /// A step of any size from the value.
  [[nodiscard]] double near(Index input, double value, Random& random) const;

  /// Every value that one element can have. Empty if there are over 2^22, or it has a scale.
  [[nodiscard]] std::vector<double> all_values(Index input) const;

  [[nodiscard]] bool has(std::span<const Tensor> inputs) const;

  /// The ends, made finite.
  [[nodiscard]] Interval ends(Index input) const;

 private:
  std::vector<TensorType> types_;
  std::vector<Interval> ranges_;
  std::map<DType, std::vector<double>> constants_;  ///< some of those with one element
};

}  // namespace tosaref
