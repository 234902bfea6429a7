#include "schema/tensor/hex.h"

#include "core/diagnostic.h"
#include "quant/element.h"

namespace tosaref {
namespace {

constexpr Rule not_precise{Verdict::not_run, "hex.type",
                           "no --precise_mode for a block-scaled tensor"};
constexpr Rule word_size{Verdict::not_run, "hex.per_line", "from 1 to 4096 elements on a line"};

}  // namespace

std::string hex_text(const Tensor& tensor, Index per_line) {
  const auto& [dtype, shape] = tensor.type;
  const std::byte* data = tensor.data.data();
  const Index count = shape.count();
  if (per_line < 1 || per_line > most_on_a_hex_line) fail(word_size, "{}", per_line);
  if (dtype == DType::BlockFp64) fail(not_precise, "{}", tensor.type);
  const bool has_scales = is_block_scaled(dtype);
  const int digits =
      dtype == DType::Bool ? 1 : static_cast<int>(has_scales ? 4 : divide_up(bit_width(dtype), 4));
  std::string text = fmt::format("// tosaref-hex 1: {}, {} on each line\n", tensor.type, per_line);
  for (Index first = 0; first < count; first += per_line) {
    for (Index offset = first + per_line - 1; offset >= first; --offset) {
      const std::uint64_t bits = offset < count ? bits_at(data, dtype, offset) : 0;
      for (int digit = digits - 1; digit >= 0; --digit)
        text += "0123456789abcdef"[bits >> (4 * digit) & 0xF];
    }
    text += '\n';
  }
  return text;
}

}  // namespace tosaref
