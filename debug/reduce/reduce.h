// Finds the fewest operators of a graph on which a device fails.
#pragma once

#include "debug/recording.h"
#include "debug/reduce/examiner.h"

namespace tosaref {

/// A test, and how the device fails it.
struct Failing {
  TestCase test;
  Examination failure;
};

struct Reduction : Failing {
  std::vector<Event> operators;  ///< in run order
};

/// A part of the main region on which the device fails as it does on the whole, and of which no
/// single operator can go. Empty if it passes. Once the examiner is told to stop, it is the
/// smallest so far. `on_failure` is called for the whole, and for each smaller part that fails.
std::optional<Reduction> fewest_operators(
    const Subject& subject, Examiner& examiner,
    const std::function<void(const Reduction&)>& on_failure = {});

}  // namespace tosaref
