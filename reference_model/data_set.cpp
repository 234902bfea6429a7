#include "reference_model/data_set.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "core/parallel.h"
#include "core/text.h"
#include "schema/npy.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr Rule has_samples{Verdict::not_run, "samples.present",
                           "at least one sample: .npy files, or a folder of them"};
constexpr Rule counts_agree{Verdict::not_run, "samples.count",
                            "as many samples for each input, or one for all"};
constexpr Rule forms_agree{
    Verdict::not_run, "samples.form",
    "arrays for all inputs or files for all, because files have no numbers to pair with rows"};
constexpr Rule names_agree{Verdict::not_run, "samples.names",
                           "the same file names for each input, and no name twice"};
constexpr Rule results_are_new{
    Verdict::not_run, "samples.results",
    "an --output_dir without these results, so that nothing is overwritten"};

std::vector<Path> npy_files_in(const Path& folder) {
  std::vector<Path> files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (lower_case(name).ends_with(".npy")) {
      files.push_back(entry->path());
    }
  }
  if (files.empty())
    concerning_file(folder, [] { fail(has_samples, "a folder without .npy files"); });
  std::ranges::sort(files);
  return files;
}

/// The input whose files give their names to the results, if any has a file for each sample.
const SampleSource* naming_input(const std::vector<SampleSource>& inputs, Index count) {
  const SampleSource* naming = nullptr;
  const SampleSource* array = nullptr;
  for (const SampleSource& input : inputs) {
    if (input.is_array() && input.size() > 1) array = &input;
    if (!input.has_names() || input.size() != count) continue;
    if (naming == nullptr) naming = &input;
    std::set<Path> names;
    for (Index i : range(count)) {
      const std::string file = quote(input.file_of(i).string());
      if (!names.insert(input.name_of(i)).second)
        fail(names_agree, "{}, which has the name of an earlier sample", file);
      if (input.name_of(i) != naming->name_of(i))
        fail(names_agree, "{} beside {}", file, quote(naming->file_of(i).string()));
    }
  }
  if (naming != nullptr && array != nullptr)
    fail(forms_agree, "{} beside the array {}", quote(naming->given.string()),
         quote(array->given.string()));
  return naming;
}

void require_new(const std::vector<Path>& results) {
  for (const Path& path : results) {
    if (fs::exists(fs::symlink_status(path)))
      concerning_file(path, [] { fail(results_are_new, "it exists already"); });
  }
}

/// Each sample starts from the graph's own initial variables, whichever worker gets it.
std::vector<Tensor> run_sample(const Model& model, const DataSetRun& run, Index sample,
                               std::optional<Session>& session) {
  if (!session) session.emplace(model).set_watchdog(run.watchdog);
  session->reset_variables();
  session->zero_unwritten_variables();
  std::vector<Tensor> inputs;
  inputs.reserve(run.inputs.size());
  try {
    for (const SampleSource& source : run.inputs) inputs.push_back(source.read(sample));
    return session->run(inputs);
  } catch (Failure& failure) {
    const auto varying = std::ranges::max_element(run.inputs, {}, &SampleSource::size);
    if (varying == run.inputs.end()) throw;
    for (Diagnostic& each : failure.diagnostics) {
      if (each.file.empty()) each.file = varying->file_of(sample);
      if (varying->is_array() && (each.element || each.site))
        each.found += fmt::format(", in sample {}", sample);
    }
    throw;
  }
}

}  // namespace

SampleSource::SampleSource(const Value& input, const std::vector<Path>& paths)
    : given(paths.empty() ? Path() : paths.front()), type_(input.declared_type()) {
  for (const Path& path : paths) {
    const bool is_folder = fs::is_directory(path);
    for (const Path& file : is_folder ? npy_files_in(path) : std::vector{path}) {
      files_.push_back(file);
      if (is_folder || paths.size() > 1)
        names_.push_back(is_folder ? file.lexically_relative(path) : file.filename());
    }
  }
  if (files_.empty()) fail(has_samples, "nothing for {}, which is {}", quote(input.name), type_);
  if (has_names()) return;

  const Path& file = files_.front();
  const Shape shape = read_npy_shape(file);
  const bool is_one_sample =
      shape.empty() || (shape.front() == 1 && shape.rank() <= type_.shape.rank());
  if (is_one_sample || !can_stand_for({shape.begin() + 1, shape.end()}, type_.shape)) return;
  array_count_ = shape.front();
  if (size() == 0) concerning_file(file, [] { fail(has_samples, "an array of none"); });
  array_ = map_file(file);
  if (is_in_fortran_order(array_)) whole_ = read_npy(file, {type_.dtype, shape});
}

Tensor SampleSource::read(Index sample) const {
  if (!is_array()) return read_npy(file_of(sample), type_);
  if (array_count_ == 1) sample = 0;
  const Index size = type_.size_in_bytes();
  if (!whole_.data.empty()) return {type_, whole_.data.slice(sample * size, size)};
  return concerning_file(files_.front(), [&] { return parse_npy_sample(array_, sample, type_); });
}

Index count_samples(const std::vector<SampleSource>& inputs) {
  const SampleSource* first = nullptr;
  for (const SampleSource& input : inputs) {
    if (input.size() == 1) continue;
    if (first == nullptr) first = &input;
    if (input.size() == first->size()) continue;
    fail(counts_agree, "{} at {}, and {} at {}", counted(first->size(), "sample"),
         quote(first->given.string()), input.size(), quote(input.given.string()));
  }
  return first == nullptr ? 1 : first->size();
}

std::vector<Path> run_data_set(const Model& model, const DataSetRun& run) {
  const Index count = count_samples(run.inputs);
  const SampleSource* naming = naming_input(run.inputs, count);
  const bool stacks = naming == nullptr && std::ranges::any_of(run.inputs, &SampleSource::is_array);
  const std::vector<const Value*> outputs = model.outputs();
  std::vector<Path> results;
  FileNames names;
  for (const Value* output : outputs) {
    const std::string name = names.claim(output->name);
    results.push_back(run.output_dir / (naming == nullptr ? name + ".npy" : name));
  }
  require_new(results);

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
        add_npy(files, naming == nullptr ? draft_of(i) : draft_of(i) / naming->name_of(sample),
                tensors[i]);
      }
    }
    files.commit();
    if (run.on_progress) run.on_progress(count);
  });
  require_new(results);  // another run may have ended meanwhile
  for (Index i : range(std::ssize(results))) fs::rename(draft_of(i), results[i]);
  return results;
}

}  // namespace tosaref
