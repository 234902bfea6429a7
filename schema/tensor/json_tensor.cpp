#include "schema/tensor/json_tensor.h"

#include <charconv>
#include <cmath>
#include <cstring>

#include "core/planes.h"
#include "core/text.h"
#include "quant/element.h"
#include "quant/number_format.h"
#include "schema/tensor/packing.h"

namespace tosaref {
namespace {

constexpr Rule json_tensor_format{
    Verdict::not_run, "json_tensor.format",
    "an object with \"type\", and \"data\" that holds each element of the tensor"};

/// Python writes NaN and Infinity in these files, and no JSON library reads those.
class ElementScanner {
 public:
  explicit ElementScanner(std::string_view file) {
    const std::size_t start = file.find(':', file.find("\"data\""));
    if (start == std::string_view::npos) fail(json_tensor_format, "no \"data\"");
    rest_ = file.substr(start + 1);
    const std::size_t end = rest_.find_first_of("}\"");
    if (end == std::string_view::npos) fail(json_tensor_format, "a file that ends within its data");
    rest_ = rest_.substr(0, end);
  }

  /// Empty at the end.
  std::string_view next() {
    constexpr std::string_view separators = "[], \t\r\n";
    rest_.remove_prefix(std::min(rest_.find_first_not_of(separators), rest_.size()));

    const std::string_view word = rest_.substr(0, rest_.find_first_of(separators));
    rest_.remove_prefix(word.size());
    return word;
  }

 private:
  std::string_view rest_;
};

template <class Number>
Number parse(std::string_view word) {
  if (word == "true" || word == "false") return word == "true";
  Number value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size())
    fail(json_tensor_format, "{}", quote(word));
  return value;
}

/// Returns whether the type holds the value: an integer exactly, and a float once it is rounded.
bool store_element(const Tensor& tensor, DType as, Index offset, double value) {
  if (!is_floating_point(as) && !(std::fabs(value) < 0x1p62)) return false;
  store_number(tensor.data.data(), as, offset, value);
  const double stored = number_at(tensor.data.data(), as, offset);
  if (std::isnan(value) || stored == value || !is_floating_point(as))
    return std::isnan(value) || stored == value;
  const NumberFormat format = format_of(as);
  return std::isfinite(stored) &&
         std::fabs(stored - value) <=
             std::max(format.ulp(stored), format.ulp(format.normal_min)) / 2;
}

}  // namespace

Tensor read_json_tensor(const Path& path, const TensorType& wanted) {
  if (is_block_scaled(wanted.dtype)) {
    return join_planes({read_json_tensor(path, value_plane(wanted)),
                        read_json_tensor(scale_path(path), scale_plane(wanted))});
  }
  if (is_packed_in_rows(wanted.dtype))
    return unpack_rows(wanted, read_json_tensor(path, {DType::Int8, packed_shape(wanted)}).data);
  return concerning_file(path.string(), [&] {
    const Buffer file = map_file(path);
    const int width = bit_width(wanted.dtype);
    const bool holds_bits = width <= 16 && as_text(file).find(fmt::format("\"uint{}\"", width)) !=
                                               std::string_view::npos;
    const DType as = !holds_bits ? wanted.dtype : width == 8 ? DType::Int8 : DType::Int16;
    const Index count = wanted.shape.count();
    if (count > file.size())
      fail(json_tensor_format, "{} for {}", size_text(static_cast<double>(file.size())), wanted);

    Tensor tensor = Tensor::allocate(wanted);
    ElementScanner scanner(as_text(file));
    Index found = 0;
    for (std::string_view word; !(word = scanner.next()).empty(); ++found) {
      if (found >= count) continue;
      if (as == DType::Int64) {
        tensor.data.as<std::int64_t>()[found] = parse<std::int64_t>(word);
        continue;
      }
      const auto value = parse<double>(word);
      const bool wraps = holds_bits && value >= std::ldexp(1, width - 1);
      if (!store_element(tensor, as, found, value - (wraps ? std::ldexp(1, width) : 0)))
        fail(json_tensor_format, "element {} is {}, which {} cannot hold", found, value,
             wanted.dtype);
    }
    if (found != count) fail(json_tensor_format, "{} for {}", counted(found, "element"), wanted);
    return tensor;
  });
}

}  // namespace tosaref
