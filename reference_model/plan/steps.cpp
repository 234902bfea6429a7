// Groups a region's nodes into steps, so that a kernel can skip the tensors between them.

#include <algorithm>

#include "ops/decode.h"
#include "ops/node.h"
#include "ops/node_operands.h"
#include "reference_model/plan/plan.h"

namespace tosaref {
namespace {

/// Results of operators on constants are kept, up to this much for a region.
constexpr Index most_kept_bytes = Index{4} << 20;

class StepPlanner {
 public:
  StepPlanner(const CheckedGraph& checked, const Region& region, const Plan& plan,
              kernels::WeightStore& weight_store)
      : options_(checked.options),
        plan_(plan),
        weight_store_(weight_store),
        region_(region),
        checked_(checked.regions[checked.index_of(region)]),
        constants_(region.values.size()),
        origins_(region.values.size()),
        is_fixed_(region.values.size()),
        users_(region.values.size()),
        facts_(region.nodes.size()) {
    for (ValueId id = 0; id < std::ssize(region.values); ++id) {
      is_fixed_[id] = checked_.flow.source[id] == Source::constant;
      if (is_fixed_[id]) origins_[id] = &region.values[id];
      if (checked_.is_known(id)) constants_[id] = region.values[id].data.data();
    }
    for (const ValueId id : plan.results) users_[id].count = leaves_region;
    survey();
  }

  std::vector<Step> steps() {
    if (options_.engine != Engine::reference && !options_.single_step) {
      fuse_epilogues();
      fuse_chains();
    }
    std::vector<Step> steps;
    for (const NodeId id : checked_.flow.order) {
      Facts& facts = facts_[id];
      if (is_constant_node(node(id).op) && !options_.single_step) continue;
      const NodeId sink = facts.sink == no_node ? id : facts.sink;
      facts_[sink].step.nodes.push_back(id);
      if (sink == id) finish(std::move(facts.step), steps);
    }
    return steps;
  }

  [[nodiscard]] std::unique_ptr<const kernels::Kernel> kernel_for(
      std::span<const NodeId> nodes) const {
    const std::vector<ValueId>& outputs = node(nodes.back()).outputs;
    const bool may_try = options_.engine != Engine::reference &&
                         !checked_.nodes[nodes.front()].is_checked_in_each_run &&
                         !outputs.empty() && !has_variable(outputs);
    const Deviation* deviation = plan_.deviation_of(nodes.front());
    if (!may_try || (deviation != nullptr && deviation->replacement != nullptr)) return nullptr;
    if (deviation == nullptr) return kernels::make_kernel(view(), nodes);
    const Node& alone = node(nodes.front());
    if (deviation->sums) return kernels::make_datapath_sum(view(), alone, *deviation->sums);
    return kernels::make_flushing(view(), alone, kernels::make_kernel(view(), nodes),
                                  deviation->flush);
  }

 private:
  static constexpr int leaves_region = 1 << 30;

  struct Users {
    int count = 0;
    NodeId last = no_node;
  };

  struct Facts {
    /// Variable accesses, control flow and plug-ins must not be reordered, so nothing fuses across
    /// them. Each of them ends an epoch, and nodes fuse only within one.
    Index epoch = 0;
    bool is_plain = false;
    bool runs_once = false;
    NodeId sink = no_node;  ///< the last node of its step, once it is fused
    Index chain_length = 0;
    Step step;  ///< gathered at the sink
  };

  [[nodiscard]] const Node& node(NodeId id) const { return region_.nodes[id]; }
  [[nodiscard]] ValueId output_of(NodeId id) const { return node(id).outputs.front(); }
  [[nodiscard]] const TensorType& type_of(NodeId id) const {
    return region_.values[output_of(id)].type;
  }
  [[nodiscard]] kernels::RegionView view() const {
    return {region_, constants_, origins_, &weight_store_, input_with, [this](const Node& node) {
              return view_of(NodeOperands(region_, node, constants_).arguments());
            }};
  }

  [[nodiscard]] bool has_variable(std::span<const ValueId> values) const {
    return std::ranges::any_of(values, [&](ValueId id) { return region_.values[id].is_variable; });
  }
  [[nodiscard]] bool has_variables(const Node& at) const {
    return has_variable(at.inputs) || has_variable(at.outputs);
  }

  /// Whether the node is its operator's pure function of its inputs, whose only failure is a
  /// REQUIRE.
  [[nodiscard]] bool is_plain(NodeId id) const {
    const Node& at = node(id);
    return !is_control_flow(at.op) && !is_of(at.op, Family::custom) &&
           !checked_.nodes[id].is_checked_in_each_run && !has_variables(at) &&
           plan_.deviation_of(id) == nullptr;
  }

  [[nodiscard]] bool is_alias(NodeId id) const {
    return options_.engine != Engine::reference && !options_.single_step && facts_[id].is_plain &&
           kernels::only_renames(node(id).op);
  }

  void survey() {
    Index epoch = 0;
    Index kept_bytes = 0;
    for (const NodeId id : checked_.flow.order) {
      Facts& facts = facts_[id];
      const std::vector<ValueId>& inputs = node(id).inputs;
      facts.is_plain = is_plain(id);
      facts.epoch = facts.is_plain ? epoch : (epoch += 2) - 1;
      for (const ValueId input : inputs) users_[input] = {users_[input].count + 1, id};

      const auto is_fixed = [&](ValueId input) -> bool { return is_fixed_[input]; };
      if (!facts.is_plain || inputs.empty() || node(id).outputs.size() != 1 ||
          options_.engine == Engine::reference || options_.single_step ||
          !std::all_of(inputs.begin(), inputs.end(), is_fixed)) {
        continue;
      }
      const Index bytes = is_alias(id) ? 0 : type_of(id).size_in_bytes();
      if (kept_bytes + bytes > most_kept_bytes) continue;
      kept_bytes += bytes;
      is_fixed_[output_of(id)] = facts.runs_once = true;
      if (!is_alias(id)) continue;
      constants_[output_of(id)] = constants_[inputs.front()];
      origins_[output_of(id)] = origins_[inputs.front()];
    }
  }

  [[nodiscard]] bool may_fuse(NodeId a, NodeId b) const {
    return facts_[a].epoch == facts_[b].epoch && facts_[a].runs_once == facts_[b].runs_once;
  }

  /// Offers a kernel each product with the run of single users that follows it, longest run first.
  void fuse_epilogues() {
    for (const NodeId head : checked_.flow.order) {
      if (!facts_[head].is_plain || !kernels::takes_epilogue(node(head).op)) continue;
      std::vector<NodeId> nodes{head};
      while (std::ssize(nodes) <= kernels::longest_epilogue) {
        const Users& users = users_[output_of(nodes.back())];
        if (users.count != 1 || !may_fuse(head, users.last) || node(users.last).outputs.size() != 1)
          break;
        nodes.push_back(users.last);
      }
      for (; nodes.size() > 1; nodes.pop_back()) {
        auto kernel = kernel_for(nodes);
        if (!kernel) continue;
        for (const NodeId id : nodes) facts_[id].sink = nodes.back();
        facts_[nodes.back()].step.kernel = std::move(kernel);
        break;
      }
    }
  }

  /// Walking backwards, an elementwise node joins the chain that holds all the users of its output.
  void fuse_chains() {
    struct Joined {
      int count = 0;
      NodeId sink = no_node;
    };
    std::vector<Joined> joined(region_.values.size());
    const std::vector<NodeId>& order = checked_.flow.order;
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      Facts& facts = facts_[*id];
      if (!facts.is_plain || facts.sink != no_node || !kernels::is_chainable(view(), node(*id)))
        continue;
      const auto [count, sink] = joined[output_of(*id)];
      const bool joins = count > 0 && count == users_[output_of(*id)].count &&
                         may_fuse(*id, sink) &&
                         facts_[sink].chain_length < kernels::longest_chain &&
                         type_of(*id).shape.count() == type_of(sink).shape.count();
      facts.sink = joins ? sink : *id;
      ++facts_[facts.sink].chain_length;
      for (const ValueId input : node(*id).inputs) {
        if (joined[input].sink == no_node) joined[input].sink = facts.sink;
        if (joined[input].sink == facts.sink) ++joined[input].count;
      }
    }
  }

  void finish(Step step, std::vector<Step>& steps) const {
    step.runs_once = facts_[step.nodes.back()].runs_once;
    if (std::all_of(step.nodes.begin(), step.nodes.end(),
                    [&](NodeId id) { return is_alias(id); })) {
      for (const NodeId id : step.nodes) {
        steps.push_back({.nodes = {id}, .is_alias = true, .runs_once = step.runs_once});
      }
      return;
    }
    step.has_variables = has_variables(node(step.nodes.back()));
    if (!step.kernel) step.kernel = kernel_for(step.nodes);
    steps.push_back(std::move(step));
  }

  const Options& options_;
  const Plan& plan_;
  kernels::WeightStore& weight_store_;
  const Region& region_;
  const CheckedRegion& checked_;
  std::vector<std::byte*> constants_;
  std::vector<const Value*> origins_;
  std::vector<bool> is_fixed_;  ///< the same in every run
  std::vector<Users> users_;
  std::vector<Facts> facts_;
};

}  // namespace

void plan_steps(const CheckedGraph& checked, const Region& region,
                kernels::WeightStore& weight_store, Plan& plan) {
  StepPlanner planner(checked, region, plan, weight_store);
  plan.steps = planner.steps();
  if (checked.options.engine != Engine::check) return;
  plan.node_kernels.resize(region.nodes.size());
  for (const Step& step : plan.steps) {
    if (step.nodes.size() == 1) continue;
    for (const NodeId& id : step.nodes) plan.node_kernels[id] = planner.kernel_for({&id, 1});
  }
}

}  // namespace tosaref
