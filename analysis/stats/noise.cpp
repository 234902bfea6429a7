#include "analysis/stats/noise.h"

#include <algorithm>
#include <cmath>

namespace tosaref {

void SignalToNoise::add(double ours, double reference) {
  if (!std::isfinite(reference)) return;
  if (!std::isfinite(ours)) ours = 0;
  count_ += 1;
  ours_ += ours;
  reference_ += reference;
  ours_squared_ += ours * ours;
  reference_squared_ += reference * reference;
  product_ += ours * reference;
  difference_squared_ += (ours - reference) * (ours - reference);
}

void SignalToNoise::operator+=(const SignalToNoise& other) {
  count_ += other.count_;
  ours_ += other.ours_;
  reference_ += other.reference_;
  ours_squared_ += other.ours_squared_;
  reference_squared_ += other.reference_squared_;
  product_ += other.product_;
  difference_squared_ += other.difference_squared_;
}

std::array<double, 3> SignalToNoise::moments(Fit fit) const {
  const double share = fit == Fit::scale_and_offset && count_ > 0 ? 1 / count_ : 0;
  return {ours_squared_ - share * ours_ * ours_, product_ - share * ours_ * reference_,
          reference_squared_ - share * reference_ * reference_};
}

double SignalToNoise::scale(Fit fit) const {
  const auto [ours, product, reference] = moments(fit);
  if (fit == Fit::nothing) return 1;
  return ours > 0 && product > 0 ? product / ours : 0;
}

double SignalToNoise::decibels(Fit fit) const {
  const auto [ours, product, reference] = moments(fit);
  const double noise = fit == Fit::nothing ? difference_squared_ : reference - scale(fit) * product;
  if (noise <= 0) return count_ > 0 && (reference > 0 || ours == 0) ? most_decibels : 0;
  return std::clamp(10 * std::log10(reference_squared_ / noise), -most_decibels, most_decibels);
}

}  // namespace tosaref
