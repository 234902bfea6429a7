#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace tosaref::platform {

/// The cores that this process may run on.
std::int64_t usable_cores();

void sleep_for(double seconds);
void yield_core();
[[noreturn]] void sleep_for_ever();

/// Calls work(item, worker) for each item from 0 to count - 1, on `jobs` threads; 0 means one for
/// each core. Worker 0 is the calling thread. Once that has no item left, it calls `while_waiting`
/// every few milliseconds until the others have finished; this must not throw.
///
/// If the system refuses a thread, fewer do the work. After an exception no further item starts,
/// and that of the lowest item is thrown again here.
void for_each_in_parallel(std::int64_t count, std::int64_t jobs,
                          const std::function<void(std::int64_t item, std::int64_t worker)>& work,
                          const std::function<void()>& while_waiting = {});

/// Threads that stay ready between tasks.
class ThreadPool {
 public:
  explicit ThreadPool(int size);
  ~ThreadPool();

  /// Starts them unless they run, as they do not after a fork. Returns how many the system has
  /// allowed.
  int start();
  /// Only after start() has given some.
  void schedule(std::function<void()> task);

 private:
  struct Threads;
  void drop_inherited_threads();

  int size_;
  std::unique_ptr<Threads> threads_;
};

}  // namespace tosaref::platform
