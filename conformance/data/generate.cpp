#include "conformance/data/generate.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "conformance/data/dot_product.h"
#include "core/limits.h"
#include "core/planes.h"
#include "core/random.h"
#include "core/text.h"
#include "ops/node.h"
#include "quant/number_format.h"
#include "quant/special_values.h"
#include "quant/tensor_values.h"

namespace tosaref {
namespace {

constexpr Rule can_generate{Verdict::not_run, "data_gen.generator",
                            "DOT_PRODUCT, FIXED_DATA, FULL_RANGE, PSEUDO_RANDOM or SPECIAL, with "
                            "parameters that suit the tensor"};

void require_generable(const TensorType& type) {
  if (!is_supported(type.dtype) || !Limits().allows(type))
    fail(can_generate, "a tensor of {}", type);
}

bool has_role(const DataGen& description, Role role) {
  const Operator* definition = find_operator(description.op);
  return definition != nullptr && description.input_pos >= 0 &&
         description.input_pos < std::ssize(definition->inputs) &&
         definition->inputs[description.input_pos].role == role;
}

void fill_fixed(const Tensor& tensor, const std::vector<double>& data) {
  const bool fits =
      std::ranges::all_of(data, [](double value) { return std::fabs(value) <= 0x1p63; });
  if ((data.size() != 1 && std::ssize(data) != tensor.type.shape.count()) ||
      (!fits && !is_floating_point(tensor.type.dtype))) {
    fail(can_generate, "FIXED_DATA of {} for {}", counted(std::ssize(data), "value"), tensor.type);
  }
  fill_with(tensor, [&](Index i) { return data[i % data.size()]; });
}

/// Consecutive bit patterns, without the subnormals that a device may flush.
void fill_full_range(const Tensor& tensor, Index start) {
  const DType dtype = tensor.type.dtype;
  const int width = bit_width(dtype);
  if (dtype == DType::Bool || (width != 8 && width != 16))
    fail(can_generate, "FULL_RANGE for {}", dtype);
  const NumberFormat format = format_of(dtype);
  for (Index i : range(tensor.type.shape.count())) {
    const auto bits = static_cast<std::uint16_t>(static_cast<std::uint64_t>(start) + i);
    std::memcpy(tensor.data.data() + i * width / 8, &bits, width / 8);
    const double magnitude = std::fabs(number_at(tensor, i));
    if (format.may_flush && magnitude > 0 && magnitude < format.normal_min)
      store_number(tensor, i, 0);
  }
}

void fill_pseudo_random(const Tensor& tensor, const DataGen& description) {
  const auto& [dtype, shape] = tensor.type;
  const NumberFormat format = format_of(dtype);
  const double shift = description.unsigned_data ? -format.lowest : 0;
  double least = format.lowest + shift;
  double most = format.highest + shift;
  if (!description.range.empty()) {
    least = std::max(least, description.range[0]);
    most = std::min(most, description.range[1]);
  }
  if (!is_floating_point(dtype)) {
    least = std::ceil(least);
    most = std::floor(most);
  }
  if (least > most) fail(can_generate, "PSEUDO_RANDOM with a range that holds no {}", dtype);

  Random random(description.rng_seed);
  const auto as_integer = [](double end) {
    return end < 0x1p63 ? static_cast<Index>(end) : INT64_MAX;
  };
  const Index first = is_floating_point(tensor.type.dtype) ? 0 : as_integer(least);
  const Index last = is_floating_point(tensor.type.dtype) ? 0 : as_integer(most);
  // A batch of SCATTER's indices has none twice: it is a run through the range, in steps of one.
  if (has_role(description, Role::target_index) && !shape.empty()) {
    Index index = 0;
    return fill_with(tensor, [&](Index i) {
      index = i % shape.back() == 0 ? random.between(first, last)
              : index == first      ? last
                                    : index - 1;
      return index;
    });
  }
  fill_with(tensor, [&](Index i) {
    // EQUAL would hardly ever be true otherwise.
    if (is_of(description.op, Operation::test_equality) && i % 4 == 0) return 0.0;
    if (!is_floating_point(dtype)) return static_cast<double>(random.between(first, last));
    const double value = random.uniform(least, most);
    if (format.may_flush && std::fabs(value) < format.normal_min) return 0.0;
    return description.round ? std::rint(value) : value;
  });
}

/// Block-scaled data is made whole, and then gives the plane that is described.
Tensor dot_product_data(const DataGen& description) {
  DotProductData data{description.op,   description.input_pos, description.s,
                      description.ks,   description.out_type,  description.kernel,
                      description.axis, /*follows_arm=*/true,  description.other_data_type};
  TensorType type = description.type;
  const bool is_scale = type.dtype == DType::Fp8UE8M0;
  const bool takes_pairs =
      is_of(data.op, Family::product) && find_operator(data.op)->takes(Role::scale);
  if (takes_pairs) {
    if (data.input_position < 4)
      type.dtype = block_scaled_type(is_scale ? data.other_type : type.dtype);
    data.input_position /= 2;
    data.other_type = DType::Unknown;
  } else if (is_block_scaled(description.block_scaled_type)) {
    type.dtype = description.block_scaled_type;
  }
  if (is_scale && !type.shape.empty()) type.shape.back() *= block_size;
  require_generable(type);
  const Tensor whole = Tensor::allocate(type);
  fill_dot_product(whole, data);
  if (!is_block_scaled(type.dtype)) return {description.type, whole.data};
  const auto [values, scales] = split_planes(whole);
  return is_scale ? scales : values;
}

/// For the sets whose names say what they hold: the first element, and all the others.
std::optional<std::array<double, 2>> named_values(const DataGen& description) {
  const NumberFormat format = format_of(description.type.dtype);
  const double highest = format.highest;
  const double lowest = format.lowest;
  const std::map<std::string_view, std::array<double, 2>> sets{
      {"ALL_MAX_VALUES", {highest, highest}},
      {"ALL_LOWEST_VALUES", {lowest, lowest}},
      {"ALL_ZEROES", {0, 0}},
      {"FIRST_MAX_THEN_ZEROES", {highest, 0}},
      {"FIRST_MAX_THEN_MINUS_ONES", {highest, -1}},
      {"FIRST_LOWEST_THEN_ZEROES", {lowest, 0}},
      {"FIRST_LOWEST_THEN_PLUS_ONES", {lowest, 1}}};
  const auto found = sets.find(description.special_test_set);
  return found == sets.end() ? std::nullopt : std::optional(found->second);
}

/// For the sets that take a product out of range on the way: factors that repeat.
std::vector<double> named_factors(const DataGen& description) {
  const NumberFormat format = format_of(description.type.dtype);
  const std::string& set = description.special_test_set;
  if (set == "REDUCE_PRODUCT_OVERFLOW_INF") return {format.highest, 2, 1};
  if (set == "REDUCE_PRODUCT_UNDERFLOW_ZERO") return {format.normal_min, format.normal_min, 1};
  if (set == "REDUCE_PRODUCT_SUBNORMAL_INTERMEDIATE")
    return {format.normal_min, 0.5, format.highest, 0.5, 1};
  return {};
}

void fill_special(const Tensor& tensor, const DataGen& description) {
  if (const std::vector<double> factors = named_factors(description); !factors.empty()) {
    return fill_with(tensor, [&](Index i) {
      return factors[(static_cast<std::uint64_t>(description.start_idx) + i) % factors.size()];
    });
  }
  if (const auto named = named_values(description)) {
    return fill_with(tensor, [&](Index i) { return (*named)[i == 0 ? 0 : 1]; });
  }
  const bool is_small = description.special_test_set == "ALL_SMALL_VALUES";
  const std::vector<double> values =
      is_small ? std::vector<double>{-2, -1, 0, 1, 2} : special_values(tensor.type.dtype);
  Random random(description.rng_seed + description.input_pos);
  fill_with(tensor, [&](Index) { return random.pick(values); });
}

}  // namespace

Tensor generate(const DataGen& description) {
  const DType dtype = description.type.dtype;
  require_generable(description.type);

  Tensor tensor = Tensor::allocate(description.type);
  const std::string& generator = description.generator;
  if (generator == "FIXED_DATA") {
    fill_fixed(tensor, description.data);
  } else if (dtype == DType::Size) {
    fail(can_generate, "{} for a shape", quote(generator));
  } else if (generator == "DOT_PRODUCT") {
    tensor = dot_product_data(description);
  } else if (generator == "FULL_RANGE") {
    fill_full_range(tensor, description.start_val);
  } else if (generator == "PSEUDO_RANDOM") {
    fill_pseudo_random(tensor, description);
  } else if (generator == "SPECIAL") {
    fill_special(tensor, description);
  } else {
    fail(can_generate, "the generator {}", quote(generator));
  }
  return tensor;
}

bool has_free_special_values(const DataGen& description) {
  return description.generator == "SPECIAL" && !named_values(description) &&
         named_factors(description).empty();
}

}  // namespace tosaref
