#include "reference_model/run/overflows.h"

namespace tosaref {
namespace {

constexpr Rule sums_fit{
    Verdict::valid, "datapath.overflow",
    "sums that fit the accumulator, or else the result is not the specification's. "
    "`tosaref prove` says how many bits are enough"};

}  // namespace

void Overflows::add(const Region& region, NodeId node, Index count) {
  if (count == 0) return;
  Entry& entry = entries_[{region.name, node}];
  if (entry.count == 0) {
    entry.warning = diagnose(sums_fit, "");
    entry.warning.attach_to(region, node);
  }
  entry.count += count;
}

void Overflows::operator+=(const Overflows& other) {
  for (const auto& [place, entry] : other.entries_) {
    const auto [mine, is_new] = entries_.emplace(place, entry);
    if (!is_new) mine->second.count += entry.count;
  }
}

Index Overflows::count() const {
  Index total = 0;
  for (const auto& [place, entry] : entries_) total += entry.count;
  return total;
}

std::vector<Diagnostic> Overflows::warnings() const {
  std::vector<Diagnostic> warnings;
  for (const auto& [place, entry] : entries_)
    warnings.emplace_back(entry.warning).found =
        counted(entry.count, "sum") + " wrapped or saturated";
  return warnings;
}

}  // namespace tosaref
