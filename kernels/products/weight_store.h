#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "core/graph.h"
#include "kernels/simd/products/job.h"

namespace tosaref::kernels {

/// Constant weights in the order in which products read them, for all the sessions and input shapes
/// of one model. They take the room that they have in a file, whose pages are given back.
class WeightStore {
 public:
  /// From now on, it grows only up to that size in all.
  void limit_to(Index bytes);

  /// Null if there is no room, and at a first use: a single run is quicker with the tensor as it
  /// is, unless that would have to be expanded.
  const simd::KeptPanels* panels_of(const Value& weights, const simd::ProductJob& job,
                                    const simd::PanelForm& form);

  [[nodiscard]] Index size() const;

 private:
  /// The weights' address and type; the job's columns, depth and order; the elements in a word.
  using Key = std::tuple<const void*, DType, Index, Index, bool, Index>;
  struct Entry {
    Value weights;  ///< so that nothing else takes their address
    Buffer memory;
    simd::KeptPanels panels;
  };

  /// Empty if there is no room.
  Buffer take(Index bytes);

  mutable std::mutex mutex_;
  std::map<Key, Entry> entries_;
  Buffer unused_;
  Index size_ = 0;
  Index announced_ = 0;  ///< by first uses
  Index limit_ = INT64_MAX;
};

}  // namespace tosaref::kernels
