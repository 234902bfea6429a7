#include "reference_model/data_set.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "core/parallel.h"
#include "core/text.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr Rule has_samples{Verdict::not_run, "samples.present",
                           "at least one sample: .npy files, or a folder of them"};
constexpr Rule counts_agree{Verdict::not_run, "samples.count",
                            "as many samples for each input, or one file for all"};
constexpr Rule names_agree{Verdict::not_run, "samples.names",
                           "the same file names for each input, and no name twice"};
constexpr Rule results_are_new{
    Verdict::not_run, "samples.results",
    "an --output_dir without these results, so that nothing is overwritten"};

std::vector<Path> npy_files_in(const Path& folder) {
  std::vector<Path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && lower_case(name).ends_with(".npy")) files.push_back(entry.path());
  }
  if (files.empty())
    concerning_file(folder, [] { fail(has_samples, "a folder without .npy files"); });
  std::ranges::sort(files);
  return files;
}

/// Tensors' names may hold anything, and two may differ only in that.
std::vector<std::string> file_names_of(const std::vector<const Value*>& outputs) {
  std::vector<std::string> names;
  for (const Value* output : outputs) {
    std::string name = output->name.substr(0, 200);
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
    while (name.empty() || std::ranges::count(names, name) > 0)
      name += fmt::format("_{}", names.size());
    names.push_back(name);
  }
  return names;
}

/// The input whose files give their names to the results, if any has a file for each sample.
const SampleSource* naming_input(const std::vector<SampleSource>& inputs) {
  const SampleSource* naming = nullptr;
  for (const SampleSource& input : inputs) {
    if (input.is_array() || input.is_single()) continue;
    if (naming == nullptr) naming = &input;
    std::set<Path> names;
    for (Index i : range(input.size())) {
      const Path name = input.file_of(i).filename();
      if (!names.insert(name).second)
        fail(names_agree, "two files called {}", quote(name.string()));
      if (name != naming->file_of(i).filename()) {
        fail(names_agree, "{} beside {}", quote(input.file_of(i).string()),
             quote(naming->file_of(i).string()));
      }
    }
  }
  return naming;
}

/// Each sample starts from the graph's own initial variables, whichever worker gets it.
std::vector<Tensor> run_sample(const Model& model, const DataSetRun& run, Index sample,
                               std::optional<Session>& session) {
  if (!session || !model.variables().empty()) session.emplace(model).zero_unwritten_variables();
  std::vector<Tensor> inputs;
  inputs.reserve(run.inputs.size());
  try {
    for (const SampleSource& source : run.inputs) inputs.push_back(source.read(sample));
    return session->run(inputs);
  } catch (Failure& failure) {
    const auto varying = std::ranges::find(run.inputs, false, &SampleSource::is_single);
    if (varying == run.inputs.end()) throw;
    for (Diagnostic& each : failure.diagnostics) {
      if (each.file.empty()) each.file = varying->file_of(sample);
      if (varying->is_array()) each.found += fmt::format(", in sample {}", sample);
    }
    throw;
  }
}

}  // namespace

SampleSource::SampleSource(const Value& input, const std::vector<Path>& paths)
    : type_{input.declared_dtype(), input.type.shape} {
  for (const Path& path : paths) {
    const std::vector<Path> more = fs::is_directory(path) ? npy_files_in(path) : std::vector{path};
    files_.insert(files_.end(), more.begin(), more.end());
  }
  if (files_.empty()) fail(has_samples, "nothing for {}, which is {}", quote(input.name), type_);
  if (paths.size() > 1 || fs::is_directory(paths.front())) return;

  // A sample's axes of size 1, such as its batch, may be missing from the array.
  const Path& file = files_.front();
  const Shape shape = read_npy_shape(file);
  const bool has_sample_axis =
      !shape.empty() && shape != type_.shape &&
      (shape[0] != 1 || shape.rank() > type_.shape.rank()) &&
      Shape(shape.begin() + 1, shape.end()).without_ones() == type_.shape.without_ones();
  is_single_ = !has_sample_axis;
  if (is_single_) return;
  array_count_ = shape.front();
  if (size() == 0) concerning_file(file, [] { fail(has_samples, "an array of none"); });
  array_ = map_file(file);
  if (is_in_fortran_order(array_)) whole_ = read_npy(file, {type_.dtype, shape});
}

Tensor SampleSource::read(Index sample) const {
  if (!is_array()) return read_npy(file_of(sample), type_);
  const Index size = type_.size_in_bytes();
  if (!whole_.data.empty()) return {type_, whole_.data.slice(sample * size, size)};
  return concerning_file(files_.front(), [&] { return parse_npy_sample(array_, sample, type_); });
}

Index count_samples(const std::vector<SampleSource>& inputs) {
  const SampleSource* first = nullptr;
  for (const SampleSource& input : inputs) {
    if (input.is_single()) continue;
    if (first == nullptr) first = &input;
    if (input.size() == first->size()) continue;
    fail(counts_agree, "{} at {}, and {} at {}", counted(first->size(), "sample"),
         quote(first->file_of(0).string()), input.size(), quote(input.file_of(0).string()));
  }
  return first == nullptr ? 1 : first->size();
}

std::vector<Path> run_data_set(const Model& model, const DataSetRun& run) {
  const Index count = count_samples(run.inputs);
  const SampleSource* naming = naming_input(run.inputs);
  const bool stacks = naming == nullptr && std::ranges::any_of(run.inputs, &SampleSource::is_array);
  const std::vector<const Value*> outputs = model.outputs();
  std::vector<Path> results;
  for (const std::string& name : file_names_of(outputs)) {
    const Path& path =
        results.emplace_back(run.output_dir / (naming == nullptr ? name + ".npy" : name));
    if (fs::exists(fs::symlink_status(path)))
      concerning_file(path, [] { fail(results_are_new, "it exists already"); });
  }

  const TemporaryFolder unfinished(run.output_dir);
  const auto draft_of = [&](Index output) { return unfinished.path / results[output].filename(); };
  std::vector<NpyArrayWriter> arrays;
  for (Index i = 0; stacks && i < std::ssize(outputs); ++i)
    arrays.emplace_back(draft_of(i), outputs[i]->type, count);

  std::vector<std::optional<Session>> sessions(run.jobs > 0 ? run.jobs : usable_cores());
  for_each_in_parallel(count, std::ssize(sessions), [&](Index sample, Index worker) {
    const std::vector<Tensor> tensors = run_sample(model, run, sample, sessions[worker]);
    OutputFiles files;
    for (Index i : range(std::ssize(tensors))) {
      if (stacks) {
        arrays[i].write(sample, tensors[i]);
      } else {
        add_npy(files,
                naming == nullptr ? draft_of(i) : draft_of(i) / naming->file_of(sample).filename(),
                tensors[i]);
      }
    }
    files.commit();
    if (run.on_progress) run.on_progress(count);
  });
  for (Index i : range(std::ssize(results))) fs::rename(draft_of(i), results[i]);
  return results;
}

}  // namespace tosaref
