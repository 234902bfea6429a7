#include "platform/threads.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <future>
#include <mutex>
#include <thread>
#include <tuple>
#include <vector>

namespace tosaref::platform {

namespace {

/// Under `ulimit -v`, threads may take half of the address space. Each reserves a stack and a heap
/// of its own.
std::int64_t threads_that_fit() {
  constexpr rlim_t reserved_by_each = rlim_t{8 + 64} << 20;
  rlimit space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &space);
  return static_cast<std::int64_t>(space.rlim_cur / 2 / reserved_by_each);
}

/// Each runs work(number). Where the system refuses one, the work goes on with fewer. Their stacks
/// would then leave no memory for it, so only those that have a core of their own are kept.
void start_threads(std::int64_t count, std::vector<std::jthread>& threads,
                   const std::function<void(std::int64_t)>& work) {
  count = std::min(count, threads_that_fit());
  if (count <= 0) return;
  std::promise<std::int64_t> kept;
  const std::shared_future<std::int64_t> count_kept = kept.get_future();
  try {
    threads.reserve(count);
    for (std::int64_t number = 0; number < count; ++number) {
      threads.emplace_back([=] {
        if (number < count_kept.get()) work(number);
      });
    }
  } catch (const std::exception&) {
    count = std::min<std::int64_t>(std::ssize(threads) / 2, usable_cores() - 1);
  }
  kept.set_value(count);
  threads.resize(count);
}

}  // namespace

std::int64_t usable_cores() {
#ifdef __APPLE__
  return std::max(std::thread::hardware_concurrency(), 1U);
#else
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
#endif
}

void sleep_for(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

void yield_core() { std::this_thread::yield(); }

void sleep_for_ever() {
  while (true) pause();
}

void for_each_in_parallel(std::int64_t count, std::int64_t jobs,
                          const std::function<void(std::int64_t item, std::int64_t worker)>& work,
                          const std::function<void()>& while_waiting) {
  std::atomic<std::int64_t> next = 0;
  std::mutex mutex;
  std::condition_variable has_ended;
  std::size_t ended_workers = 0;
  std::int64_t failed_item = count;
  std::exception_ptr failure;
  const auto take_items = [&](std::int64_t worker) {
    for (std::int64_t item = next++; item < count; item = next++) {
      try {
        work(item, worker);
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (item < failed_item)
          std::tie(failed_item, failure) = std::pair(item, std::current_exception());
      }
    }
    const std::lock_guard lock(mutex);
    ++ended_workers;
    has_ended.notify_one();
  };
  {
    std::vector<std::jthread> helpers;
    const std::int64_t workers = std::min(jobs > 0 ? jobs : usable_cores(), count);
    start_threads(workers - 1, helpers, [&](std::int64_t helper) { take_items(helper + 1); });
    take_items(0);
    const auto all_end_soon = [&] {
      std::unique_lock lock(mutex);
      return has_ended.wait_for(lock, std::chrono::milliseconds(20),
                                [&] { return ended_workers > helpers.size(); });
    };
    while (while_waiting && !all_end_soon()) while_waiting();
  }
  if (failure) std::rethrow_exception(failure);
}

struct ThreadPool::Threads {
  explicit Threads(int size) {
    start_threads(size, workers, [this](std::int64_t /*number*/) { work(); });
  }

  ~Threads() {
    for (std::size_t i = 0; i < workers.size(); ++i) push({});
  }

  void push(std::function<void()> task) {
    const std::lock_guard lock(mutex);
    tasks.push_back(std::move(task));
    ++waiting;
    has_task.notify_one();
  }

  /// An empty task ends it.
  void work() {
    while (true) {
      // The next operator's task often comes sooner than a thread can wake.
      for (int spin = 0; spin < 200 && waiting == 0; ++spin) yield_core();
      std::unique_lock lock(mutex);
      has_task.wait(lock, [&] { return !tasks.empty(); });
      const std::function<void()> task = std::move(tasks.front());
      tasks.pop_front();
      --waiting;
      lock.unlock();
      if (!task) return;
      task();
    }
  }

  const pid_t process = getpid();
  std::mutex mutex;
  std::condition_variable has_task;
  std::deque<std::function<void()>> tasks;
  std::atomic<int> waiting = 0;
  std::vector<std::jthread> workers;  ///< last, so that they end before the rest does
};

ThreadPool::ThreadPool(int size) : size_(size) {}

ThreadPool::~ThreadPool() { drop_inherited_threads(); }

void ThreadPool::drop_inherited_threads() {
  // A forked child has none of the threads, and their destructor would wait for them.
  if (threads_ && threads_->process != getpid()) std::ignore = threads_.release();
}

int ThreadPool::start() {
  drop_inherited_threads();
  if (!threads_) threads_ = std::make_unique<Threads>(size_);
  return static_cast<int>(threads_->workers.size());
}

void ThreadPool::schedule(std::function<void()> task) { threads_->push(std::move(task)); }

}  // namespace tosaref::platform
