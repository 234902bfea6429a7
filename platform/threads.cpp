#include "platform/threads.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <tuple>
#include <unsupported/Eigen/CXX11/ThreadPool>
#include <vector>

namespace tosaref::platform {

std::int64_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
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
    for (std::int64_t worker = 1; worker < std::min(jobs > 0 ? jobs : usable_cores(), count);
         ++worker)
      helpers.emplace_back(take_items, worker);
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

struct ThreadPool::Threads : Eigen::ThreadPool {
  using Eigen::ThreadPool::ThreadPoolTempl;
  const pid_t process = getpid();
};

ThreadPool::ThreadPool(int size) : size_(size) {}

ThreadPool::~ThreadPool() { drop_inherited_threads(); }

void ThreadPool::drop_inherited_threads() {
  // A forked child has none of the threads, and their destructor would wait for them.
  if (threads_ && threads_->process != getpid()) std::ignore = threads_.release();
}

void ThreadPool::schedule(std::function<void()> task) {
  drop_inherited_threads();
  if (!threads_) threads_ = std::make_unique<Threads>(size_);
  threads_->Schedule(std::move(task));
}

}  // namespace tosaref::platform
