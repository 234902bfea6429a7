#include "core/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

namespace tosaref {

Index usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void for_each_in_parallel(Index count, Index jobs,
                          const std::function<void(Index item, Index worker)>& work) {
  std::atomic<Index> next = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  const auto take_items = [&](Index worker) {
    try {
      for (Index item = next++; item < count && !has_failed; item = next++) work(item, worker);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (Index worker : range(1, std::min(jobs > 0 ? jobs : usable_cores(), count)))
      helpers.emplace_back(take_items, worker);
    take_items(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tosaref
