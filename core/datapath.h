// How some hardware computes, where the specification leaves that open. docs/datapaths.md has the
// file that says it, with these names.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/dtype.h"
#include "core/op.h"

namespace tosaref {

/// A float like IEEE 754's, with subnormals, infinities and NaNs.
struct FloatFormat {
  int exponent_bits;
  int fraction_bits;
  bool operator==(const FloatFormat&) const = default;
};

inline constexpr FloatFormat fp32_format{8, 23};
inline constexpr FloatFormat fp16_format{5, 10};
inline constexpr FloatFormat bf16_format{8, 7};

enum class FloatRounding { nearest_even, toward_zero, nearest_away, up, down };

/// How one kind of sum is made. Left as it is, it is the specification's loop.
struct SumPath {
  enum class Axis { depth, height, width, channel };
  enum class Join { sequential, tree, halves };
  enum class Products { rounded, fused, aligned };
  enum class Overflow { ieee, infinity, saturate, wrap };
  enum class Bias { after_rounding, last, first };

  static constexpr Index lane_for_each_term = 0;
  static constexpr Index most_lanes = 1024;
  static constexpr Index most_block_size = 256;
  static constexpr int most_fraction_bits = 40;
  static constexpr int no_least_exponent = -1000;

  struct Block {
    Index size = 1;
    int fraction_bits = 23;
    FloatRounding rounding = FloatRounding::toward_zero;
    int least_exponent = no_least_exponent;
    bool operator==(const Block&) const = default;
  };

  struct Flush {
    bool inputs = false;
    bool products = false;
    bool sums = false;
    bool output = false;
    bool operator==(const Flush&) const = default;
  };

  bool operator==(const SumPath&) const = default;

  std::array<Axis, 4> order{Axis::depth, Axis::height, Axis::width,
                            Axis::channel};  ///< outermost first
  Index lanes = 1;
  Join join = Join::sequential;
  Products products = Products::rounded;
  std::optional<FloatFormat> product_format;  ///< the accumulator's if unset
  Block block;
  std::optional<FloatFormat> accumulator;  ///< the operator's own if unset
  int integer_bits = 0;                    ///< of the accumulator; 0 for floats
  FloatRounding rounding = FloatRounding::nearest_even;
  Overflow overflow = Overflow::ieee;
  Bias bias = Bias::after_rounding;
  bool multiplies_padding = false;
  FloatRounding output_rounding = FloatRounding::nearest_even;
  Flush flush;
  bool has_nan_of_ones = false;
};

/// The nodes that an entry is for. An empty list allows all.
struct RowFilter {
  std::vector<Op> operators;
  std::vector<DType> input;
  std::vector<DType> weight;
  std::vector<DType> acc_type;
  std::vector<DType> output;
  bool operator==(const RowFilter&) const = default;
};

struct Datapath {
  struct Sums {
    RowFilter rows;
    SumPath path;
  };
  /// Only its inputs and its output are flushed.
  struct Elementwise {
    RowFilter rows;
    SumPath::Flush flush;
  };

  std::string name;  ///< of the preset or the file
  // In each list, the first entry that allows a node is its own.
  std::vector<Sums> sums;
  std::vector<Elementwise> elementwise;
};

}  // namespace tosaref
