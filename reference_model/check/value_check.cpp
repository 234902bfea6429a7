#include "reference_model/check/value_check.h"

#include <algorithm>

#include "reference_model/check/graph_rules.h"

namespace tosaref {
namespace {

using namespace graph_rules;

std::optional<Diagnostic> check_type(const Value& value, Source source, const Options& options) {
  const Level& level = options.level;
  const auto& [dtype, shape] = value.type;
  if (!value.is_declared) return diagnose(declared, "it is used, and has no declaration");
  if (!is_supported(dtype)) return diagnose(type_supported, "{}", dtype);
  if (is_draft(dtype) && !options.allows_draft()) {
    Diagnostic too_new = diagnose(type_supported, "{}, which needs TOSA 1.1", dtype);
    too_new.expected = "a type of TOSA 1.0.2, or no --tosa_version 1.0";
    return too_new;
  }
  const bool may_be_dynamic =
      options.allows_draft() && (source == Source::input || source == Source::computed);
  if (value.is_dynamic() && !may_be_dynamic)
    return diagnose(shape_is_static, "{}", declaration_text(value));
  if (value.is_unranked) return std::nullopt;
  if (is_block_scaled(dtype) &&
      (shape.empty() || (shape.back() > 0 && shape.back() % block_size != 0)))
    return diagnose(last_axis_in_blocks, "{}", value.type);
  if (shape.rank() > level.max_rank) {
    return diagnose(rank_within_level, "rank {}, and level {} allows {}", shape.rank(), level.name,
                    level.max_rank);
  }
  if (dtype != DType::Size && std::find(shape.begin(), shape.end(), 0) != shape.end()) {
    return diagnose(not_empty, "shape {}", shape);
  }
  return std::nullopt;
}

std::optional<Diagnostic> check_size(const TensorType& type, const Options& options) {
  // The level counts an int48 as six bytes, where memory has eight.
  Shape bytes = type.shape;
  std::erase_if(bytes, [](Index size) { return size < 0; });  // a dynamic size is at least 1
  bytes.push_back(divide_up(bit_width(type.dtype), 8));
  const std::optional<Index> level_bytes = bytes.checked_count();
  double memory_bytes = static_cast<double>(element_size(type.dtype));
  for (Index size : type.shape) memory_bytes *= static_cast<double>(std::max<Index>(size, 1));

  if (!level_bytes || *level_bytes > options.level.max_size()) {
    return diagnose(size_within_level, "{} takes {}, and level {} allows less than 2^{} bytes",
                    type, size_text(memory_bytes), options.level.name, options.level.max_log2_size);
  }
  if (const auto limit = static_cast<double>(options.limits.tensor_bytes); memory_bytes > limit) {
    return diagnose(tensor_within_limit, "{} takes {}, past the limit of {}", type,
                    size_text(memory_bytes), size_text(limit));
  }
  // No file can declare such a size, and the operators' arithmetic relies on that.
  if (std::ranges::any_of(type.shape, [](Index size) { return size > INT32_MAX; }))
    return diagnose(tensor_within_limit, "{} has an axis of 2^31 or more, which no flag allows",
                    type);
  return std::nullopt;
}

/// The offset of an int4 tensor's first -8, or its count of elements if it has no -8.
Index first_minus_eight(const Value& value) {
  const Index count = value.type.shape.count();
  const auto* bytes = (value.packed ? value.packed->values : value.data).as<const std::uint8_t>();
  for (Index i : range(count)) {
    if (((value.packed ? bytes[i / 2] >> (i % 2 * 4) : bytes[i]) & 0xF) == 8) return i;
  }
  return count;
}

std::optional<Diagnostic> check_data(const Value& value) {
  const auto& [dtype, shape] = value.type;
  const Index present = value.elements_present();
  if (present < shape.count()) {
    return diagnose(data_complete, "{}{} for {}", counted(present, "value"),
                    is_block_scaled(dtype) ? " with a scale in scale_data," : "", value.type);
  }
  if (dtype != DType::Int4) return std::nullopt;
  const Index offset = first_minus_eight(value);
  if (offset == shape.count()) return std::nullopt;
  Diagnostic diagnostic = diagnose(int4_in_range, "-8");
  diagnostic.element = shape.index_of(offset);
  return diagnostic;
}

}  // namespace

std::optional<Diagnostic> check_value(const Value& value, Source source, const Options& options) {
  const bool has_data =
      source == Source::constant || (source == Source::variable && value.has_data());
  std::optional<Diagnostic> fault = check_type(value, source, options);
  if (!fault && !value.is_unranked) fault = check_size(value.type, options);
  if (!fault && has_data) fault = check_data(value);
  return fault;
}

bool leaves_value_usable(const Diagnostic& fault) { return fault.breaks(int4_in_range); }

}  // namespace tosaref
