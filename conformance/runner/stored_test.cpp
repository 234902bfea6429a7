#include "conformance/runner/stored_test.h"

#include <algorithm>

#include "conformance/runner/made_inputs.h"
#include "conformance/suite.h"
#include "core/random.h"
#include "core/text.h"
#include "schema/tensor/json_tensor.h"
#include "schema/tensor/npy.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr Rule lists_complete{Verdict::not_run, "descriptor.lists",
                              "one file for each name, and at least one output"};
constexpr Rule compliance_complete{
    Verdict::not_run, "descriptor.meta",
    "an entry in meta.compliance.tensors for each output, or for none"};
constexpr Rule input_known{Verdict::not_run, "descriptor.inputs",
                           "each input of the graph in ifm_name, and nothing else"};
Path json_beside(Path path) { return path.replace_extension(".json"); }

std::map<std::string_view, const Value*> inputs_by_name(const Graph& graph) {
  std::map<std::string_view, const Value*> inputs;
  if (graph.regions.empty()) return inputs;
  for (const Value* input : values_of(graph.regions.front(), graph.regions.front().inputs))
    inputs.emplace(input->name, input);
  return inputs;
}

}  // namespace

StoredTest::StoredTest(const Path& descriptor_path)
    : files(TestFiles::read(descriptor_path, {})), meta(read_test_meta(descriptor_path)) {}

void StoredTest::complete_lists(const Graph& graph) {
  Descriptor& lists = files.descriptor;
  if (!graph.regions.empty()) {
    const Region& main = graph.regions.front();
    if (lists.ifm_name.empty() && !lists.ifm_file.empty())
      lists.ifm_name = names_of(values_of(main, main.inputs));
    if (lists.ofm_name.empty()) lists.ofm_name = names_of(values_of(main, main.outputs));
  }
  for (Index i : range(std::ssize(lists.ifm_name))) positions_.emplace(lists.ifm_name[i], i);
  concerning_file(files.descriptor_path, [&] {
    if (lists.ifm_name.size() != lists.ifm_file.size() ||
        lists.ofm_name.size() != lists.ofm_file.size() || lists.ofm_name.empty()) {
      fail(lists_complete, "inputs {} in {}, and outputs {} in {}", quote_list(lists.ifm_name),
           quote_list(lists.ifm_file), quote_list(lists.ofm_name), quote_list(lists.ofm_file));
    }
    if (lists.variable_name.size() != lists.variable_file.size())
      fail(lists_complete, "variables {} in {}", quote_list(lists.variable_name),
           quote_list(lists.variable_file));
    for (const std::string& name : lists.ofm_name) {
      if (!meta.compliance.empty() && !meta.compliance.contains(name))
        fail(compliance_complete, "nothing for {}", quote(name));
    }
  });
}

bool StoredTest::has_tag(std::string_view tag) const {
  return std::ranges::count(meta.tags, tag) > 0;
}

std::string StoredTest::broken_rule() const {
  for (const std::string& tag : meta.tags) {
    if (tag.starts_with(tags::rule_prefix)) return tag.substr(tags::rule_prefix.size());
  }
  return "";
}

Path StoredTest::graph_path() const {
  const Path named = files.graph_path();
  return !fs::exists(named) && fs::exists(json_beside(named)) ? json_beside(named) : named;
}

std::vector<Tensor> StoredTest::inputs(const Graph& graph) const {
  const Descriptor& lists = files.descriptor;
  std::vector<bool> is_made(lists.ifm_name.size());
  std::map<std::string_view, const Value*> declared = inputs_by_name(graph);
  const auto obtain = [&](Index i) -> Tensor {
    const Value* value = declared[lists.ifm_name[i]];
    if (value == nullptr || !is_supported(value->type.dtype) ||
        !value->type.shape.checked_count()) {
      fail(input_known, "the graph has no usable input {}", quote(lists.ifm_name[i]));
    }
    const Path path = files.input_dir / lists.ifm_file[i];
    const bool is_json = path.extension() == ".json";
    if (!is_json && fs::exists(path)) return read_npy(path, value->type);
    if (fs::exists(json_beside(path))) return read_json_tensor(json_beside(path), value->type);

    if (!meta.data_gen.contains(value->name))
      return read_npy(path, value->type);  // to say that it is missing
    is_made[i] = true;
    return made_input(meta, *value);
  };

  std::vector<Tensor> tensors(lists.ifm_name.size());
  for (Index i : range(std::ssize(tensors))) {
    try {
      tensors[i] = concerning_file(files.descriptor_path, [&] { return obtain(i); });
    } catch (const Failure&) {
      if (!meta.expected_failure) throw;
    }
  }
  if (!meta.expected_failure) keep_made_inputs_fair(*this, graph, tensors, is_made);
  return tensors;
}

Index StoredTest::position_of(const std::string& input) const {
  const auto found = positions_.find(input);
  return found == positions_.end() ? -1 : found->second;
}

std::vector<Tensor> StoredTest::in_graph_order(const Graph& graph,
                                               const std::vector<Tensor>& inputs) const {
  std::vector<Tensor> ordered;
  for (const Value* input : values_of(graph.regions.front(), graph.regions.front().inputs)) {
    const Index listed = position_of(input->name);
    if (listed < 0) fail(input_known, "no file for {}", quote(input->name));
    ordered.push_back(inputs[listed]);
  }
  return ordered;
}

std::string StoredTest::fingerprint() const {
  const Descriptor& lists = files.descriptor;
  std::vector<Path> paths{graph_path()};
  for (const std::string& file : lists.ifm_file)
    paths.insert(paths.end(), {files.input_dir / file, json_beside(files.input_dir / file)});
  for (const std::string& file : lists.variable_file) paths.push_back(files.input_dir / file);
  for (Index i : range(std::ssize(lists.ofm_file)))
    paths.push_back(files.input_dir / expected_folder / output_name(i));
  std::uint64_t hash = 0;
  for (const Path& path : paths) {
    for (const Path& file : {path, scale_path(path)})
      hash = Random(hash, fs::is_regular_file(file) ? as_text(map_file(file)) : "none").next();
  }
  return fmt::format("{:016x}", hash);
}

std::optional<Tensor> StoredTest::stored_result(Index output, const TensorType& type) const {
  const Path path = files.input_dir / expected_folder / output_name(output);
  if (!fs::exists(path)) return std::nullopt;
  return read_npy(path, type, FloatWidth::same);
}

}  // namespace tosaref
