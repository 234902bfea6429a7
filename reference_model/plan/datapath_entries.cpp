#include "reference_model/plan/datapath_entries.h"

#include "ops/decode.h"
#include "ops/node_operands.h"
#include "quant/number_format.h"

namespace tosaref {
namespace {

constexpr Rule datapath_used{
    Verdict::valid, "datapath.unused",
    "an entry for its operators and types. Without one, the arithmetic is tosaref's own"};
constexpr Rule flush_possible{Verdict::not_run, "datapath.flush",
                              "an elementwise operator other than SELECT, and fp32, fp16 or bf16"};
constexpr Rule sum_possible{Verdict::not_run, "datapath.sums",
                            "a convolution, MATMUL, MATMUL_T, an average pool or REDUCE_SUM, and "
                            "no _BLOCK_SCALED operator"};

bool allows(const RowFilter& rows, Op op, const SumTypes& types) {
  const auto has = [](const auto& list, auto item) {
    return list.empty() || std::ranges::count(list, item) > 0;
  };
  return has(rows.operators, op) && has(rows.input, types.input) &&
         (types.weight == DType::Unknown || has(rows.weight, types.weight)) &&
         has(rows.acc_type, types.accumulator) && has(rows.output, types.output);
}

/// The deprecated operators on blocks have sums of their own.
bool can_take_path(const Operator& definition) {
  return has_dot_products(definition) && !definition.takes(Role::scale);
}

/// A SELECT only copies bits.
bool can_flush(const Operator& definition) {
  return definition.is(Family::elementwise) && !definition.is(Operation::select);
}

}  // namespace

SumTypes sum_types_of(const Arguments& op) {
  const Operand* weight = op.find_input(Role::weight);
  return {op.inputs.front().dtype(), weight == nullptr ? DType::Unknown : weight->dtype(),
          has_dot_products(op.definition) ? accumulator_of(op) : DType::Unknown,
          op.output().dtype()};
}

const SumPath* sum_path_for(const Datapath& datapath, const Arguments& op) {
  // A double cannot hold an int64.
  if (!can_take_path(op.definition) || op.output().dtype() == DType::Int64) return nullptr;
  for (const auto& [rows, path] : datapath.sums) {
    if ((path.integer_bits > 0) == sums_integers(op) && allows(rows, op.node.op, sum_types_of(op)))
      return &path;
  }
  return nullptr;
}

SumPath::Flush flush_for(const Datapath& datapath, const Arguments& op) {
  if (!can_flush(op.definition)) return {};
  const SumTypes types = sum_types_of(op);
  if (!format_of(types.input).may_flush && !format_of(types.output).may_flush) return {};
  for (const auto& [rows, flush] : datapath.elementwise) {
    if (allows(rows, op.node.op, types)) return flush;
  }
  return {};
}

bool is_on_datapath(const Options& options, const Region& region, const Node& node) {
  return options.datapath &&
         sum_path_for(*options.datapath, NodeOperands(region, node).arguments()) != nullptr;
}

bool describes_any_node(const Datapath& datapath, const Graph& graph) {
  return std::ranges::any_of(graph.regions, [&](const Region& region) {
    return std::ranges::any_of(region.nodes, [&](const Node& node) {
      const NodeOperands operands(region, node);
      return sum_path_for(datapath, operands.arguments()) != nullptr ||
             flush_for(datapath, operands.arguments()) != SumPath::Flush{};
    });
  });
}

std::vector<Diagnostic> datapath_warnings(const Options& options, const Graph& graph) {
  if (!options.datapath || describes_any_node(*options.datapath, graph)) return {};
  return {diagnose(datapath_used, "{} describes no operator of the graph",
                   quote(options.datapath->name))};
}

void require_entries_possible(const Datapath& datapath) {
  for (const auto& [rows, path] : datapath.sums) {
    for (const Op op : rows.operators) {
      if (!can_take_path(*find_operator(op))) fail(sum_possible, "{} in sums.operators", op);
    }
  }
  for (const auto& [rows, flush] : datapath.elementwise) {
    for (const Op op : rows.operators) {
      if (!can_flush(*find_operator(op))) fail(flush_possible, "{} in elementwise.operators", op);
    }
    // An entry that flushes both sides may take effect on either, so it needs no check.
    if (flush.inputs == flush.output) continue;
    for (const DType dtype : flush.inputs ? rows.input : rows.output) {
      if (!format_of(dtype).may_flush) fail(flush_possible, "a flush of {}", dtype);
    }
  }
}

}  // namespace tosaref
