#include "conformance/runner/stored_test.h"

#include <algorithm>
#include <cmath>

#include "conformance/catalogue/keep_legal.h"
#include "conformance/coverage.h"
#include "conformance/data/generate.h"
#include "conformance/suite.h"
#include "core/planes.h"
#include "core/text.h"
#include "reference_model/check/check.h"
#include "schema/graph/file.h"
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
constexpr Rule data_gen_fits{Verdict::not_run, "data_gen.type",
                             "the type and the number of elements of the graph's input"};

Path json_beside(Path path) { return path.replace_extension(".json"); }

std::map<std::string_view, const Value*> inputs_by_name(const Graph& graph) {
  std::map<std::string_view, const Value*> inputs;
  if (graph.regions.empty()) return inputs;
  for (const Value* input : values_of(graph.regions.front(), graph.regions.front().inputs))
    inputs.emplace(input->name, input);
  return inputs;
}

Tensor generated(const TestMeta& meta, const std::string& name, const TensorType& type) {
  const auto found = meta.data_gen.find(name);
  if (found == meta.data_gen.end())
    fail(data_gen_fits, "nothing for {}, which is {}", quote(name), type);
  const DataGen& description = found->second;
  if (description.type.dtype != type.dtype ||
      description.type.shape.checked_count() != type.shape.count())
    fail(data_gen_fits, "{} for {}, which is {}", description.type, quote(name), type);
  return {type, generate(description).data};
}

/// Our special values are a plain table, so the operator's own limits have to be put on them.
void tame_special_values(const StoredTest& test, const Graph& graph, std::vector<Tensor>& inputs,
                         const std::vector<bool>& is_special) {
  const CheckedGraph checked = check_graph(graph, {.level = level_none});
  const Op op = operator_under_test(graph);
  if (!checked.diagnostics.empty() || op == Op::UNKNOWN) return;
  std::optional<Sketch> sketch = sketch_of(checked, op, test.in_graph_order(graph, inputs));
  if (!sketch) return;

  keep_parameters_legal(*sketch);
  keep_unambiguous(*sketch);
  keep_predictable(*sketch);
  for (const auto& [name, compliance] : test.meta.compliance) {
    if (compliance.accuracy.mode == Accuracy::fp_special && sketch->is(Family::transform)) {
      // That mode compares signs, which a transform leaves to chance unless its input is an
      // impulse.
      for (const Tensor& part : sketch->inputs) {
        fill_with(part, [&](Index i) {
          return i % part.type.shape.count(1, 3) == 0 ? number_at(part, i) : 0;
        });
      }
    }
    if (compliance.accuracy.mode != Accuracy::max_relative) continue;
    const Tensor& input = sketch->inputs.front();
    const double most = std::fabs(compliance.accuracy.max);
    fill_with(input, [&](Index i) { return std::clamp(number_at(input, i), -most, most); });
  }

  const Region& main = graph.regions.front();
  const Node& node = *std::ranges::find(main.nodes, op, &Node::op);
  for (Index i : range(std::ssize(node.inputs))) {
    const Index listed = test.position_of(main.values[node.inputs[i]].name);
    if (listed >= 0 && is_special[listed]) inputs[listed] = sketch->inputs[i];
  }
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
  std::vector<bool> is_special(lists.ifm_name.size());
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
    is_special[i] = has_free_special_values(meta.data_gen.at(value->name));
    if (!is_block_scaled(value->type.dtype)) return generated(meta, value->name, value->type);
    return join_planes(
        {generated(meta, value->name, value_plane(value->type)),
         generated(meta, value->name + std::string(scale_suffix), scale_plane(value->type))});
  };

  std::vector<Tensor> tensors(lists.ifm_name.size());
  for (Index i : range(std::ssize(tensors))) {
    try {
      tensors[i] = concerning_file(files.descriptor_path, [&] { return obtain(i); });
    } catch (const Failure&) {
      if (!meta.expected_failure) throw;
    }
  }
  if (std::ranges::count(is_special, true) > 0 && !meta.expected_failure)
    tame_special_values(*this, graph, tensors, is_special);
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

Path StoredTest::descriptor_for_device(const std::vector<Tensor>& inputs,
                                       const Path& folder) const {
  const Descriptor& original = files.descriptor;
  Descriptor staged = original;
  for (Index i : range(std::ssize(staged.ofm_file))) staged.ofm_file[i] = output_name(i);
  const Buffer contents = map_file(graph_path());
  const Buffer binary = binary_graph_file(contents);
  const auto is_ready = [&](const std::string& name) {
    return Path(name).extension() != ".json" && fs::exists(files.input_dir / name);
  };
  if (binary.data() == contents.data() && is_ready(original.tosa_file) &&
      staged.ofm_file == original.ofm_file && std::ranges::all_of(original.ifm_file, is_ready)) {
    return files.descriptor_path;
  }

  OutputFiles written;
  written.add(folder / (staged.tosa_file = "test.tosa"), {binary.bytes()});
  for (Index i : range(std::ssize(inputs))) {
    staged.ifm_file[i] = fmt::format("input-{}.npy", i);
    if (inputs[i].type.dtype != DType::Unknown)
      add_npy(written, folder / staged.ifm_file[i], inputs[i]);
  }
  written.add(folder / "desc.json",
              {as_bytes(descriptor_with_files(files.descriptor_path, staged))});
  written.commit();
  return folder / "desc.json";
}

std::optional<Tensor> StoredTest::stored_result(Index output, const TensorType& type) const {
  const Path path = files.input_dir / expected_folder / output_name(output);
  if (!fs::exists(path)) return std::nullopt;
  return read_npy(path, type, FloatWidth::same);
}

}  // namespace tosaref
