#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "core/buffer.h"

namespace tosaref {

/// Memory for a session's results. What the caller has let go of since the last run is used again,
/// because fresh pages cost more than most operators do.
class ResultMemory {
 public:
  Buffer take(Index number, Index size) {
    if (number >= std::ssize(latest_)) latest_.resize(number + 1);
    std::shared_ptr<Loan>& loan = latest_[number];
    if (!loan || loan->is_out.exchange(true) || loan->memory.size() != size) {
      loan.reset();
      loan = std::make_shared<Loan>();
      loan->memory = Buffer::allocate(size);
    }
    // Any thread may be the last to hold it, and the session may have ended by then.
    return {{loan->memory.data(), [loan](std::byte* /*data*/) { loan->is_out = false; }}, size};
  }

 private:
  struct Loan {
    Buffer memory;
    std::atomic<bool> is_out = true;
  };

  std::vector<std::shared_ptr<Loan>> latest_;
};

}  // namespace tosaref
