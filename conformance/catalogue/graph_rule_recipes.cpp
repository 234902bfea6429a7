#include <algorithm>

#include "conformance/catalogue/boundary.h"
#include "conformance/catalogue/draw.h"
#include "core/region_builder.h"
#include "reference_model/check/graph_rules.h"

namespace tosaref {
namespace {

/// A graph of one IDENTITY, from value 0 to value 1, for an edit to change.
struct EditedGraph {
  EditedGraph() { main.output(main.add(Op::IDENTITY, {main.input(type)}, type), "result-0"); }

  Value& value(ValueId id) { return main.region.values[id]; }

  void retype(const TensorType& changed) { value(0).type = value(1).type = changed; }

  /// A region that takes nothing and gives one constant.
  RegionBuilder& add_branch(std::string name) {
    RegionBuilder& branch = others.emplace_back(std::move(name));
    branch.output(branch.constant(tensor_of({DType::Bool}, {1})));
    return branch;
  }

  /// Runs such a region.
  static void call(RegionBuilder& caller, const std::string& branch) {
    const ValueId condition = caller.constant(tensor_of({DType::Bool}, {1}));
    caller.add(Op::COND_IF, {condition}, {DType::Bool},
               {.then_graph = branch, .else_graph = branch});
  }

  const TensorType type{DType::Int8, {2}};
  RegionBuilder main;
  std::vector<RegionBuilder> others;
  Options options;
  bool has_regions = true;
};

struct GraphBoundary {
  const Rule& rule;
  void (*edit)(EditedGraph& edited, Index over);
  bool suits_any_device = true;
  Features needs = any_profile;
};

void repeat_name(EditedGraph& edited, Index over) {
  const ValueId id =
      edited.main.constant(tensor_of(edited.type, {1}), over == 1 ? "input-0" : "spare");
  edited.value(id).is_duplicate = over == 1;
}

void share_variable(EditedGraph& edited, Index over) {
  edited.main.add(Op::IDENTITY,
                  {edited.main.variable("state", edited.type, tensor_of(edited.type, {1}).data)},
                  edited.type);
  RegionBuilder& branch = edited.add_branch("branch");
  const TensorType type{DType::Int8, {2 + over}};
  branch.add(Op::IDENTITY, {branch.variable("state", type)}, type);
  EditedGraph::call(edited.main, "branch");
}

void declare_variable(EditedGraph& edited, Index times) {
  const ValueId id = edited.main.variable("state", edited.type, tensor_of(edited.type, {1}).data);
  for (Index i = 0; i < times; ++i) edited.main.connect(Op::VARIABLE, {id}, {});
}

const std::vector<GraphBoundary>& graph_boundaries() {
  using namespace graph_rules;
  using D = EditedGraph;
  static const std::vector<GraphBoundary> table{
      {has_region, [](D& d, Index over) { d.has_regions = over == 0; }, false},
      {region_name_distinct,
       [](D& d, Index over) {
         d.add_branch("branch");
         d.add_branch(over == 1 ? "branch" : "other");
         D::call(d.main, "branch");
       }},
      {no_recursion,
       [](D& d, Index over) {
         d.add_branch("outer");
         d.add_branch("inner");
         D::call(d.main, "outer");
         D::call(d.others[0], over == 1 ? "outer" : "inner");
       }},
      {no_cycle,
       [](D& d, Index over) {
         const ValueId last = d.main.declare(d.type);
         const ValueId first = d.main.add(Op::IDENTITY, {over == 1 ? last : 0}, d.type);
         d.main.connect(Op::IDENTITY, {first}, {last});
       }},
      {operator_supported,
       [](D& d, Index over) {
         d.main.region.nodes[0].op = over == 1 ? Op::UNKNOWN : Op::IDENTITY;
       }},
      {declared, [](D& d, Index over) { d.value(1).is_declared = over == 0; }},
      {name_distinct, repeat_name},
      {has_source, [](D& d, Index over) { d.main.region.inputs.resize(1 - over); }},
      {one_source,
       [](D& d, Index over) {
         d.main.connect(Op::IDENTITY, {0}, {over == 1 ? 1 : d.main.declare(d.type)});
       }},
      {type_supported,
       [](D& d, Index over) { d.value(1).type.dtype = over == 1 ? DType::Unknown : DType::Int8; }},
      {last_axis_in_blocks,
       [](D& d, Index over) {
         d.retype({DType::BlockFp8E4M3, {block_size + over}});
       },
       true, extensions_of(DType::BlockFp8E4M3)},
      {shape_is_static,
       [](D& d, Index over) {
         d.value(d.main.constant(tensor_of(d.type, {1}))).is_unranked = over == 1;
       }},
      {not_empty,
       [](D& d, Index over) {
         d.retype({DType::Int8, {2, 1 - over}});
       }},
      {rank_within_level,
       [](D& d, Index over) {
         d.retype({DType::Int8, Shape(level_8k.max_rank + over, 1)});
       }},
      {size_within_level,
       [](D& d, Index over) {
         d.retype({DType::Int16, {(1 << 30) - 1 + over}});
       },
       false},
      {data_complete,
       [](D& d, Index over) {
         d.main.constant({d.type, tensor_of({DType::Int8, {2 - over}}, {1}).data});
       }},
      {int4_in_range,
       [](D& d, Index over) {
         d.main.constant(tensor_of({DType::Int4, {2}}, {past(-7, over, -1)}));
       }},
      {interface_is_tensor,
       [](D& d, Index over) {
         over == 1 ? d.main.input({DType::Size, {1}}) : d.main.shape({2});
       }},
      {variable_consistent, share_variable},
      {variable_declared_once, [](D& d, Index over) { declare_variable(d, 1 + over); }},
      {variables_offered,
       [](D& d, Index over) {
         declare_variable(d, 0);
         d.options.offered = over == 1 ? pro_int : pro_int | ext_variable;
       },
       false},
      {tensor_within_limit, [](D& d, Index over) { d.options.limits.tensor_bytes = 2 - over; },
       false},
      {memory_within_limit, [](D& d, Index over) { d.options.limits.memory_bytes = 2 - over; },
       false},
  };
  return table;
}

TestCase make(const GraphBoundary& boundary, Index over) {
  EditedGraph edited;
  boundary.edit(edited, over);
  TestCase test{.options = edited.options};
  if (!edited.has_regions) return test;
  test.graph.regions.push_back(edited.main.region);
  for (const RegionBuilder& other : edited.others) test.graph.regions.push_back(other.region);

  // An input at the level's limit of 2 GB is left out: its rule is decided before any run.
  for (const Value* input : values_of(edited.main.region, edited.main.region.inputs)) {
    if (input->type.shape.count() < 1 << 20) test.inputs.push_back(tensor_of(input->type, {3, -4}));
  }
  return test;
}

}  // namespace

void add_graph_rule_recipes(std::vector<Recipe>& recipes) {
  for (const GraphBoundary& boundary : graph_boundaries()) {
    std::string name(boundary.rule.name);
    std::ranges::replace(name, '.', '_');
    for (const Index over : {0, 1}) {
      recipes.push_back({name + (over == 0 ? "_holds" : "_broken"), Op::IDENTITY,
                         [&boundary, over](Random& /*random*/) { return make(boundary, over); },
                         boundary.needs, &boundary.rule, over == 1, boundary.suits_any_device});
    }
  }
}

}  // namespace tosaref
