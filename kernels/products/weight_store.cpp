#include "kernels/products/weight_store.h"

#include <algorithm>
#include <new>

#include "kernels/products/panel_writer.h"

namespace tosaref::kernels {

void WeightStore::limit_to(Index bytes) {
  const std::lock_guard lock(mutex_);
  limit_ = std::min(limit_, bytes);
}

Index WeightStore::size() const {
  const std::lock_guard lock(mutex_);
  return size_;
}

const simd::KeptPanels* WeightStore::panels_of(const Value& weights, const simd::ProductJob& job,
                                               const simd::PanelForm& form) {
  const PanelWriter writer(job, form);
  if (!writer.is_compact()) return nullptr;
  const void* address =
      weights.packed ? static_cast<const void*>(weights.packed.get()) : weights.data.data();
  const std::lock_guard lock(mutex_);
  const auto [found, is_first_use] = entries_.try_emplace(
      {address, weights.type.dtype, job.columns, job.depth(), job.has_columns_last, form.per_word},
      Entry{{.data = weights.data, .packed = weights.packed}});
  Entry& entry = found->second;
  if (!entry.memory.empty()) return &entry.panels;
  if (is_first_use && !weights.packed) {
    announced_ += round_up(writer.size(), Buffer::alignment);
    return nullptr;
  }

  const Buffer memory = take(writer.size());
  if (memory.empty()) return nullptr;
  entry.panels = writer.write(weights, memory.data());
  entry.memory = memory;
  return &entry.panels;
}

Buffer WeightStore::take(Index bytes) {
  // Huge pages make weights quicker to stream, and a layer alone would waste much of one.
  constexpr Index most_at_once = Index{64} << 20;
  bytes = round_up(bytes, Buffer::alignment);
  if (bytes > limit_ - size_) return {};
  try {
    const Index expected = announced_ > size_ ? announced_ - size_ : std::min(size_, most_at_once);
    if (bytes > unused_.size())
      unused_ = Buffer::allocate(std::clamp(expected, bytes, limit_ - size_));
  } catch (const std::bad_alloc&) {
    limit_ = size_;
    return {};
  }
  const Buffer taken = unused_.slice(0, bytes);
  unused_ = unused_.slice(bytes, unused_.size() - bytes);
  size_ += bytes;
  return taken;
}

}  // namespace tosaref::kernels
