#include "reference_model/model.h"

#include "reference_model/plan/datapath_entries.h"
#include "reference_model/plan/program.h"

namespace tosaref {

Model::Model(Graph graph, Options options) {
  if (options.precise) options.engine = Engine::reference;
  if (has_dynamic_inputs(graph)) generic_graph_ = std::make_shared<const Graph>(graph);
  program_ = std::make_shared<const Program>(std::move(graph), std::move(options));
}

const Value* Model::find_variable(std::string_view name) const {
  const Index index = program_->checked.variables.find(name);
  return index < 0 ? nullptr : variables()[index];
}

const Region* Model::find_region(std::string_view name) const {
  return program_->checked.find_region(name);
}

bool Model::is_generic() const { return generic_graph_ && has_dynamic_inputs(graph()); }

Model Model::specialised(InputShapes shapes) const {
  shapes.insert(shapes_.begin(), shapes_.end());
  if (shapes == shapes_) return *this;
  Graph resolved = generic_graph_ ? *generic_graph_ : graph();
  set_input_shapes(resolved, shapes);
  Model model = *this;
  if (generic_graph_)
    model.program_ =
        std::make_shared<const Program>(std::move(resolved), options(), program_->weights);
  model.shapes_ = std::move(shapes);
  return model;
}

Index Model::kept_bytes() const { return program_->weights->size(); }

const Graph& Model::graph() const { return program_->checked.graph; }

const Options& Model::options() const { return program_->checked.options; }

std::vector<Diagnostic> Model::warnings() const { return datapath_warnings(options(), graph()); }

std::vector<const Value*> Model::inputs() const {
  return values_of(graph().regions.front(), graph().regions.front().inputs);
}

std::vector<const Value*> Model::outputs() const {
  return values_of(graph().regions.front(), program_->plans.front().results);
}

const std::vector<const Value*>& Model::variables() const {
  return program_->checked.variables.all;
}

}  // namespace tosaref
