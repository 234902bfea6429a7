#include "reference_model/batch.h"

#include <atomic>
#include <mutex>

#include "platform/threads.h"

namespace tosaref {
namespace {

class BatchRun {
 public:
  BatchRun(const Model& model, const Batch& batch)
      : model_(model),
        batch_(batch),
        sessions_(batch.is_sequence ? 1
                  : batch.jobs > 0  ? batch.jobs
                                    : platform::usable_cores()) {}

  Overflows run() {
    try {
      platform::for_each_in_parallel(
          batch_.count, std::ssize(sessions_),
          [&](Index sample, Index job) { run_sample(sample, job); }, [&] { watch(); });
    } catch (...) {
      if (!is_stopped_) throw;
    }
    if (is_stopped_) std::rethrow_exception(cause_);
    return std::move(overflows_);
  }

 private:
  struct Stopped {};

  /// A sample that fails lets the others finish, since a lower one may fail too. Any other
  /// exception stops them at once.
  void run_sample(Index sample, Index job) {
    try {
      batch_.write(sample, outputs_of(sample, job));
    } catch (const SampleFailure&) {
      throw;
    } catch (...) {
      stop();
      throw;
    }
  }

  std::vector<Tensor> outputs_of(Index sample, Index job) {
    std::optional<Session>& session = sessions_[job];
    const Watchdog watchdog = [this, job] {
      if (job == 0) watch();
      if (is_stopped_) throw Stopped{};
    };
    if (!session) {
      session.emplace(model_, batch_.threads).set_watchdog(watchdog);
      session->allow_unwritten_reads(batch_.on_unwritten_read);
    }
    if (sample == 0 || !batch_.is_sequence)
      batch_.start != nullptr ? session->copy_variables(*batch_.start) : session->reset_variables();
    try {
      const std::vector<Tensor> inputs = batch_.read(sample);
      std::vector<Tensor> outputs = session->run(
          inputs, batch_.observe ? batch_.observe(sample, job, inputs, watchdog) : Observer{});
      const std::lock_guard lock(mutex_);
      overflows_ += session->overflows();
      return outputs;
    } catch (const Failure& failure) {
      throw SampleFailure(failure, sample);
    }
  }

  void watch() {
    try {
      if (batch_.watchdog && !is_stopped_) batch_.watchdog();
    } catch (...) {
      stop();
    }
  }

  /// Keeps the exception that is being handled, if it is the first.
  void stop() {
    const std::lock_guard lock(mutex_);
    if (!is_stopped_) cause_ = std::current_exception();
    is_stopped_ = true;
  }

  const Model& model_;
  const Batch& batch_;
  std::vector<std::optional<Session>> sessions_;  ///< for each job
  Overflows overflows_;
  std::mutex mutex_;
  std::atomic<bool> is_stopped_ = false;
  std::exception_ptr cause_;
};

}  // namespace

Overflows run_batch(const Model& model, const Batch& batch) { return BatchRun(model, batch).run(); }

}  // namespace tosaref
