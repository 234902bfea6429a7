#include "conformance/catalogue/catalogue.h"
#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "conformance/data/dot_product.h"
#include "quant/arithmetic.h"
#include "quant/number_format.h"
#include "verif/judgement.h"

namespace tosaref {
namespace {

using Slot = Sketch::Slot;

/// Enough for every pair of special values, and for SELECT's condition besides.
constexpr Index special_combinations = 1250;

auto filler(Pattern pattern) {
  return [pattern](Sketch& sketch, Random& random) {
    fill(sketch, pattern, random);
    keep_unambiguous(sketch);
    keep_predictable(sketch);
    if (pattern == Pattern::random) randomise_low_bits(sketch, random);
    return sketch.accuracy();
  };
}

/// The draft's limit barely allows for a sum that is narrower than its result, so on some sizes
/// the pseudocode itself fails.
bool is_fair(const Sketch& sketch, const Accuracy& accuracy) {
  if (sketch.attributes.acc_type != DType::Bf16 || sketch.outputs[0].type.dtype != DType::Fp16)
    return true;
  const auto [references, bounds] = sketch.run_precisely();
  return judge(sketch.run().front(), references.front(), bounds.front(), accuracy).passes();
}

class RowRecipes {
 public:
  RowRecipes(Op op, const TypeRow& row, std::vector<Recipe>& recipes)
      : op_(op),
        row_(row),
        plain_(plain_sketch(op, row)),
        is_dot_product_(plain_.accuracy().mode == Accuracy::dot_product),
        modes_(mode_count(op, row)),
        recipes_(recipes) {}

  void add_all(SuiteSize size) {
    if (is_dot_product_ && row_.is_from_sets) return add_few(size);
    if (plain_.dtype() == DType::Size && plain_.is(Family::shape)) return add_shape_tests(size);
    const Index rounds = size == SuiteSize::quick ? 1 : 8;
    for (Index round : range(rounds)) {
      suffix_ = round == 0 ? "" : fmt::format("_{}", round + 1);
      for (Index mode : range(modes_)) add_data_patterns(mode, round);
      for (Index set : range(is_dot_product_ ? dot_product_sets : 0)) add_data_set(set, round);
      // Ranks work alike in all types, so a quick suite spreads them over the rows.
      add_ranks(size == SuiteSize::quick ? std::ssize(plain_.definition().rows) : 1);
      add_dynamic();
      add_unsigned();
      if (plain_.is(Family::window) || plain_.is(Family::product) || plain_.has_attribute("axis") ||
          plain_.is(Operation::rescale)) {
        add("channels", {.largest = 2, .has_many_channels = true}, filler(Pattern::random));
      }
    }
  }

 private:
  [[nodiscard]] Index position() const { return &row_ - plain_.definition().rows.data(); }

  /// The mixtures of float types run to hundreds, so a quick suite spreads the data sets over them.
  void add_few(SuiteSize size) {
    for (Index set : range(dot_product_sets)) {
      if (size == SuiteSize::full || set == (position() + position() / 12) % dot_product_sets)
        add_data_set(set, position());
    }
    if (size == SuiteSize::full || position() % 16 == 0) add_dynamic();
    add_batches(size == SuiteSize::full ? 2 : 61);
  }

  void add_shape_tests(SuiteSize size) {
    for (Index round : range(size == SuiteSize::quick ? 4 : 32)) {
      suffix_ = fmt::format("_{}", round + 1);
      add("random", {.mode = round % modes_}, filler(Pattern::random));
    }
  }

  /// A tensor's type that the row's devices have. Where any profile will do, the mode picks one.
  [[nodiscard]] DType witness(Index mode) const {
    if (!plain_.is(Family::shape) || plain_.outputs.empty()) return DType::Unknown;
    return mode == 1 || is_floating_point(plain_.dtype()) ? DType::Fp32 : DType::Int32;
  }

  template <class Fill>
  void add(const std::string& kind, const Geometry& geometry, Fill fill_and_judge) {
    const std::string mode = modes_ > 1 ? fmt::format("_mode{}", geometry.mode) : "";
    recipes_.push_back({fmt::format("{}_{}{}{}", row_name(op_, row_), kind, mode, suffix_), op_,
                        [op = op_, &row = row_, geometry, fill_and_judge,
                         witness = witness(geometry.mode)](Random& random) {
                          while (true) {
                            Sketch sketch = draw(op, row, geometry, random);
                            sketch.witness = witness;
                            const Accuracy accuracy = fill_and_judge(sketch, random);
                            if (!is_fair(sketch, accuracy)) continue;
                            TestCase test = sketch.device_test();
                            test.accuracy = accuracy;
                            return test;
                          }
                        },
                        row_.needs});
    recipes_.back().removed = removed_name(op_, row_);
  }

  void add_data_patterns(Index mode, Index round) {
    const Geometry usual{
        .rank = 3, .smallest = 2, .largest = 6 + 3 * round, .least_outputs = 200, .mode = mode};
    add("random", usual, filler(Pattern::random));
    if (!plain_.outputs.empty() && plain_.outputs[0].type.dtype == DType::Size) return;

    Geometry wide = usual;
    if (plain_.definition().broadcasts() || has_scales(op_, row_))
      wide.least_outputs = special_combinations;
    add("special", wide, [](Sketch& sketch, Random& random) {
      Accuracy accuracy = filler(Pattern::special)(sketch, random);
      // The dot-product check sets no limit where a sum is infinite; this one compares the signs.
      const bool is_exact_sum =
          accuracy.mode == Accuracy::dot_product && !sketch.is(Family::transform);
      return is_exact_sum ? Accuracy{Accuracy::fp_special} : accuracy;
    });

    const bool is_float = is_floating_point(plain_.dtype());
    const bool sums_integers =
        !is_float && (plain_.definition().can_break(no_overflow) || plain_.is(Family::resampling));
    if (sums_integers) add("extremes", usual, filler(Pattern::extremes));
    if (is_float && plain_.has_attribute("nan_mode")) add("nans", usual, filler(Pattern::nans));
    const bool keeps_shape = !plain_.inputs.empty() && !plain_.outputs.empty() &&
                             plain_.inputs[0].type.shape == plain_.outputs[0].type.shape;
    if (keeps_shape && plain_.accuracy().mode != Accuracy::exact && !is_dot_product_) {
      add("spread", {.rank = 2, .smallest = 50, .largest = 60, .mode = mode},
          filler(Pattern::spread));
    } else if (plain_.is(Operation::cast) || plain_.is(Operation::count_bits)) {
      add("spread", {.rank = 2, .smallest = 30, .largest = 40}, filler(Pattern::spread));
    }
    if (plain_.is(Family::reduction) && !plain_.is(Operation::add) &&
        !plain_.is(Operation::multiply))
      add("needles", usual, filler(Pattern::needles));
    if (has_ties()) add("ties", usual, filler(Pattern::ties));
  }

  /// Whether a result can lie half-way between two, or depends on which of two equal values wins.
  [[nodiscard]] bool has_ties() const {
    const Operator& definition = plain_.definition();
    const bool casts_elements = definition.is(Operation::cast) && !definition.takes(Role::scale) &&
                                !definition.gives(Role::scale);
    const bool averages_integers = definition.is(Operation::mean) &&
                                   definition.has_attribute("kernel") &&
                                   !is_floating_point(plain_.dtype());
    const bool rounds = plain_.accuracy().ulp == 0.5 || casts_elements || averages_integers ||
                        definition.takes(Role::shift) || definition.has_attribute("round");
    return rounds || definition.gives(Role::index) || plain_.outputs.empty() ||
           plain_.outputs[0].type.dtype == DType::Bool;
  }

  void add_data_set(Index set, Index round) {
    const Geometry geometry{.rank = 3,
                            .smallest = 4,
                            .largest = row_.is_from_sets ? 8 : 12,
                            .least_outputs = min_dot_products,
                            .mode = (set + round) % modes_};
    add(fmt::format("set{}", set), geometry, [set](Sketch& sketch, Random& /*random*/) {
      fill_data_set(sketch, set);
      Accuracy accuracy = sketch.accuracy();
      accuracy.data_set = set;
      return accuracy;
    });
  }

  void add_ranks(Index step) {
    const Operator& definition = plain_.definition();
    const Ranks ranks =
        (definition.inputs.empty() ? definition.outputs : definition.inputs).front().ranks;
    if (ranks.least == ranks.most || definition.is(Family::product)) {
      // The smallest sizes put every window, stride and border at an edge.
      for (Index mode : range(modes_))
        add("tiny", {.largest = 2, .mode = mode}, filler(Pattern::random));
      add_batches(step == 1 ? 1 : 3);
      return;
    }
    const Index position = this->position();
    for (Index rank : range(ranks.least, level_8k.max_rank + 1)) {
      if (rank % step != position % step) continue;
      const Geometry geometry{.rank = rank, .largest = 4, .mode = rank % modes_};
      add(fmt::format("rank{}", rank), geometry, filler(Pattern::random));
    }
    if (!plain_.definition().broadcasts()) return;
    const Geometry geometry{
        .rank = 4 + position % 3, .smallest = 2, .largest = 4, .broadcasts = true};
    add("broadcast", geometry, filler(Pattern::random));
  }

  /// For a matrix product: every `step`th rank, counted through the rows.
  void add_batches(Index step) {
    if (!plain_.is(Operation::matrix_product) || !plain_.definition().inputs[0].ranks.allow(2))
      return;
    for (Index rank : range(2, level_8k.max_rank + 1)) {
      if ((5 * position() + rank) % step != 0) continue;
      add(fmt::format("rank{}", rank),
          {.rank = rank, .smallest = 2, .largest = 4, .broadcasts = true}, filler(Pattern::random));
    }
  }

  void add_unsigned() {
    const DType dtype = plain_.dtype();
    if (!plain_.is(Operation::cast) || is_floating_point(dtype) || dtype == DType::Bool) return;
    for (const Pattern pattern : {Pattern::random, Pattern::special}) {
      add(pattern == Pattern::random ? "unsigned_random" : "unsigned_special",
          {.smallest = 6, .largest = 12}, [pattern](Sketch& sketch, Random& random) {
            sketch.attributes.input_unsigned = true;
            return filler(pattern)(sketch, random);
          });
    }
  }

  /// EXT-DYNAMIC: what is normally a constant arrives as an input.
  void add_dynamic() {
    const auto may_vary = [](const Slot& slot) {
      return slot.source == Slot::constant && !is_fixed_parameter(slot);
    };
    if (std::ranges::none_of(plain_.inputs, may_vary)) return;
    add("dynamic", {.smallest = 2}, [may_vary](Sketch& sketch, Random& random) {
      for (Slot& input : sketch.inputs) {
        if (may_vary(input)) input.source = Slot::ordinary;
      }
      return filler(Pattern::random)(sketch, random);
    });
  }

  Op op_;
  const TypeRow& row_;
  Sketch plain_;
  bool is_dot_product_;
  Index modes_;
  std::string suffix_;
  std::vector<Recipe>& recipes_;
};

}  // namespace

void add_row_recipes(std::vector<Recipe>& recipes, SuiteSize size) {
  for (const Op op : all_operators()) {
    for (const TypeRow& row : find_operator(op)->rows) RowRecipes(op, row, recipes).add_all(size);
  }
}

}  // namespace tosaref
