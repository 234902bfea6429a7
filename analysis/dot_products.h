// The sums of a convolution, a matrix product, AVG_POOL2D or REDUCE_SUM, term by term.
#pragma once

#include "core/views.h"
#include "ops/call.h"

namespace tosaref {

/// Whether the node is one of those operators.
bool has_dot_products(const Operator& definition);
bool sums_integers(const Arguments& op);

/// The output is `rows` by `channels`. An element's terms are, in the specification's order, the
/// `depth` terms of each tap of its row. Where there are no weights, each is 1.
class DotProducts {
 public:
  struct Tap {
    Index input;
    Index weight;
  };

  explicit DotProducts(const Arguments& op);

  /// Those in the padding are left out.
  [[nodiscard]] std::vector<Tap> taps_of(Index row) const;

  /// The terms of a sum that has none in the padding.
  [[nodiscard]] Index length() const { return window_.kernel().count() * depth; }
  /// So many rows in turn share their weights, which start here.
  [[nodiscard]] Index rows_per_matrix() const;
  [[nodiscard]] Index first_weight(Index row) const;

  [[nodiscard]] bool is_depthwise() const { return channels_per_input > 0; }
  [[nodiscard]] Index input_at(Tap tap, Index term, Index channel) const {
    return tap.input + term * input_step + (is_depthwise() ? channel / channels_per_input : 0);
  }
  [[nodiscard]] Index weight_at(Tap tap, Index term, Index channel) const {
    return tap.weight + term * weight_step + channel * channel_step;
  }

  DType accumulator;
  Index rows;
  Index channels;
  Index depth = 1;
  Index input_step = 1;
  Index weight_step = 1;
  Index channel_step = 1;
  Index channels_per_input = 0;  ///< 0 if every channel sums the same inputs

 private:
  [[nodiscard]] std::vector<Tap> window_taps(Index row) const;

  Operation operation_;
  Shape input_;
  Shape output_;
  Window window_;
  Batches batches_;
};

/// The elements of one factor, less their zero point. They are all 1 if the node has no such input.
class Factor {
 public:
  Factor(const Arguments& op, Role elements, Role zero_point);

  [[nodiscard]] double operator[](Index at) const {
    if (data_ == nullptr) return 1;
    return (is_int8_ ? static_cast<std::int8_t>(data_[at]) : read_(data_, at)) - zero_point_;
  }

 private:
  const std::byte* data_ = nullptr;
  NumberReader read_ = nullptr;
  bool is_int8_ = false;
  double zero_point_ = 0;
};

}  // namespace tosaref
