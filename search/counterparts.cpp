#include "search/counterparts.h"

#include <algorithm>
#include <map>
#include <set>

#include "ops/node.h"
#include "schema/files.h"

namespace tosaref {
namespace {

struct Computed {
  ValueId id;
  NodeId node;
  Tensor tensor;
};

std::vector<Computed> run_and_keep(const Trial& trial) {
  const Model model = stepping_model(trial);
  std::vector<Computed> computed;
  run_trial(trial, model, [&](const TrialStep& step) {
    if (&step.region != model.graph().regions.data()) return;
    for (Index i : range(std::ssize(step.results))) {
      const Value& value = step.region.values[step.node.outputs[i]];
      if (value.type.dtype != DType::Size && !value.is_variable)
        computed.push_back({step.node.outputs[i], step.id, step.results[i].copy()});
    }
  });
  return computed;
}

/// Tensors with the same type and bits are one, whichever graph has them.
std::string contents_key(const Tensor& tensor) {
  return fmt::format("{} {}", tensor.type, std::hash<std::string_view>()(as_text(tensor.data)));
}

/// What one graph's tensors are known by. Two that share a key are counterparts.
class Keys {
 public:
  explicit Keys(const Trial& trial)
      : region_(trial.graph.regions.front()), identities_(region_.values.size()) {
    for (Index i : range(std::ssize(trial.inputs)))
      identities_[region_.inputs[i]] = contents_key(trial.inputs[i].copy());
  }

  void identify(ValueId id, std::string identity) { identities_[id] = std::move(identity); }

  /// The most telling first.
  [[nodiscard]] std::vector<std::string> of(const Computed& computed) const {
    const Value& value = region_.values[computed.id];
    const Node& node = region_.nodes[computed.node];
    std::vector<std::string> keys;
    if (const auto output = std::ranges::find(region_.outputs, computed.id);
        output != region_.outputs.end())
      keys.push_back(fmt::format("output {}", output - region_.outputs.begin()));
    // A printer numbers values anew.
    if (value.name.find_first_of("0123456789") != 0) keys.push_back("name " + value.name);
    // With --mlir-print-debuginfo, a pass's result says which line of its input each operation is
    // from.
    if (node.source) keys.push_back("place " + Path(to_string(*node.source)).filename().string());
    if (!node.location.empty()) keys.push_back("place " + Path(node.location).filename().string());
    std::string operation(to_string(node.op));
    for (const ValueId id : node.inputs)
      operation += identities_[id].empty() ? "" : ", " + identities_[id];
    keys.push_back(operation);
    for (std::string& key : keys) key += " " + to_string(computed.tensor.type);
    return keys;
  }

 private:
  const Region& region_;
  std::vector<std::string> identities_;  ///< empty for a constant
};

}  // namespace

std::vector<Counterparts> differing_counterparts(const Trial& first, const Trial& second) {
  const std::vector<Computed> of_first = run_and_keep(first);
  const std::vector<Computed> of_second = run_and_keep(second);
  std::set<std::string> in_second;
  for (const Computed& each : of_second) in_second.insert(contents_key(each.tensor));

  Keys first_keys(first);
  std::map<std::string, const Computed*> unmatched;
  for (const Computed& each : of_first) {
    const std::string contents = contents_key(each.tensor);
    first_keys.identify(each.id, contents);
    if (in_second.contains(contents)) continue;
    for (const std::string& key : first_keys.of(each)) unmatched.emplace(key, &each);
  }

  Keys second_keys(second);
  const Region& region = second.graph.regions.front();
  std::vector<Counterparts> pairs;
  for (const Computed& each : of_second) {
    const std::string contents = contents_key(each.tensor);
    second_keys.identify(each.id, contents);
    for (const std::string& key : second_keys.of(each)) {
      const auto found = unmatched.find(key);
      if (found == unmatched.end()) continue;
      const Computed& other = *found->second;
      second_keys.identify(each.id, contents_key(other.tensor));
      pairs.push_back({&first.graph.regions.front().values[other.id], &region.values[each.id],
                       &region.nodes[each.node], other.tensor, each.tensor});
      break;
    }
  }
  return pairs;
}

}  // namespace tosaref
