#pragma once

// A batch whose samples and results are files.

#include <functional>
#include <optional>

#include "reference_model/batch.h"
#include "schema/tensor/npy.h"

namespace tosaref {

/// What a user gives for one input of a graph: .npy files, folders of them, or one array with a
/// leading sample axis.
class SampleSource {
 public:
  SampleSource(const Value& input, const std::vector<Path>& paths);

  [[nodiscard]] Index size() const { return is_array() ? array_count_ : std::ssize(files_); }
  [[nodiscard]] bool is_array() const { return array_.has_value(); }
  /// A folder, or several files.
  [[nodiscard]] bool has_names() const { return !names_.empty(); }

  /// A source of one sample gives that for every number.
  [[nodiscard]] Tensor read(Index sample) const;
  [[nodiscard]] const Path& file_of(Index sample) const {
    return files_[files_.size() == 1 ? 0 : sample];
  }
  /// The file's place in its folder, which its results take too.
  [[nodiscard]] const Path& name_of(Index sample) const { return names_[sample]; }

  const Path given;  ///< the first path, for messages

 private:
  const Value* input_;
  std::vector<Path> files_;
  std::vector<Path> names_;
  std::optional<NpyArrayReader> array_;
  Index array_count_ = 0;
};

/// In a sequence, an output that is an input of the next sample. Both are positions in their lists.
struct Feedback {
  Index output;
  Index input;
};

struct DataSetRun {
  std::vector<SampleSource> inputs;  ///< in the order of Model::inputs()
  bool is_sequence = false;
  std::vector<Feedback> feedback;
  /// If not 0, only so many of the model's outputs are results. The rest are only fed back.
  Index given_outputs = 0;
  Index steps = 0;  ///< if not 0, the number of samples
  Path output_dir;
  Index jobs = 0;
  /// Both may throw to stop the run. The second is called from any thread.
  Watchdog watchdog;
  std::function<void(Index total)> on_progress;
  UnwrittenReadHandler on_unwritten_read;
};

/// The number of samples. Throws a Failure if the inputs disagree on it.
Index count_samples(const std::vector<SampleSource>& inputs);

Index count_samples(const DataSetRun& run);

std::vector<Tensor> sample_of(const std::vector<SampleSource>& sources, Index sample);

/// The samples' names sort as their numbers do.
std::string sample_name(Index sample, Index count);

/// Adds the sample's file, or its number, to the diagnostics.
void name_sample(SampleFailure& failure, const DataSetRun& run);

/// The run as a batch, which gives each sample's outputs to `write`.
Batch batch_of(const DataSetRun& run, decltype(Batch::write) write);

/// Writes the outputs in the form of the inputs, and returns their paths: for each, a folder with a
/// file for each sample, or else one file. They appear together, and only if every sample is valid.
std::vector<Path> run_data_set(const Model& model, const DataSetRun& run, Overflows& overflows);

}  // namespace tosaref
