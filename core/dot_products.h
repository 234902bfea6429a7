// The sums of a convolution, a matrix product, AVG_POOL2D or REDUCE_SUM, term by term.
#pragma once

#include "core/views.h"

namespace tosaref {

/// The output is `rows` by `channels`. An element's terms are, in the specification's order, the
/// `depth` terms of each tap of the window; an operator without a window has one tap. Where there
/// are no weights, each is 1. ops/decode.h makes these.
struct DotProducts {
  /// One position of the window: the offsets of its first input and its first weight.
  struct Tap {
    Index input;
    Index weight;
  };
  static constexpr Index in_padding = -1;

  [[nodiscard]] Index tap_count() const { return window.kernel().count(); }
  /// The terms of a sum, with those in the padding.
  [[nodiscard]] Index length() const { return tap_count() * depth; }

  /// Fills `taps` with all those of a row. The input of one in the padding is `in_padding`.
  void find_taps(Index row, std::vector<Tap>& taps) const;
  /// Without those in the padding.
  [[nodiscard]] std::vector<Tap> taps_of(Index row) const;

  /// How many consecutive rows share one matrix of weights, and where that of a row starts.
  [[nodiscard]] Index rows_per_matrix() const;
  [[nodiscard]] Index first_weight(Index row) const;

  [[nodiscard]] bool is_depthwise() const { return channels_per_input > 0; }
  [[nodiscard]] Index input_at(Tap tap, Index term, Index channel) const {
    return tap.input + term * input_step + (is_depthwise() ? channel / channels_per_input : 0);
  }
  [[nodiscard]] Index weight_at(Tap tap, Index term, Index channel) const {
    return tap.weight + term * weight_step + channel * channel_step;
  }

  Operation operation;
  DType accumulator;
  Shape input;
  Shape output;
  Window window;
  Batches batches;
  Index rows = 1;
  Index channels = 1;
  Index depth = 1;
  Index input_step = 1;
  Index weight_step = 1;
  Index channel_step = 1;
  Index channels_per_input = 0;  ///< 0 if every channel sums the same inputs
};

}  // namespace tosaref
