// Where a model's time goes.
#pragma once

#include <string>

#include "reference_model/session.h"

namespace tosaref {

/// One step of a plan. Its figures are for one inference, in which a loop may run it many times.
struct Layer {
  std::vector<Op> operators;
  std::string region;
  std::string output;  ///< the name of its first, if it has any
  bool by_kernel = true;
  double runs = 0;
  double ms = 0;
  double macs = 0;
  double bytes = 0;  ///< of the tensors that it takes and gives
};

/// The products of a convolution or a matrix product, with those in padding. 0 for other nodes.
double macs_of(const FinishedStep& step, const Node& node);

/// As a file would hold the tensor.
double stored_bytes(const TensorType& type);

/// The mean of some runs, with the layers in the order in which they first end.
std::vector<Layer> profile(Session& session, std::span<const Tensor> inputs, Index runs);

}  // namespace tosaref
