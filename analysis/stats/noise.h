#pragma once

#include <array>

namespace tosaref {

/// How near a tensor is to its float counterpart, once it is put on the same scale.
class SignalToNoise {
 public:
  /// What the graph leaves to be fitted, by least squares.
  enum class Fit { nothing, scale, scale_and_offset };
  /// The ratio of two tensors that are equal.
  static constexpr double most_decibels = 150;

  /// `ours` is without its zero point. If it is not finite, all of the reference is lost. A
  /// reference that is not finite is left out.
  void add(double ours, double reference);
  void operator+=(const SignalToNoise& other);

  /// The reference's power over that of the difference.
  [[nodiscard]] double decibels(Fit fit) const;
  [[nodiscard]] double scale(Fit fit) const;

 private:
  /// The sums of squares and of products, around the means if there is an offset.
  [[nodiscard]] std::array<double, 3> moments(Fit fit) const;

  double count_ = 0;
  double ours_ = 0;
  double reference_ = 0;
  double ours_squared_ = 0;
  double reference_squared_ = 0;
  double product_ = 0;
  double difference_squared_ = 0;
};

}  // namespace tosaref
