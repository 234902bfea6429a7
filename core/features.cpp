#include "core/features.h"

#include <fmt/format.h>

#include <array>
#include <cctype>

namespace tosaref {
namespace {

struct Facts {
  Features feature;
  std::string_view name;
  Features extends;
};

constexpr std::array<Facts, 13> all_facts{{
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
}};

}  // namespace

Features implied_by(Features requirement) {
  const bool offers_a_choice = (requirement & any_profile) == any_profile;
  Features implied = offers_a_choice ? requirement.without(any_profile) : requirement;
  for (const Facts& facts : all_facts) {
    if (!(requirement & facts.feature).empty()) implied = implied | facts.extends;
  }
  return implied;
}

Features unmet(Features requirement, Features offered) {
  const Features missing = implied_by(requirement).without(offered);
  return (offered & any_profile).empty() ? missing | (requirement & any_profile) : missing;
}

std::vector<std::string> names_of(Features features) {
  std::vector<std::string> names;
  for (const Facts& facts : all_facts) {
    if (!(features & facts.feature).empty()) names.emplace_back(facts.name);
  }
  return names;
}

std::string to_string(Features requirement) {
  std::vector<std::string> parts = names_of(requirement & all_extensions);
  if (const Features profiles = requirement & any_profile; !profiles.empty()) {
    parts.insert(parts.begin(), fmt::to_string(fmt::join(names_of(profiles), " or ")));
  }
  return fmt::to_string(fmt::join(parts, " and "));
}

std::optional<Features> parse_feature(std::string_view name) {
  std::string wanted;
  for (const unsigned char letter : name) {
    wanted += letter == '_' ? '-' : static_cast<char>(std::toupper(letter));
  }
  if (wanted.starts_with("TOSA-")) wanted.erase(0, std::size("TOSA-") - 1);
  for (const Facts& facts : all_facts) {
    const std::string_view short_name = facts.name.substr(facts.name.find('-') + 1);
    if (wanted == facts.name || wanted == short_name) return facts.feature;
  }
  return std::nullopt;
}

}  // namespace tosaref
