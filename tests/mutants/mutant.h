// A device that differs from tosaref in one way: by a fault, or by a freedom of the specification.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "debug/diff/mistakes/tampering.h"
#include "quant/number_format.h"

namespace tosaref::mistakes {

struct Mutant {
  std::string name;
  std::vector<Op> operators;
  /// The first result of a graph with one of those operators. Nothing stands for the usual one.
  std::function<Result(LoneOperator&)> make;
  /// It changes only the tests whose names contain this.
  std::string only;
  /// In place of `make`: changes the whole graph.
  std::function<void(Graph&)> edit;
  bool needs_draft_tolerances = false;
};

std::vector<Mutant> faults();
std::vector<Mutant> freedoms();

/// The neighbour of an exact value that `round` picks, given the value in ULPs.
template <class Round>
double narrowed(DType dtype, double exact, Round round) {
  const double ulp = format_of(dtype).ulp(exact);
  return ulp == 0 ? exact : round(exact / ulp) * ulp;
}

inline double truncated_to(DType dtype, double exact) {
  return narrowed(dtype, exact, [](double ulps) { return std::trunc(ulps); });
}

/// An operator on one float, worked out in fp32.
template <class Function>
auto in_fp32(Function function) {
  return [=](LoneOperator& lone) -> Result {
    return made(lone.outputs[0].type, [&](Index i) {
      return function(static_cast<float>(number_at(lone.inputs[0], i)));
    });
  };
}

}  // namespace tosaref::mistakes
