#include "reference_model/files/data_set.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "core/text.h"
#include "reference_model/files/input_file.h"
#include "schema/tensor/packing.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr Rule has_samples{Verdict::not_run, "samples.present",
                           "at least one sample: .npy files, or a folder of them"};
constexpr Rule counts_agree{Verdict::not_run, "samples.count",
                            "as many samples for each input, or one for all"};
constexpr Rule steps_agree{Verdict::not_run, "samples.steps",
                           "no --steps where an input has several samples: they are the steps"};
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
  std::ranges::sort(
      files, [](const Path& a, const Path& b) { return comes_before(a.native(), b.native()); });
  return files;
}

/// The files with a block-scaled input's scales are not samples of their own.
void drop_scale_files(std::vector<Path>& files) {
  std::set<Path> scales;
  for (const Path& file : files) scales.insert(scale_path(file));
  std::erase_if(files, [&](const Path& file) { return scales.contains(file); });
}

/// Whether the array's first axis counts samples of the input.
bool has_sample_axis(const Shape& shape, const Value& input) {
  const Shape& declared = input.type.shape;
  if (input.is_dynamic()) return !input.is_unranked && shape.rank() == declared.rank() + 1;
  if (shape.empty() || (shape.front() == 1 && shape.rank() <= declared.rank())) return false;
  if (is_packed_in_rows(value_type(input.type.dtype))) return shape.rank() > declared.rank();
  return can_stand_for({shape.begin() + 1, shape.end()}, declared);
}

/// Outputs that are stacked have the shapes that the first sample gives them.
Model for_first_sample(const Model& model, const std::vector<SampleSource>& sources) {
  if (!model.is_generic()) return model;
  InputShapes shapes;
  for (const Value* input : model.inputs()) {
    const Shape shape = sources[shapes.size()].read(0).type.shape;
    shapes[input->name] = shape;
  }
  return model.specialised(shapes);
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

}  // namespace

SampleSource::SampleSource(const Value& input, const std::vector<Path>& paths)
    : given(paths.empty() ? Path() : paths.front()), input_(&input) {
  const bool has_scales = is_block_scaled(input.type.dtype);
  std::vector<Path> listed = paths;
  if (has_scales) drop_scale_files(listed);
  for (const Path& path : listed) {
    const bool is_folder = fs::is_directory(path);
    std::vector<Path> found = is_folder ? npy_files_in(path) : std::vector{path};
    if (has_scales) drop_scale_files(found);
    for (const Path& file : found) {
      files_.push_back(file);
      if (is_folder || listed.size() > 1)
        names_.push_back(is_folder ? file.lexically_relative(path) : file.filename());
    }
  }
  if (files_.empty())
    fail(has_samples, "nothing for {}, which is {}", quote(input.name), declaration_text(input));
  if (has_names()) return;

  const Path& file = files_.front();
  const Shape shape = read_npy_shape(file, input.declared_dtype());
  if (!has_sample_axis(shape, input)) return;
  array_count_ = shape.front();
  if (array_count_ == 0) concerning_file(file, [] { fail(has_samples, "an array of none"); });
  array_.emplace(file, type_in_file(file, input, /*skipped=*/1), array_count_);
}

Tensor SampleSource::read(Index sample) const {
  if (is_array()) return array_->read(array_count_ == 1 ? 0 : sample);
  return read_npy(file_of(sample), type_in_file(file_of(sample), *input_));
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

Index count_samples(const DataSetRun& run) {
  const Index count = count_samples(run.inputs);
  if (run.steps > 0 && count != 1 && count != run.steps)
    fail(steps_agree, "{} for {}", counted(count, "sample"), counted(run.steps, "step"));
  return std::max(count, run.steps);
}

std::vector<Tensor> sample_of(const std::vector<SampleSource>& sources, Index sample) {
  std::vector<Tensor> tensors;
  tensors.reserve(sources.size());
  for (const SampleSource& source : sources) tensors.push_back(source.read(sample));
  return tensors;
}

void name_sample(SampleFailure& failure, const DataSetRun& run) {
  const std::vector<SampleSource>& inputs = run.inputs;
  const auto varying = std::ranges::max_element(inputs, {}, &SampleSource::size);
  if (varying == inputs.end()) return;
  for (Diagnostic& each : failure.diagnostics) {
    if (each.file.empty()) each.file = varying->file_of(failure.sample);
    if ((varying->is_array() || run.is_sequence) && (each.element || each.site))
      each.found += fmt::format(", in sample {}", failure.sample);
  }
}

Batch batch_of(const DataSetRun& run, decltype(Batch::write) write) {
  const auto latest = std::make_shared<std::vector<Tensor>>();
  Batch batch{.count = count_samples(run),
              .jobs = run.jobs,
              .is_sequence = run.is_sequence,
              // Whole samples share the cores better than the parts of one operator do.
              .threads = run.is_sequence ? static_cast<int>(run.jobs) : 1,
              .on_unwritten_read = run.on_unwritten_read,
              .watchdog = run.watchdog};
  batch.read = [&run, latest](Index sample) {
    std::vector<Tensor> inputs;
    for (Index i : range(std::ssize(run.inputs))) {
      const auto fed = std::ranges::find(run.feedback, i, &Feedback::input);
      inputs.push_back(sample > 0 && fed != run.feedback.end() ? (*latest)[fed->output]
                                                               : run.inputs[i].read(sample));
    }
    return inputs;
  };
  batch.write = [&run, latest, write = std::move(write)](Index sample,
                                                         const std::vector<Tensor>& outputs) {
    if (!run.feedback.empty()) *latest = outputs;
    const Index count = run.given_outputs > 0 ? run.given_outputs : std::ssize(outputs);
    write(sample, {outputs.begin(), outputs.begin() + count});
  };
  return batch;
}

std::string sample_name(Index sample, Index count) {
  return fmt::format("{:0{}}", sample, std::to_string(count - 1).size());
}

std::vector<Path> run_data_set(const Model& given, const DataSetRun& run, Overflows& overflows) {
  const Index count = count_samples(run);
  const SampleSource* naming = naming_input(run.inputs, count);
  // What is fed back may grow from step to step, and then no array can hold it.
  const bool has_folders = naming != nullptr || (given.is_generic() && !run.feedback.empty());
  const bool stacks =
      !has_folders && (run.steps > 0 || std::ranges::any_of(run.inputs, &SampleSource::is_array));
  const auto file_name = [&](Index sample) {
    return naming != nullptr ? naming->name_of(sample) : Path(sample_name(sample, count) + ".npy");
  };
  const Model model = stacks ? for_first_sample(given, run.inputs) : given;
  std::vector<const Value*> outputs = model.outputs();
  if (run.given_outputs > 0) outputs.resize(run.given_outputs);
  std::vector<Path> results;
  FileNames names;
  for (const Value* output : outputs) {
    const std::string name = names.claim(*output);
    results.push_back(run.output_dir / (has_folders ? name : name + ".npy"));
  }
  for (Index i : range(std::ssize(outputs))) {
    if (!has_folders && is_block_scaled(outputs[i]->type.dtype))
      results.push_back(scale_path(results[i]));
  }
  require_new(results);

  const TemporaryFolder unfinished(run.output_dir);
  const auto draft_of = [&](Index output) { return unfinished.path / results[output].filename(); };
  std::vector<NpyArrayWriter> arrays;
  for (Index i = 0; stacks && i < std::ssize(outputs); ++i)
    arrays.emplace_back(draft_of(i), outputs[i]->type, count);

  const Batch batch = batch_of(run, [&](Index sample, const std::vector<Tensor>& tensors) {
    OutputFiles files;
    for (Index i : range(std::ssize(tensors))) {
      if (stacks) {
        arrays[i].write(sample, tensors[i]);
      } else {
        add_npy(files, has_folders ? draft_of(i) / file_name(sample) : draft_of(i), tensors[i]);
      }
    }
    files.commit();
    if (run.on_progress) run.on_progress(count);
  });
  try {
    overflows = run_batch(model, batch);
  } catch (SampleFailure& failure) {
    name_sample(failure, run);
    throw;
  }
  require_new(results);  // another run may have ended meanwhile
  for (Index i : range(std::ssize(results))) fs::rename(draft_of(i), results[i]);
  return results;
}

}  // namespace tosaref
