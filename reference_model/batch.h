// Runs one model on many samples, in parallel.
#pragma once

#include <functional>

#include "reference_model/session.h"

namespace tosaref {

struct Batch {
  Index count;
  Index jobs = 0;  ///< 0 means one for each core
  /// Each sample starts from this session's variables, which stay as they are. Without one, it
  /// starts from the graph's initial values.
  const Session* start = nullptr;
  /// The samples run in order, on one job, and each starts with the variables of the one before.
  bool is_sequence = false;
  /// For each job, in place of the model's option.
  std::optional<int> threads;

  // These four are called from any thread.
  /// Gives the observer of a sample's run. One job's samples come one after another.
  std::function<Observer(Index sample, Index job, std::span<const Tensor> inputs, const Watchdog&)>
      observe;
  UnwrittenReadHandler on_unwritten_read;
  std::function<std::vector<Tensor>(Index sample)> read;
  std::function<void(Index sample, const std::vector<Tensor>& outputs)> write;

  /// Is called only on the thread that runs the batch. If it throws, all samples stop.
  Watchdog watchdog;
};

/// A sample cannot be read, or its verdict is not valid.
class SampleFailure : public Failure {
 public:
  SampleFailure(const Failure& failure, Index sample) : Failure(failure), sample(sample) {}

  Index sample;
};

/// Returns the datapath's overflows, summed over all samples. Throws a SampleFailure for the lowest
/// sample that fails, whatever the number of jobs.
Overflows run_batch(const Model& model, const Batch& batch);

}  // namespace tosaref
