#include "analysis/reached_sums.h"

#include "kernels/machine.h"
#include "ops/decode.h"
#include "ops/factor.h"

namespace tosaref {
namespace {

using Job = simd::PartialSumJob;

/// A double holds every sum exactly until it is far past int48.
class SumWatch {
 public:
  SumWatch(const Arguments& op, const Watchdog& watchdog)
      : products_(dot_products_of(op)),
        inputs_(op, Role::data, Role::input_zero_point),
        weights_(op, Role::weight, Role::weight_zero_point),
        bias_(op.find_input(Role::bias)),
        watchdog_(watchdog) {}

  ReachedSums measure() {
    if (products_.is_depthwise()) {
      for (Index row : range(products_.rows)) sum_depthwise(row);
      return reached_;
    }
    constexpr Index most_terms = 1 << 17;
    const Index block = round_up(divide_up(most_terms, products_.length()), Job::rows);
    for (Index first = 0; first < products_.rows;) {
      const Index matrix_end = round_up(first + 1, products_.rows_per_matrix());
      const Range rows{first, std::min(first + block, matrix_end)};
      sum_dense(rows);
      first = rows.last;
    }
    return reached_;
  }

 private:
  void note(Index row, Index channel, double total, Interval held) {
    if (bias_ != nullptr) held |= Interval::only(total + bias_->number(channel % bias_->count()));
    const Index element = row * products_.channels + channel;
    if (held.least < reached_.range.least) reached_.lowest_element = element;
    if (held.most > reached_.range.most) reached_.highest_element = element;
    reached_.range |= held;
  }

  void sum_depthwise(Index row) {
    if (watchdog_) watchdog_();
    const std::vector<DotProducts::Tap> taps = products_.taps_of(row);
    for (Index channel : range(products_.channels)) {
      double total = 0;
      Interval held{0, 0};
      for (const DotProducts::Tap tap : taps) {
        for (Index term : range(products_.depth)) {
          total += inputs_[products_.input_at(tap, term, channel)] *
                   weights_[products_.weight_at(tap, term, channel)];
          held |= {total, total};
        }
      }
      note(row, channel, total, held);
    }
  }

  /// The rows have the same weights. A term in the padding is 0, which changes no sum.
  void sum_dense(Range rows) {
    const Index length = products_.length();
    const Index first_weight = products_.first_weight(rows.first);
    std::vector<double> inputs(round_up(rows.size(), Job::rows) * length);
    for (Index row : rows) {
      for (const DotProducts::Tap tap : products_.taps_of(row)) {
        double* terms = &inputs[(row - rows.first) * length + tap.weight - first_weight];
        for (Index term : range(products_.depth)) terms[term] = inputs_[tap.input + term];
      }
    }
    std::vector<double> panel(length * Job::columns);
    std::array<std::array<double, Job::rows * Job::columns>, 3> sums{};
    for (Index channel = 0; channel < products_.channels; channel += Job::columns) {
      if (watchdog_) watchdog_();
      const Index width = std::min(Job::columns, products_.channels - channel);
      for (Index c : range(width)) {
        for (Index k : range(length))
          panel[k * Job::columns + c] =
              weights_[products_.weight_at({0, first_weight}, k, channel + c)];
      }
      for (Index row = rows.first; row < rows.last; row += Job::rows) {
        auto& [totals, lowest, highest] = sums;
        routines_.watch_partial_sums({length, &inputs[(row - rows.first) * length], panel.data(),
                                      totals.data(), lowest.data(), highest.data()});
        for (Index r : range(std::min(Job::rows, rows.last - row))) {
          for (Index c : range(width)) {
            const Index i = r * Job::columns + c;
            note(row + r, channel + c, totals[i], {lowest[i], highest[i]});
          }
        }
      }
    }
  }

  DotProducts products_;
  Factor inputs_;
  Factor weights_;
  const Operand* bias_;
  const Watchdog& watchdog_;
  const simd::Routines& routines_ = kernels::routines_of(best_instruction_set());
  ReachedSums reached_;
};

}  // namespace

ReachedSums reached_sums(const Arguments& op, const Watchdog& watchdog) {
  return SumWatch(op, watchdog).measure();
}

}  // namespace tosaref
