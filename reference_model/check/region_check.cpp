#include "reference_model/check/region_check.h"

#include <algorithm>

#include "ops/signature.h"
#include "reference_model/check/dynamic_shapes.h"
#include "reference_model/check/folding.h"
#include "reference_model/check/graph_rules.h"
#include "reference_model/check/value_check.h"

namespace tosaref {
namespace {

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
    const auto is_shared = [&](const Value& value) { return checked_.variables.is_shared(value); };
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
    checked_.report(value(id), std::move(diagnostic));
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
    if (value(id).is_dynamic() || is_draft(value(id).type.dtype))
      checked_.needs = checked_.needs | draft;
    std::optional<Diagnostic> fault =
        tosaref::check_value(value(id), flow_.source[id], checked_.options);
    if (!fault) return;
    is_usable_[id] = leaves_value_usable(*fault);
    report(id, *std::move(fault));
  }

  bool resolves_shapes(const Node& node) {
    const auto check_subgraph = [&](Region& subgraph) {
      RegionCheck(checked_, subgraph, depth_ + 1).run();
    };
    // Deeper ones cannot run at any level, and could exhaust the stack.
    return depth_ < level_none.max_nesting
               ? pass_shapes_through(checked_, region_, node, check_subgraph)
               : pass_shapes_through(checked_, region_, node, {});
  }

  /// A faulty input would mislead an operator's rules. A faulty output is only compared with a
  /// shape.
  [[nodiscard]] bool has_usable_operands(const Node& node) const {
    const bool reads_outputs = is_constant_node(node.op) || is_of(node.op, Family::custom);
    return std::ranges::all_of(node.inputs, [&](ValueId id) { return is_usable_[id]; }) &&
           std::ranges::all_of(node.outputs, [&](ValueId id) {
             return reads_outputs ? is_usable_[id] : is_supported(value(id).type.dtype);
           });
  }

  void check_node(NodeId id) {
    const Node& node = region_.nodes[id];
    const Operator* definition = find_operator(node.op);
    if (definition == nullptr) {
      return checked_.report(
          region_, id,
          diagnose(graph_rules::operator_supported, "{} (number {} in the file format)", node.op,
                   static_cast<std::uint32_t>(node.op)));
    }
    if (definition->versions.is_draft()) checked_.needs = checked_.needs | draft;
    std::vector<ValueId> dynamic_outputs = node.outputs;
    std::erase_if(dynamic_outputs, [&](ValueId output) {
      return !value(output).is_dynamic() || !is_usable_[output];
    });

    if (has_usable_operands(node)) {
      const bool has_shapes = !any_dynamic(region_, node.inputs) && resolves_shapes(node) &&
                              (!definition->is(Family::custom) || dynamic_outputs.empty());
      apply_rules(id, has_shapes);
    }
    for (const ValueId output : dynamic_outputs) {
      if (!value(output).is_dynamic()) check_value(output);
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
        if (Value& output = value(node.outputs[i]); !output.is_variable) output.resolve(shapes[i]);
      }
      if (!shapes.empty() && op.diagnostics.empty() && op.output().dtype() == DType::Size)
        keep_folded(op, *row);
      check_offered(op, *row, checked_.options.offered);
      checked_.needs = checked_.needs | implied_by(op.needs);
      result_.nodes[id] = {row, has_run_time_constants(op)};
    }
    for (Diagnostic& each : op.diagnostics) checked_.report(region_, id, std::move(each));
  }

  void keep_folded(Check& op, const TypeRow& row) {
    const ValueId id = op.node.outputs.front();
    if (flow_.source[id] != Source::computed || has_run_time_constants(op)) return;
    if (const std::optional<Buffer> entries = fold(op, row)) {
      value(id).data = *entries;
      result_.is_folded[id] = true;
    }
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
