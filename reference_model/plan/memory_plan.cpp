// Gives each computed value a place, reusing the memory of those that are no longer needed.

#include <algorithm>
#include <map>
#include <set>

#include "reference_model/plan/sharing.h"

namespace tosaref {
namespace {

/// A best-fit allocator of offsets.
class Arena {
 public:
  [[nodiscard]] Index size() const { return size_; }

  Index take(Index bytes) {
    const auto best = by_size_.lower_bound({bytes, 0});
    if (best == by_size_.end()) {
      const Index offset = top_;
      // Saturates, so that an absurd graph ends at the memory limit and not in an overflow.
      top_ = std::min(top_ + bytes, Index{1} << 61);
      size_ = std::max(size_, top_);
      return offset;
    }
    const auto [gap, offset] = *best;
    close_gap(by_offset_.find(offset));
    if (gap > bytes) open_gap(offset + bytes, gap - bytes);
    return offset;
  }

  void give_back(Index offset, Index bytes) {
    if (const auto after = by_offset_.find(offset + bytes); after != by_offset_.end()) {
      bytes += close_gap(after);
    }
    if (auto before = by_offset_.lower_bound(offset); before != by_offset_.begin()) {
      if (--before; before->first + before->second == offset) {
        offset = before->first;
        bytes += close_gap(before);
      }
    }
    if (offset + bytes == top_) {
      top_ = offset;
    } else {
      open_gap(offset, bytes);
    }
  }

 private:
  void open_gap(Index offset, Index bytes) {
    if (by_offset_.emplace(offset, bytes).second) by_size_.emplace(bytes, offset);
  }

  Index close_gap(std::map<Index, Index>::iterator gap) {
    const Index bytes = gap->second;
    by_size_.erase({bytes, gap->first});
    by_offset_.erase(gap);
    return bytes;
  }

  std::map<Index, Index> by_offset_;
  std::set<std::pair<Index, Index>> by_size_;
  Index top_ = 0;
  Index size_ = 0;
};

}  // namespace

void plan_memory(const CheckedGraph& checked, const Region& region, Plan& plan) {
  const Dataflow& flow = checked.regions[checked.index_of(region)].flow;
  const Index step_count = std::ssize(plan.steps);
  const auto bytes_of = [&](ValueId id) {
    return round_up(std::max<Index>(region.values[id].type.size_in_bytes(), 1), Buffer::alignment);
  };
  const auto outputs_of = [&](const Step& step) -> const auto& {
    return region.nodes[step.nodes.back()].outputs;
  };

  Lifetimes lifetimes(region, plan);
  const std::vector<ValueId>& owner = lifetimes.owner;
  std::vector<Index>& last_use = lifetimes.last_use;
  plan.places.resize(region.values.size());
  const bool shares = checked.options.engine == Engine::fast && !checked.options.single_step;
  if (shares) place_in_variables(region, lifetimes, plan);

  // What is kept between runs comes first, or an earlier step of the next run could overwrite it.
  Arena arena;
  for (const Step& step : plan.steps) {
    if (!step.runs_once || step.is_alias) continue;
    const ValueId id = outputs_of(step).front();
    plan.places[id] = {Place::arena, arena.take(bytes_of(id))};
    last_use[id] = step_count;
  }
  const auto is_unplaced = [&](ValueId id) {
    return flow.source[id] == Source::computed && owner[id] == id &&
           plan.places[id].kind == Place::elsewhere;
  };
  for (Index i : range(std::ssize(plan.results))) {
    if (const ValueId id = owner[plan.results[i]]; is_unplaced(id))
      plan.places[id] = {Place::result, i};
  }
  plan.can_stay.resize(plan.results.size());
  if (shares) find_results_that_can_stay(region, lifetimes, plan);

  for (Index s : range(step_count)) {
    Step& step = plan.steps[s];
    step.has_moving_outputs = std::ranges::any_of(outputs_of(step), [&](ValueId id) {
      return plan.places[id].kind == Place::result || plan.places[id].kind == Place::variable;
    });
    // Outputs never share with inputs: if a kernel declines halfway, the inputs must be intact.
    for (const ValueId id : outputs_of(step)) {
      if (is_unplaced(id)) plan.places[id] = {Place::arena, arena.take(bytes_of(id))};
    }
    const auto release = [&](ValueId id) {
      if (plan.places[id].kind != Place::arena || last_use[id] != s) return;
      arena.give_back(plan.places[id].at, bytes_of(id));
      last_use[id] = -1;
    };
    for (const NodeId id : step.nodes) {
      for (const ValueId input : region.nodes[id].inputs) release(owner[input]);
    }
    for (const ValueId id : outputs_of(step)) release(id);
  }
  plan.arena_bytes = arena.size();
}

}  // namespace tosaref
