#include "verif/judgement.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace tosaref {

double error_of(double found, double expected) {
  if (found == expected || (std::isnan(found) && std::isnan(expected))) return 0;
  return std::isnan(found) || std::isnan(expected) ? INFINITY : std::fabs(found - expected);
}

double Judgement::Element::severity() const {
  const double ratio = error == 0 || std::isinf(bound) ? 0 : error / std::max(bound, 0x1p-500);
  // A failing element outranks every passing one, even if only its sign is wrong.
  return passes ? std::min(ratio, 1.0) : 2 + ratio;
}

void Judgement::add(const Element& element) {
  constexpr Index profile_points = 64;
  constexpr std::size_t most_listed = 8;
  if (element.offset % divide_up(type.shape.count(), profile_points) == 0)
    profile.push_back(element);
  if (element.severity() > profile.back().severity()) profile.back() = element;
  used = std::max(used, element.severity() - (element.passes ? 0 : 2));
  if (element.passes) return;

  ++failing;
  fails.resize(type.shape.count());
  fails[element.offset] = true;
  const auto is_worse = [](const auto& a, const auto& b) { return a.severity() > b.severity(); };
  worst.insert(std::ranges::upper_bound(worst, element, is_worse), element);
  if (worst.size() > most_listed) worst.pop_back();
}

std::string to_string(const Judgement& judgement) {
  const auto& [dtype, shape] = judgement.type;
  std::string text;
  if (judgement.failing > 0 || judgement.passes()) {
    text = fmt::format("{} of {} fail the {} check\n", judgement.failing,
                       counted(shape.count(), "element"), judgement.mode);
  }
  const auto add_row = [&](const auto& index, const auto& result, const auto& reference,
                           const auto& error, const auto& bound) {
    text += fmt::format("  {:20} {:>15} {:>24} {:>13} {:>13}\n", index, result, reference, error,
                        bound);
  };
  if (!judgement.worst.empty()) add_row("index", "result", "reference", "error", "bound");
  for (const Judgement::Element& each : judgement.worst) {
    // The shortest digits that tell a value from its neighbours in fp32, not in fp64.
    const bool is_float = is_floating_point(dtype);
    Shape index = shape.index_of(each.offset);
    if (!index.empty()) index.back() += judgement.first_channel;
    add_row(to_string(index),
            is_float ? fmt::format("{}", static_cast<float>(each.result))
                     : fmt::format("{}", each.integers[0]),
            is_float ? fmt::format("{}", each.reference) : fmt::format("{}", each.integers[1]),
            fmt::format("{:.7g}", each.error), fmt::format("{:.7g}", each.bound));
  }
  for (const std::string& line : judgement.statistics) text += line + "\n";
  return text;
}

}  // namespace tosaref
