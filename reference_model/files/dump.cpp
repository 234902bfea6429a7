#include "reference_model/files/dump.h"

#include <set>

#include "reference_model/check/dataflow.h"
#include "schema/tensor/npy.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view dump_format = "tosaref-dump";
/// Lists the files of both dumps while one replaces the other, so that a kill orphans none.
constexpr std::string_view interim_index_file = ".tosaref-replacing.json";
constexpr Rule overwrites_nothing{Verdict::not_run, "dump.folder",
                                  "a --dump_dir whose files of these names are an earlier dump's"};
constexpr Rule selects_tensors{Verdict::not_run, "dump.selection",
                               "a --dump_name and a --dump_operator that some tensor passes"};

std::vector<Path> files_of(const Json& entry) {
  std::vector<Path> files{entry.at("file").get<std::string>()};
  if (entry.contains("scale_file")) files.emplace_back(entry["scale_file"].get<std::string>());
  return files;
}

/// Empty unless it is an index of ours.
std::set<Path> files_listed_in(const Path& index_file) {
  std::set<Path> files;
  const auto list_files = [&](const Json& index) {
    files.insert(dump_index_file);
    for (const Json& entry : index.at("tensors")) {
      for (const Path& file : files_of(entry)) files.insert(file.filename());
    }
  };
  const bool is_ours =
      fs::is_regular_file(index_file) && read_own_json(index_file, dump_format, list_files);
  return is_ours ? files : std::set<Path>{};
}

/// The old index is removed first and the new one is moved in last, so a dump that has one is
/// whole.
void replace_files(const Path& folder, const std::set<Path>& ours, const Path& source,
                   const std::vector<Path>& files) {
  Json interim{{"format", dump_format}, {"tensors", Json::array()}};
  for (const Path& file : ours) interim["tensors"].push_back({{"file", file.string()}});
  write_file(folder / interim_index_file, as_bytes(one_line(interim)));
  fs::remove(folder / dump_index_file);
  for (const Path& file : ours) {
    if (fs::is_regular_file(folder / file)) fs::remove(folder / file);
  }
  for (const Path& file : files) fs::rename(source / file, folder / file);
  fs::remove(folder / interim_index_file);
}

}  // namespace

DumpNames::DumpNames(const Graph& graph) : graph_(graph) {
  FileNames names;
  for (const Region& region : graph.regions) {
    const std::string prefix = stems_.empty() ? "" : region.name + "-";
    std::vector<std::string>& stems = stems_.emplace_back(region.values.size());
    // Names that are valid file names come first, so that a sanitised name cannot take one of them.
    for (const bool takes_plain : {true, false}) {
      for (Index id : range(std::ssize(stems))) {
        const std::string wanted = prefix + region.values[id].name;
        if ((FileNames().claim(wanted) == wanted) == takes_plain)
          stems[id] = names.claim(region.values[id], prefix);
      }
    }
  }
}

std::string DumpNames::stem(const Region& region, ValueId id, Index iteration) const {
  const Index position = &region - graph_.regions.data();
  const std::string& stem = stems_[position][id];
  return position == 0 && !region.values[id].is_variable ? stem
                                                         : fmt::format("{}.{}", stem, iteration);
}

Dump::Dump(const Graph& graph, const TestFiles& test, Path folder, Selection selection)
    : test_(test),
      folder_(std::move(folder)),
      selection_(std::move(selection)),
      names_(graph),
      unfinished_(folder_) {
  const auto selects_one = [&](const Region& region) {
    return std::ranges::any_of(region.nodes, [&](const Node& node) {
      return selection_.allows_operator(to_string(node.op)) &&
             std::ranges::any_of(node.outputs, [&](ValueId id) {
               return selection_.allows_name(region.values[id].name);
             });
    });
  };
  const bool filters = !selection_.names.empty() || !selection_.operators.empty();
  if (filters && std::ranges::none_of(graph.regions, selects_one))
    fail(selects_tensors, "no tensor is selected");
}

void Dump::add(const FinishedStep& step) {
  const Node& node = step.region.nodes[step.nodes.front()];
  // Constants are in the graph already, so they come only when asked for by operator.
  if (is_constant_node(node.op) && selection_.operators.empty()) return;
  for (const ValueId id : node.outputs) {
    const Value& value = step.region.values[id];
    if (is_constant_node(node.op) && value.is_variable) continue;
    const Index iteration = writes_[&value]++;
    if (!selection_.allows_operator(to_string(node.op)) || !selection_.allows_name(value.name))
      continue;

    const std::string file = names_.stem(step.region, id, iteration) + ".npy";
    OutputFiles written;
    add_npy(written, unfinished_.path / file, step.tensor(id));
    written.commit();
    tensors_.push_back({{"name", value.name},
                        {"file", file},
                        {"operator", to_string(node.op)},
                        {"type", to_string(value.type.dtype)},
                        {"shape", std::vector<Index>(value.type.shape)},
                        {"location", location_text(node.source, node.location)},
                        {"region", step.region.name},
                        {"node", step.nodes.front()},
                        {"iteration", iteration}});
    if (is_block_scaled(value.type.dtype))
      tensors_.back()["scale_file"] = scale_path(file).string();
  }
}

std::set<Path> Dump::result_files() const {
  const Descriptor& lists = test_.descriptor;
  std::unordered_map<std::string, FileSet> named;
  for (Index i : range(std::min(std::ssize(lists.ofm_name), std::ssize(lists.ofm_file))))
    named[lists.ofm_name[i]].add(test_.output_dir / lists.ofm_file[i]);
  std::set<Path> results;
  for (const Json& entry : tensors_) {
    const std::vector<Path> own = files_of(entry);
    const auto found = named.find(entry["name"]);
    if (found != named.end() && found->second.contains(folder_ / own.front()))
      results.insert(own.begin(), own.end());
  }
  return results;
}

void Dump::commit(Verdict verdict) {
  std::string index =
      fmt::format(R"({{"format": "{}", "version": 1, "verdict": "{}", "tensors": [)", dump_format,
                  to_string(verdict));
  std::vector<Path> files;
  for (const Json& entry : tensors_) {
    index += (files.empty() ? "\n" : ",\n") + one_line(entry);
    const std::vector<Path> own = files_of(entry);
    files.insert(files.end(), own.begin(), own.end());
  }
  write_file(unfinished_.path / dump_index_file, as_bytes(index + "\n]}\n"));
  files.emplace_back(dump_index_file);

  const FileSet used = test_.used_files();
  const std::set<Path> results = result_files();
  std::set<Path> earlier = files_listed_in(folder_ / dump_index_file);
  earlier.merge(files_listed_in(folder_ / interim_index_file));
  std::erase_if(earlier, [&](const Path& file) { return used.contains(folder_ / file); });
  for (const Path& file : files) {
    if (results.contains(file)) continue;
    const Path path = folder_ / file;
    concerning_file(path, [&] {
      if (used.contains(path)) fail(overwrites_nothing, "the test itself uses this file");
      if (!earlier.contains(file) && fs::exists(fs::symlink_status(path)))
        fail(overwrites_nothing, "it exists already");
    });
  }
  earlier.insert(files.begin(), files.end());
  replace_files(folder_, earlier, unfinished_.path, files);
}

}  // namespace tosaref
