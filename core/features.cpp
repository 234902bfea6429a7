#include "core/features.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.h"

namespace tosaref {
namespace {

struct FeatureFacts {
  Features feature;
  std::string_view name;
  Features extends;
};

constexpr auto feature_facts = std::to_array<FeatureFacts>({
    {pro_int, "PRO-INT", {}},
    {pro_fp, "PRO-FP", {}},
    {ext_int16, "EXT-INT16", pro_int},
    {ext_int4, "EXT-INT4", pro_int},
    {ext_bf16, "EXT-BF16", pro_fp},
    {ext_fp8e4m3, "EXT-FP8E4M3", pro_fp},
    {ext_fp8e5m2, "EXT-FP8E5M2", pro_fp},
    {ext_fft, "EXT-FFT", pro_fp},
    {ext_variable, "EXT-VARIABLE", {}},
    {ext_controlflow, "EXT-CONTROLFLOW", {}},
    {ext_dynamic, "EXT-DYNAMIC", {}},
    {ext_doubleround, "EXT-DOUBLEROUND", pro_int},
    {ext_inexactround, "EXT-INEXACTROUND", pro_int},
    {ext_int64, "EXT-INT64", draft},
    {ext_shape, "EXT-SHAPE", draft},
    {ext_mx_common, "EXT-MX-COMMON", pro_fp | draft},
    {ext_mx_fp4e2m1, "EXT-MX-FP4E2M1", pro_fp | draft},
    {ext_mx_fp6e2m3, "EXT-MX-FP6E2M3", pro_fp | draft},
    {ext_mx_fp6e3m2, "EXT-MX-FP6E3M2", pro_fp | draft},
    {ext_mx_fp8e4m3, "EXT-MX-FP8E4M3", pro_fp | draft},
    {ext_mx_fp8e5m2, "EXT-MX-FP8E5M2", pro_fp | draft},
    {ext_mx_int8, "EXT-MX-INT8", pro_fp | draft},
    {ext_mxfp_conv, "EXT-MXFP-CONV", pro_fp | draft},
    {ext_argmin, "EXT-ARGMIN", draft},
});

}  // namespace

Features implied_by(Features requirement) {
  const bool offers_a_choice = (requirement & any_profile) == any_profile;
  Features implied = offers_a_choice ? requirement.without(any_profile) : requirement;
  for (const FeatureFacts& facts : feature_facts) {
    if (!(requirement & facts.feature).empty()) implied = implied | facts.extends;
  }
  return implied;
}

bool needs_draft(Features requirement) { return !(implied_by(requirement) & draft).empty(); }

Features extensions_of(DType dtype) {
  switch (dtype) {
    case DType::Int4: return ext_int4;
    case DType::Int16: return ext_int16;
    case DType::Int64: return ext_int64;
    case DType::Bf16: return ext_bf16;
    case DType::Fp8E4M3: return ext_fp8e4m3;
    case DType::Fp8E5M2: return ext_fp8e5m2;
    case DType::Fp8UE8M0: return ext_mx_common;
    case DType::Fp4E2M1: return ext_mx_fp4e2m1;
    case DType::Fp6E2M3: return ext_mx_fp6e2m3;
    case DType::Fp6E3M2: return ext_mx_fp6e3m2;
    case DType::MxInt8: return ext_mx_int8;
    case DType::BlockFp8E4M3: return ext_mx_common | ext_mx_fp8e4m3;
    case DType::BlockFp8E5M2: return ext_mx_common | ext_mx_fp8e5m2;
    default:
      return is_block_scaled(dtype) ? ext_mx_common | extensions_of(value_type(dtype)) : Features{};
  }
}

Features unmet(Features requirement, Features offered) {
  const Features missing = implied_by(requirement).without(offered);
  return (offered & any_profile).empty() ? missing | (requirement & any_profile) : missing;
}

std::vector<std::string> names_of(Features features) {
  std::vector<std::string> names;
  for (const FeatureFacts& facts : feature_facts) {
    if (!(features & facts.feature).empty()) names.emplace_back(facts.name);
  }
  return names;
}

std::string to_string(Features requirement) {
  std::vector<std::string> parts = names_of(requirement & all_extensions);
  if (const Features profiles = requirement & any_profile; !profiles.empty()) {
    parts.insert(parts.begin(), fmt::to_string(fmt::join(names_of(profiles), " or ")));
  }
  if (!(requirement & draft).empty()) parts.emplace_back("TOSA 1.1");
  return fmt::to_string(fmt::join(parts, " and "));
}

std::optional<Features> parse_feature(std::string_view name) {
  std::string wanted = upper_case(name);
  std::ranges::replace(wanted, '_', '-');
  if (wanted.starts_with("TOSA-")) wanted.erase(0, std::size("TOSA-") - 1);
  for (const FeatureFacts& facts : feature_facts) {
    const std::string_view short_name = facts.name.substr(facts.name.find('-') + 1);
    if (wanted == facts.name || wanted == short_name) return facts.feature;
  }
  return std::nullopt;
}

}  // namespace tosaref
