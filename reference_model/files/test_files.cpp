#include "reference_model/files/test_files.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "reference_model/files/graph_file.h"
#include "reference_model/files/input_file.h"
#include "reference_model/files/signedness.h"
#include "schema/tensor/npy.h"

namespace tosaref {
namespace {

using Names = std::vector<std::string>;

constexpr Rule graph_named{Verdict::not_run, "descriptor.tosa_file",
                           "the graph's file, in the key tosa_file or the flag --tosa_file"};
constexpr Rule lists_paired{Verdict::not_run, "descriptor.lists", "one file for each name"};
constexpr Rule inputs_listed{Verdict::not_run, "descriptor.inputs",
                             "each input of the graph once in ifm_name, with its file in ifm_file"};
constexpr Rule variables_listed{Verdict::not_run, "descriptor.variables",
                                "names of the graph's variables in variable_name"};
constexpr Rule results_distinct{Verdict::not_run, "descriptor.results",
                                "a file of its own for each output and each variable"};

constexpr Rule inputs_are_kept{
    Verdict::valid, "descriptor.overwrites_input",
    "another ofm_file or an --output_dir, unless the next run is meant to read this result"};

void require_paired(std::string_view prefix, const Names& names, const Names& files) {
  if (names.size() == files.size()) return;
  fail(lists_paired, "{} for {}_name, and {} for {}_file", quote_list(names), prefix,
       quote_list(files), prefix);
}

/// Files that are listed without any names follow the graph's own order.
Names names_or_default(const Names& listed, const Names& files,
                       const std::vector<const Value*>& values) {
  return listed.empty() && files.size() == values.size() ? names_of(values) : listed;
}

const Value& variable_called(const Model& model, const std::string& name) {
  if (const Value* variable = model.find_variable(name)) return *variable;
  fail(variables_listed, "no variable is called {}; the graph has {}", quote(name),
       quote_list(names_of(model.variables())));
}

Tensor read_value(const Path& path, const Value& value) {
  try {
    // Precise mode saves a variable in fp64, and must be able to load that.
    const bool is_saved_wide =
        value.is_variable && value.widened_from != DType::Unknown && npy_holds(path, 'f', 8);
    return read_npy(path, is_saved_wide ? value.type : value.declared_type());
  } catch (Failure& failure) {
    failure.diagnostics.front().tensor = value.name;
    throw;
  }
}

}  // namespace

Path descriptor_if_folder(const Path& given) {
  return std::filesystem::is_directory(given) ? given / "desc.json" : given;
}

Path bounds_path(const Path& result) {
  return result.parent_path() / ("bounds_" + result.filename().string());
}

TestFiles TestFiles::read(const Path& descriptor_path, const Limits& limits) {
  const Path folder = descriptor_path.parent_path();
  return {read_descriptor(descriptor_path, limits), descriptor_path, folder, folder};
}

Model TestFiles::load_model(Options options, bool reads_inputs) const {
  concerning_file(descriptor_path, [&] {
    if (descriptor.tosa_file.empty()) fail(graph_named, "no graph is named");
  });
  options.outputs = descriptor.ofm_name;
  return concerning_file(graph_path(), [&] {
    Graph graph = read_graph(graph_path(), options);
    if (reads_inputs && options.allows_draft()) resolve_input_shapes(graph);
    return Model(std::move(graph), std::move(options));
  });
}

void TestFiles::resolve_input_shapes(Graph& graph) const {
  if (!has_dynamic_inputs(graph)) return;
  const Region& main = graph.regions.front();
  const std::vector<const Value*> inputs = values_of(main, main.inputs);
  const std::vector<Path> files = files_of(inputs);
  InputShapes shapes;
  for (Index i : range(std::ssize(inputs))) {
    if (inputs[i]->is_dynamic()) shapes[inputs[i]->name] = type_in_file(files[i], *inputs[i]).shape;
  }
  set_input_shapes(graph, shapes);
}

std::vector<Path> TestFiles::files_of(const std::vector<const Value*>& inputs) const {
  std::unordered_map<std::string_view, const std::string*> file_of;
  for (const Value* input : inputs) file_of[input->name] = nullptr;

  concerning_file(descriptor_path, [&] {
    const Names names = names_or_default(descriptor.ifm_name, descriptor.ifm_file, inputs);
    require_paired("ifm", names, descriptor.ifm_file);
    for (Index i : range(std::ssize(names))) {
      const auto found = file_of.find(names[i]);
      if (found == file_of.end()) {
        fail(inputs_listed, "the graph has no input {}; its inputs are {}", quote(names[i]),
             quote_list(names_of(inputs)));
      }
      if (found->second != nullptr) fail(inputs_listed, "{} is listed twice", quote(names[i]));
      found->second = &descriptor.ifm_file[i];
    }
    for (const Value* input : inputs) {
      if (file_of[input->name] == nullptr)
        fail(inputs_listed, "no file for {}, which is {}", quote(input->name), input->type);
    }
  });

  std::vector<Path> files;
  files.reserve(inputs.size());
  for (const Value* input : inputs) files.push_back(input_dir / *file_of[input->name]);
  return files;
}

std::vector<Tensor> TestFiles::read_inputs(const Model& model) const {
  const std::vector<const Value*> inputs = model.inputs();
  std::vector<Tensor> tensors;
  for (const Path& file : files_of(inputs))
    tensors.push_back(read_value(file, *inputs[tensors.size()]));
  return tensors;
}

std::vector<Diagnostic> TestFiles::input_warnings(const Model& model) const {
  return signedness_warnings(model, files_of(model.inputs()));
}

std::vector<Diagnostic> TestFiles::overwrite_warnings() const {
  FileSet inputs;
  for (const std::string& file : descriptor.ifm_file) inputs.add(input_dir / file);
  std::vector<Diagnostic> warnings;
  for (const std::string& file : descriptor.ofm_file) {
    if (inputs.contains(output_dir / file))
      warnings.emplace_back(diagnose(inputs_are_kept, "an output overwrites this input")).file =
          output_dir / file;
  }
  return warnings;
}

void TestFiles::add_state(const Session& session, OutputFiles& files) const {
  for (Index i : range(std::ssize(descriptor.variable_name))) {
    const std::string& file = descriptor.variable_file[i];
    if (!is_same_file(input_dir / file, output_dir / file))
      add_npy(files, input_dir / file, session.variable(descriptor.variable_name[i]));
  }
}

void TestFiles::load_variables(const Model& model, Session& session) const {
  concerning_file(descriptor_path, [&] {
    require_paired("variable", descriptor.variable_name, descriptor.variable_file);
    for (Index i : range(std::ssize(descriptor.variable_name))) {
      const Value& variable = variable_called(model, descriptor.variable_name[i]);
      session.set_variable(variable.name,
                           read_value(input_dir / descriptor.variable_file[i], variable));
    }
  });
  session.zero_unwritten_variables();
}

void TestFiles::check_result_lists(const Model& model) const {
  concerning_file(descriptor_path, [&] {
    require_paired("ofm", names_of(model.outputs()), descriptor.ofm_file);
    require_paired("variable", descriptor.variable_name, descriptor.variable_file);
    std::set<Path> taken;
    const auto take = [&](const Path& file) {
      const Path path = std::filesystem::absolute(output_dir / file).lexically_normal();
      if (is_same_file(path, graph_path()) || is_same_file(path, descriptor_path))
        fail(results_distinct, "{} would overwrite the graph or the descriptor",
             quote(file.string()));
      if (!taken.insert(path).second && path != "/dev/null")
        fail(results_distinct, "{} is listed twice, or holds another result's scales",
             quote(file.string()));
    };
    const auto take_for = [&](const Value& value, const Path& file) {
      take(file);
      if (is_block_scaled(value.type.dtype)) take(scale_path(file));
    };
    const std::vector<const Value*> outputs = model.outputs();
    for (Index i : range(std::ssize(outputs))) take_for(*outputs[i], descriptor.ofm_file[i]);
    for (Index i : range(std::ssize(descriptor.variable_name)))
      take_for(variable_called(model, descriptor.variable_name[i]), descriptor.variable_file[i]);
  });
}

FileSet TestFiles::used_files() const {
  FileSet used;
  const auto add = [&](const Path& folder, const Names& files) {
    for (const std::string& file : files) {
      used.add(folder / file);
      std::error_code ignored;  // a name that cannot be followed leads to no file
      if (const Path scales = scale_path(folder / file); std::filesystem::exists(scales, ignored))
        used.add(scales);
    }
  };
  used.add(descriptor_path);
  used.add(graph_path());
  add(input_dir, descriptor.ifm_file);
  add(input_dir, descriptor.variable_file);
  add(output_dir, descriptor.ofm_file);
  add(output_dir, descriptor.variable_file);
  for (const std::string& file : descriptor.ofm_file) {
    if (descriptor.bounds_file_required) used.add(bounds_path(output_dir / file));
  }
  return used;
}

void TestFiles::add_results(const Session::Reference& results, const Session& session,
                            OutputFiles& files) const {
  for (Index i : range(std::ssize(results.outputs))) {
    const Path path = output_dir / descriptor.ofm_file[i];
    add_npy(files, path, results.outputs[i]);
    if (!results.bounds.empty()) add_npy(files, bounds_path(path), results.bounds[i]);
  }
  for (Index i : range(std::ssize(descriptor.variable_name))) {
    add_npy(files, output_dir / descriptor.variable_file[i],
            session.variable(descriptor.variable_name[i]));
  }
}

}  // namespace tosaref
