#include "analysis/ranges/condition.h"

namespace tosaref {

double Condition::margin() const {
  if (found.has_nan && !allowed.has_nan) return -unbounded;
  if (forbids_zero) return std::max({found.least, -found.most, 0.0}) - 1;
  return std::min(std::isinf(allowed.least) ? unbounded : found.least - allowed.least,
                  std::isinf(allowed.most) ? unbounded : allowed.most - found.most);
}

void keep_worst(std::vector<Condition>& conditions, const Condition& condition) {
  for (Condition& kept : conditions) {
    if (kept.rule != condition.rule || kept.subject != condition.subject) continue;
    if (condition.margin() < kept.margin()) kept = condition;
    return;
  }
  conditions.push_back(condition);
}

Condition unless(bool may_happen, const Rule& rule, std::string_view what) {
  return {.rule = &rule,
          .subject = what,
          .found = {0, may_happen ? 1.0 : 0},
          .allowed = {0, 0},
          .has_bounds = false};
}

}  // namespace tosaref
