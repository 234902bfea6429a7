#include "kernels/machine.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

#include "quant/float_environment.h"

namespace tosaref::kernels {

const simd::Routines& routines_of([[maybe_unused]] InstructionSet set) {
#ifdef __x86_64__
  using enum InstructionSet;
  if (set == avx2 || set == avxvnni) return simd::avx2::routines;
  if (set == avx512bw || set == avx512) return simd::avx512bw::routines;
#endif
  return simd::portable::routines;
}

namespace {

const simd::ProductRoutines& integer_products_of(InstructionSet set) {
  switch (set) {
#ifdef __x86_64__
    case InstructionSet::avx2: return simd::avx2::integer_products;
    case InstructionSet::avxvnni: return simd::avxvnni::integer_products;
    case InstructionSet::avx512bw: return simd::avx512bw::integer_products;
    case InstructionSet::avx512: return simd::avx512::integer_products;
#elif defined(__aarch64__)
    case InstructionSet::dotprod: return simd::dotprod::integer_products;
#endif
    default: return simd::portable::integer_products;
  }
}

/// One call of Machine::run. A helper that wakes late finds no part left, and touches nothing else.
struct Job {
  Job(Index parts, const Machine::Task& task) : parts(parts), task(task) {}

  void work(std::byte* scratch, const std::function<void()>& between_parts = {}) {
    for (Index part = started++; part < parts; part = started++) {
      try {
        if (is_accepted && between_parts) between_parts();
      } catch (...) {
        interruption = std::current_exception();
        is_accepted = false;
      }
      if (is_accepted && !task(part, scratch)) is_accepted = false;
      ++finished;
    }
  }

  const Index parts;
  const Machine::Task& task;
  std::atomic<Index> started = 0;
  std::atomic<Index> finished = 0;
  std::atomic<bool> is_accepted = true;
  std::exception_ptr interruption;
};

}  // namespace

Machine::Machine(InstructionSet set, int threads)
    : routines(routines_of(set)),
      integer_products_(integer_products_of(set)),
      threads_(threads > 0 ? threads : platform::usable_cores()),
      pool_(static_cast<int>(threads_ - 1)),
      scratch_(threads_) {}

Index Machine::parts_for(Index cycles) const {
  constexpr Index least_worth_sharing = 16'000;
  constexpr Index most_without_interruption = 300'000'000;
  return std::max(std::clamp<Index>(cycles / least_worth_sharing, 1, threads_),
                  round_up(cycles / most_without_interruption, threads_));
}

bool Machine::run(Index parts, Index scratch_bytes, const Task& task) {
  if (parts > 1 && threads_ > 1) threads_ = pool_.start() + 1;
  const Index workers = std::min(parts, threads_);
  for (Buffer& scratch : std::span(scratch_).first(workers)) {
    // Generous at once, because each new allocation has to be paged in.
    if (scratch.size() < scratch_bytes) scratch = Buffer::allocate(2 * scratch_bytes);
  }
  if (parts == 1) return task(0, scratch_.front().data());

  const auto job = std::make_shared<Job>(parts, task);
  for (Index helper : range(1, workers)) {
    pool_.schedule([job, scratch = scratch_[helper].data()] {
      const DefaultFloatEnvironment rounding;
      job->work(scratch);
    });
  }
  job->work(scratch_.front().data(), between_parts);
  while (job->finished < parts) platform::yield_core();
  if (job->interruption) std::rethrow_exception(std::exchange(job->interruption, nullptr));
  return job->is_accepted;
}

Range share_of(Index count, Index step, Index part, Index parts) {
  const Index steps = divide_up(count, step);
  return {std::min(steps * part / parts * step, count),
          std::min(steps * (part + 1) / parts * step, count)};
}

}  // namespace tosaref::kernels
