#pragma once

#include <functional>

#include "core/shape.h"

namespace tosaref {

/// The cores that this process may run on.
Index usable_cores();

/// Calls work(item, worker) for each item from 0 to count - 1, on `jobs` threads; 0 means one for
/// each core. After an exception no further item starts, and the exception is thrown again here.
void for_each_in_parallel(Index count, Index jobs,
                          const std::function<void(Index item, Index worker)>& work);

}  // namespace tosaref
