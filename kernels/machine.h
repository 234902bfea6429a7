#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "core/buffer.h"
#include "kernels/instruction_set.h"
#include "kernels/simd/routines.h"
#include "platform/threads.h"

namespace tosaref::kernels {

const simd::Routines& routines_of(InstructionSet set);

/// What kernels run on: the routines of one instruction set, threads, and scratch memory.
class Machine {
 public:
  /// No thread starts until some work is large enough to share. 0 threads means one for each core.
  Machine(InstructionSet set, int threads);

  /// How many parts to cut work into that takes about `cycles` on one core.
  [[nodiscard]] Index parts_for(Index cycles) const;

  /// Does one part, and returns false to decline.
  using Task = std::function<bool(Index part, std::byte* scratch)>;

  /// Runs all the parts. Returns false if any declines.
  bool run(Index parts, Index scratch_bytes, const Task& task);

  [[nodiscard]] const simd::ProductRoutines& products_for(const simd::ProductJob& job) const {
    return is_floating_point(job.accumulator) ? routines.float_products : integer_products_;
  }

  const simd::Routines& routines;
  /// Is called on the thread that calls run(), and may throw to stop it.
  std::function<void()> between_parts;
  /// A datapath's kernel adds the integer sums that it has wrapped or saturated.
  std::atomic<Index> overflowed_sums = 0;

 private:
  const simd::ProductRoutines& integer_products_;
  Index threads_;
  platform::ThreadPool pool_;
  std::vector<Buffer> scratch_;  ///< for each thread
};

/// One of `parts` nearly equal pieces of the range from 0 to `count`, cut at multiples of `step`.
Range share_of(Index count, Index step, Index part, Index parts);

}  // namespace tosaref::kernels
