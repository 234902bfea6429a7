#include "kernels/products/panel_writer.h"

#include <algorithm>
#include <cstring>

#include "quant/microscaling.h"

namespace tosaref::kernels {

/// The weights of one panel's columns. Strides are in bytes.
struct PanelWriter::Source {
  [[nodiscard]] const std::byte* at(Index column, Index k) const {
    return data + column * column_stride + k * depth_stride;
  }

  const std::byte* data;
  Index columns;
  Index column_stride;
  Index depth_stride;
};

PanelWriter::PanelWriter(const simd::ProductJob& job, const simd::PanelForm& form)
    : job_(job),
      form_(form),
      depth_(job.depth()),
      words_(divide_up(depth_, form.per_word)),
      sums_offset_(job.columns / form.columns * panel_bytes(form.columns) +
                   panel_bytes(job.columns % form.columns)),
      sums_bytes_(form.per_word == 4 ? 4 * round_up(job.columns, form.lanes) : 0) {}

Index PanelWriter::panel_bytes(Index columns) const {
  const Index vectors = vectors_for(columns);
  const Index scale_rows = form_.has_scales ? divide_up(words_, block_size) : 0;
  return words_ * form_.row_bytes(vectors) + scale_rows * vectors * form_.lanes;
}

bool PanelWriter::is_compact() const {
  constexpr Index negligible = 64 << 10;
  return size() <= 2 * job_.columns * depth_ * form_.element_bits / 8 + negligible;
}

simd::KeptPanels PanelWriter::write(const Value& weights, std::byte* memory) const {
  const Index size = job_.weight_type.size;
  auto* sums = reinterpret_cast<std::int32_t*>(memory + sums_offset_);
  std::fill_n(memory + sums_offset_, sums_bytes_, std::byte{});
  // A batch of panels at a time, so that the two forms are never both whole in memory.
  constexpr Index batch_bytes = Index{2} << 20;
  const Index batch = job_.has_columns_last
                          ? job_.columns
                          : round_up(divide_up(batch_bytes, depth_ * size), form_.columns);
  for (Index start = 0; start < job_.columns; start += batch) {
    const Index end = std::min(start + batch, job_.columns);
    const Range elements{start * depth_, end * depth_};
    const Buffer part =
        weights.packed ? weights.packed->part(elements)
                       : weights.data.slice(elements.first * size, (end - start) * depth_ * size);
    for (Index first = start; first < end; first += form_.columns) {
      Source source{part.data(), std::min(form_.columns, end - first), depth_ * size, size};
      if (job_.has_columns_last) source = {source.data, source.columns, size, job_.columns * size};
      source.data = source.at(first - start, 0);
      write_panel(source, memory + first / form_.columns * panel_bytes(form_.columns));
      for (Index column = 0; sums_bytes_ > 0 && column < source.columns; ++column) {
        std::int32_t sum = 0;
        for (Index k : range(depth_)) sum += static_cast<std::int8_t>(*source.at(column, k));
        sums[first + column] = sum;
      }
    }
    part.release_pages();
  }
  return {memory, panel_bytes(form_.columns), sums};
}

void PanelWriter::write_panel(const Source& source, std::byte* panel) const {
  std::fill_n(panel, panel_bytes(source.columns), std::byte{});
  if (form_.has_scales || form_.element_bits < 8) return write_fields(source, panel);

  const Index size = job_.weight_type.size;
  const Index word_bytes = form_.per_word * size;
  const Index row_bytes = form_.row_bytes(vectors_for(source.columns));
  const auto copy = [&]<Index Bytes>() {
    for (Index k = 0; k < depth_; k += Bytes / size) {
      std::byte* to = panel + k / form_.per_word * row_bytes + k % form_.per_word * size;
      const std::byte* from = source.at(0, k);
      for (Index left = source.columns; left > 0; --left) {
        std::memcpy(to, from, Bytes);
        to += word_bytes;
        from += source.column_stride;
      }
    }
  };
  const bool has_whole_words = source.depth_stride == size && depth_ % form_.per_word == 0;
  switch (has_whole_words ? word_bytes : size) {
    case 1: return copy.template operator()<1>();
    case 2: return copy.template operator()<2>();
    default: return copy.template operator()<4>();
  }
}

/// For elements that are not kept as they are in a Tensor.
void PanelWriter::write_fields(const Source& source, std::byte* panel) const {
  const Index vectors = vectors_for(source.columns);
  const Index per_word = form_.per_word;
  const bool has_nibbles = form_.element_bits == 4;
  const bool is_scaled = is_block_scaled(job_.weight_type.dtype);
  for (Index k : range(depth_)) {
    if (k > 0 && k % per_word == 0) panel += form_.row_bytes(vectors);
    if (form_.has_scales && k % block_size == 0) {
      for (Index column : range(source.columns))
        panel[column] = is_scaled ? source.at(column, k)[1] : std::byte{Fp8UE8M0::bias};
      panel += vectors * form_.lanes;
    }
    for (Index v : range(vectors)) {
      std::byte* to = panel + (has_nibbles ? v / 2 : v) * form_.lanes * per_word + k % per_word;
      const std::byte* from = source.at(v * form_.lanes, k);
      const std::byte mask{static_cast<std::uint8_t>(has_nibbles ? 0x0F : 0xFF)};
      const Index shift = has_nibbles ? v % 2 * 4 : 8 - job_.weight_type.bits;
      const Index stride = source.column_stride;
      for (Index lane : range(std::min(form_.lanes, source.columns - v * form_.lanes)))
        to[lane * per_word] |= (from[lane * stride] & mask) << shift;
    }
  }
}

}  // namespace tosaref::kernels
