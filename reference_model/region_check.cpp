#include "reference_model/region_check.h"

#include <algorithm>

#include "ops/signature.h"
#include "reference_model/graph_rules.h"
#include "reference_model/input_shapes.h"
#include "reference_model/value_check.h"

namespace tosaref {
namespace {

/// All that the loops of a shape operator need.
class BeforeAnyRun final : public Context {
 public:
  explicit BeforeAnyRun(const Environment& environment) : environment_(environment) {}
  [[nodiscard]] const Environment& environment() const override { return environment_; }
  void run_region(std::string_view /*name*/, std::span<const Operand> /*inputs*/,
                  std::span<const Operand> /*outputs*/) override {}
  [[nodiscard]] Index nesting_depth() const override { return 0; }
  [[nodiscard]] bool is_written(const Value& /*variable*/) const override { return false; }
  void allow_interruption() const override {}

 private:
  const Environment& environment_;
};

class RegionCheck {
 public:
  RegionCheck(CheckedGraph& checked, Region& region, Index depth)
      : checked_(checked),
        region_(region),
        result_(checked.regions[checked.index_of(region)]),
        flow_(result_.flow),
        depth_(depth),
        is_usable_(region.values.size(), true) {}

  void run() {
    if (std::exchange(result_.is_checked, true)) return;
    const auto is_shared = [&](const Value& value) { return checked_.is_shared(value); };
    result_.flow = trace_dataflow(region_, is_shared, checked_.diagnostics);
    result_.nodes.resize(region_.nodes.size());
    result_.is_folded.resize(region_.values.size());
    check_interface();
    for (ValueId id = 0; id < std::ssize(region_.values); ++id) {
      if (value(id).is_duplicate) {
        report(id, diagnose(graph_rules::name_distinct, "a second one in region {}",
                            quote(region_.name)));
      }
      if (flow_.is_used[id]) check_value(id);
    }

    // A cycle keeps nodes out of the order. They have rules of their own all the same.
    std::vector<bool> is_done(region_.nodes.size());
    for (const NodeId id : flow_.order) {
      check_node(id);
      is_done[id] = true;
    }
    for (NodeId id = 0; id < std::ssize(region_.nodes); ++id) {
      if (!is_done[id]) check_node(id);
    }
  }

 private:
  [[nodiscard]] Value& value(ValueId id) const { return region_.values[id]; }

  void report(ValueId id, Diagnostic diagnostic) {
    diagnostic.tensor = value(id).name;
    checked_.diagnostics.push_back(std::move(diagnostic));
  }

  void report_at(NodeId id, std::vector<Diagnostic> diagnostics) {
    for (Diagnostic& each : diagnostics) {
      each.attach_to(region_, id);
      checked_.diagnostics.push_back(std::move(each));
    }
  }

  void check_interface() {
    const auto refuse_shape = [&](ValueId id, std::string_view role) {
      if (value(id).type.dtype != DType::Size) return;
      report(id, diagnose(graph_rules::interface_is_tensor, "a shape_t as {} of region {}", role,
                          quote(region_.name)));
    };
    // A test with lazily generated data lists its CONST_SHAPEs as inputs too.
    for (const ValueId id : region_.inputs) {
      if (!flow_.has_constant_node[id]) refuse_shape(id, "an input");
    }
    // The draft forbids it as well, but Arm's suite for the draft tests CONST_SHAPE in this way.
    const bool may_return_shape =
        checked_.index_of(region_) == 0 && checked_.options.allows_draft();
    for (const ValueId id : region_.outputs) {
      if (!may_return_shape) refuse_shape(id, "an output");
      if (value(id).type.dtype == DType::Size) checked_.needs = checked_.needs | draft;
    }
  }

  void check_value(ValueId id) {
    if (value(id).is_open() || is_draft(value(id).type.dtype))
      checked_.needs = checked_.needs | draft;
    std::optional<Diagnostic> fault =
        tosaref::check_value(value(id), flow_.source[id], checked_.options);
    if (!fault) return;
    is_usable_[id] = leaves_value_usable(*fault);
    report(id, *std::move(fault));
  }

  [[nodiscard]] bool any_open(const Region& region, const std::vector<ValueId>& ids) const {
    return std::ranges::any_of(ids, [&](ValueId id) { return region.values[id].is_open(); });
  }

  /// Gives each open value the shape of its counterpart, where that fits.
  static void pass_shapes(const Region& from, std::span<const ValueId> sources, Region& to,
                          const std::vector<ValueId>& targets) {
    for (Index i : range(std::min(std::ssize(sources), std::ssize(targets)))) {
      const Value& source = from.values[sources[i]];
      Value& target = to.values[targets[i]];
      if (!source.is_open() && !target.is_variable && target.allows(source.type.shape))
        target.close(source.type.shape);
    }
  }

  /// These operators compare their outputs with something, where others derive them. Returns false
  /// if that something is still open.
  bool pass_shapes_through(const Node& node) {
    if (node.op == Op::VARIABLE_READ || node.op == Op::WHILE_LOOP)
      pass_shapes(region_, node.inputs, region_, node.outputs);
    bool is_closed = true;
    for (const std::string_view name : regions_run_by(node)) {
      const Region* found = checked_.find_region(name);
      if (found == nullptr) continue;
      Region& subgraph = checked_.graph.regions[checked_.index_of(*found)];
      // Deeper ones cannot run at any level, and could exhaust the stack.
      if (depth_ < level_none.max_nesting &&
          !checked_.regions[checked_.index_of(subgraph)].is_checked) {
        const bool has_condition = node.op == Op::COND_IF && !node.inputs.empty();
        pass_shapes(region_, std::span(node.inputs).subspan(has_condition ? 1 : 0), subgraph,
                    subgraph.inputs);
        RegionCheck(checked_, subgraph, depth_ + 1).run();
      }
      if (node.op == Op::COND_IF) pass_shapes(subgraph, subgraph.outputs, region_, node.outputs);
      // Once the graph's inputs are closed, an argument stays open only if it does not fit.
      is_closed &= any_open(subgraph, subgraph.inputs) ? !has_open_inputs(checked_.graph)
                                                       : !any_open(subgraph, subgraph.outputs);
    }
    return is_closed;
  }

  /// An operator's rules read its inputs, but only compare its outputs.
  [[nodiscard]] bool has_usable_operands(const Node& node) const {
    const bool reads_outputs = is_constant_node(node.op) || node.op == Op::CUSTOM;
    return std::ranges::all_of(node.inputs, [&](ValueId id) { return is_usable_[id]; }) &&
           std::ranges::all_of(node.outputs, [&](ValueId id) {
             return reads_outputs ? is_usable_[id] : is_supported(value(id).type.dtype);
           });
  }

  void check_node(NodeId id) {
    const Node& node = region_.nodes[id];
    if (find_operator(node.op) == nullptr) {
      return report_at(
          id, {diagnose(graph_rules::operator_supported, "{} (number {} in the file format)",
                        node.op, static_cast<std::uint32_t>(node.op))});
    }
    if (is_draft(node.op)) checked_.needs = checked_.needs | draft;
    std::vector<ValueId> open_outputs = node.outputs;
    std::erase_if(open_outputs,
                  [&](ValueId output) { return !value(output).is_open() || !is_usable_[output]; });

    if (has_usable_operands(node)) {
      const bool has_shapes = !any_open(region_, node.inputs) && pass_shapes_through(node) &&
                              (node.op != Op::CUSTOM || open_outputs.empty());
      apply_rules(id, has_shapes);
    }
    for (const ValueId output : open_outputs) {
      if (!value(output).is_open()) check_value(output);
    }
  }

  /// Without all the shapes, only the signature can be checked.
  void apply_rules(NodeId id, bool has_shapes) {
    const Node& node = region_.nodes[id];
    operands_.clear();
    for (const auto* list : {&node.inputs, &node.outputs}) {
      for (const ValueId each : *list) {
        const bool is_computed_shape =
            value(each).type.dtype == DType::Size && flow_.source[each] == Source::computed;
        operands_.emplace_back(value(each),
                               result_.is_known(each) ? value(each).data.data() : nullptr,
                               flow_.has_constant_node[each] || is_computed_shape);
      }
    }
    const std::span all(operands_);
    Check op({*find_operator(node.op), node, all.first(node.inputs.size()),
              all.subspan(node.inputs.size())},
             checked_);
    if (const TypeRow* row = check_signature(op)) {
      const Shapes shapes = has_shapes ? check_rules(op) : Shapes{};
      for (Index i : range(std::ssize(shapes))) {
        if (Value& output = value(node.outputs[i]); !output.is_variable) output.close(shapes[i]);
      }
      if (!shapes.empty() && op.diagnostics.empty() && op.output().dtype() == DType::Size)
        fold(op, *row);
      check_offered(op, *row, checked_.options.offered);
      checked_.needs = checked_.needs | implied_by(op.needs);
      result_.nodes[id] = {row, has_run_time_constants(op)};
    }
    report_at(id, std::move(op.diagnostics));
  }

  /// Runs a shape operator now, because the rules of later operators read its result.
  void fold(Check& op, const TypeRow& row) {
    const ValueId id = op.node.outputs.front();
    if (flow_.source[id] != Source::computed || has_run_time_constants(op)) return;
    const Tensor entries = Tensor::allocate(value(id).type);
    const Operand output(value(id), entries.data.data());
    BeforeAnyRun context(checked_);
    Call call({op.definition, op.node, op.inputs, {&output, 1}}, context);
    op.diagnostics = attempt([&] { row.loops(call); });
    for (Diagnostic& each : op.diagnostics) each.element = Shape{call.element};
    if (!op.diagnostics.empty()) return;
    value(id).data = entries.data;
    result_.is_folded[id] = true;
  }

  CheckedGraph& checked_;
  Region& region_;
  CheckedRegion& result_;
  const Dataflow& flow_;
  Index depth_;
  std::vector<bool> is_usable_;
  std::vector<Operand> operands_;
};

}  // namespace

void check_region(CheckedGraph& checked, Region& region) { RegionCheck(checked, region, 0).run(); }

}  // namespace tosaref
