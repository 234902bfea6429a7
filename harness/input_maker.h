// Inputs for a graph that comes without any.
#pragma once

#include "core/description.h"
#include "core/random.h"
#include "reference_model/session.h"

namespace tosaref {

class InputMaker {
 public:
  /// Each dynamic axis of an input gets `dynamic_size`.
  InputMaker(const Model& model, std::uint64_t seed, Index dynamic_size = 1);

  /// With the shapes that the inputs have.
  [[nodiscard]] const Graph& graph() const { return model_.graph(); }

  /// The next sample. Its integers span their type and its floats -1 to 1, within what the
  /// operators that read them allow. While the result is unpredictable, the ranges narrow.
  std::vector<Tensor> random();
  /// The ends of the ranges, and each type's special values. The result may be unpredictable.
  std::vector<Tensor> extreme();

  /// What the operators ask of a tensor's elements.
  struct Demand {
    LegalValues legal;
    bool is_distinct = false;  ///< along the last axis
    bool steers_loop = false;
  };

 private:
  std::vector<Tensor> drawn(Index narrowing);

  Model model_;
  Session session_;
  std::vector<Demand> demands_;  ///< by input
  Random random_;
  Index narrowing_ = 0;  ///< the first that has given a valid result
  Index extremes_made_ = 0;
};

}  // namespace tosaref
