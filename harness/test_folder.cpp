#include "harness/test_folder.h"

#include "core/planes.h"
#include "ops/node.h"
#include "reference_model/files/graph_file.h"
#include "reference_model/session.h"
#include "schema/descriptor/test_meta.h"
#include "schema/tensor/npy.h"

namespace tosaref {

std::map<std::string, Compliance> compliance_for(const Graph& graph, const Accuracy& accuracy) {
  const Region& main = graph.regions.front();
  std::map<std::string, Compliance> entries;
  const auto add_scales = [&](const Value& values, const std::string& name) {
    entries[values.name].scale_tensor_name = name;
    entries[values.name].has_blocks = true;
    entries[name] = {{.mode = accuracy.mode, .ulp = 1},
                     DType::Fp8UE8M0,
                     scale_plane(values.type).shape,
                     "",
                     true};
  };
  const std::vector<const Value*> outputs = values_of(main, main.outputs);
  for (const Value* output : outputs) {
    entries[output->name] = {accuracy, value_type(output->type.dtype), output->type.shape};
    if (is_block_scaled(output->type.dtype))
      add_scales(*output, output->name + std::string(scale_suffix));
  }
  const Op op = operator_under_test(graph);
  if (is_of(op, Operation::cast) && find_operator(op)->gives(Role::scale) && outputs.size() == 2)
    add_scales(*outputs[0], outputs[1]->name);
  return entries;
}

Descriptor write_test(const Path& folder, const TestCase& test, const TestMeta& meta,
                      bool with_expected, const GraphForm& form) {
  const Region& main = test.graph.regions.front();
  Descriptor files{.tosa_file = form.syntax ? "test.mlir" : "test.tosa",
                   .ifm_name = names_of(values_of(main, main.inputs)),
                   .ofm_name = names_of(values_of(main, main.outputs)),
                   .bounds_file_required = test.accuracy.needs_bounds()};
  OutputFiles written;
  FileNames names;
  for (Index i : range(std::ssize(test.inputs))) {
    add_npy(written,
            folder / files.ifm_file.emplace_back(names.claim(main.values[main.inputs[i]]) + ".npy"),
            test.inputs[i]);
  }
  for (const Value* output : values_of(main, main.outputs))
    files.ofm_file.push_back(names.claim(*output) + ".npy");
  if (with_expected) {
    const std::vector<Tensor> outputs =
        Session(Model(test.graph, test.options), /*threads=*/1).run(test.inputs);
    for (Index i : range(std::ssize(outputs)))
      add_npy(written, folder / expected_folder / files.ofm_file[i], outputs[i]);
  }
  if (form.existing_file.empty()) {
    add_graph(written, folder / files.tosa_file, test.graph,
              {form.syntax.value_or(mlir::Syntax{})});
  } else {
    files.tosa_file = std::filesystem::absolute(form.existing_file);
  }
  written.add(folder / "desc.json", {as_bytes(test_descriptor_json(files, meta))});
  written.commit();
  return files;
}

}  // namespace tosaref
