#include "cli/tosaref/sequence.h"

#include <algorithm>

#include "core/text.h"

namespace tosaref::cli {
namespace {

constexpr Rule feedback_fits{Verdict::not_run, "sequence.feedback",
                             "OUTPUT=INPUT, for an output and an input of one type and shape, with "
                             "commas and no spaces between the pairs. No input comes twice"};
constexpr Rule one_first_value{
    Verdict::not_run, "sequence.first_value",
    "one sample for an input that is fed back. With a static shape, none means zeros"};

Feedback feedback_from(const std::string& word, const Model& model) {
  const std::vector<const Value*> outputs = model.outputs();
  const std::vector<const Value*> inputs = model.inputs();
  for (Index output : range(std::ssize(outputs))) {
    const Value& from = *outputs[output];
    if (!word.starts_with(from.name + "=")) continue;
    const auto found = std::ranges::find(inputs, word.substr(from.name.size() + 1), &Value::name);
    if (found == inputs.end()) continue;
    const Value& to = **found;
    if (from.type.dtype != to.type.dtype || !(from.is_dynamic() || to.allows(from.type.shape))) {
      fail(feedback_fits, "{}, which is {}, for {}, which is {}", quote(from.name),
           declaration_text(from), quote(to.name), declaration_text(to));
    }
    return {output, found - inputs.begin()};
  }
  const std::string left = word.substr(0, word.find('='));
  const auto has_left = [&](const auto& values) {
    return std::ranges::count(values, left, &Value::name) > 0;
  };
  if (has_left(outputs))
    fail(feedback_fits, "{} names no input; they are {}", quote(word),
         quote_list(names_of(inputs)));
  if (has_left(inputs)) fail(feedback_fits, "{}, which has the input first", quote(word));
  fail(feedback_fits, "{} is no output; they are {}", quote(left), quote_list(names_of(outputs)));
}

}  // namespace

FlagGroup sequence_flags() {
  return {
      "Sequence",
      {{"sequence", "", "Run the samples in order, and carry the variables from one to the next"},
       {"feed", "LIST", "A sequence in which each OUTPUT=INPUT is carried too"},
       {"steps", "N", "A sequence of N samples, where each input has only one"}}};
}

std::vector<std::string> outputs_to_compute(const Flags& flags, const Graph& graph) {
  std::vector<std::string> names = flags.list("ofm_name");
  if (names.empty() || graph.regions.empty()) return names;
  const Region& main = graph.regions.front();
  for (const std::string& word : flags.list("feed")) {
    for (const Value& value : main.values) {
      if (word.starts_with(value.name + "=") && std::ranges::count(names, value.name) == 0)
        names.push_back(value.name);
    }
  }
  return names;
}

void set_sequence(const Flags& flags, const Model& model, DataSetRun& run) {
  run.is_sequence = flags.is_on("sequence") || flags.has("feed") || flags.has("steps");
  run.given_outputs = std::ssize(flags.list("ofm_name"));
  if (flags.has("steps")) run.steps = flags.number("steps", 1, 1, 1'000'000'000);
  for (const std::string& word : flags.list("feed")) {
    const Feedback feedback = feedback_from(word, model);
    if (is_fed_back(run, feedback.input))
      fail(feedback_fits, "{} twice", quote(model.inputs()[feedback.input]->name));
    run.feedback.push_back(feedback);
  }
}

bool is_fed_back(const DataSetRun& run, Index input) {
  return std::ranges::count(run.feedback, input, &Feedback::input) > 0;
}

SampleSource first_value(const Value& input, const std::vector<Path>& given, const Path& spare) {
  if (given.empty()) {
    if (input.is_dynamic())
      fail(one_first_value, "none for {}, which is {}", quote(input.name), declaration_text(input));
    const Tensor zeros = Tensor::allocate(input.type);
    std::ranges::fill(zeros.data.bytes(), std::byte{});
    OutputFiles files;
    add_npy(files, spare, zeros);
    files.commit();
  }
  SampleSource source(input, given.empty() ? std::vector{spare} : given);
  if (source.size() > 1)
    fail(one_first_value, "{} for {}", counted(source.size(), "sample"), quote(input.name));
  return source;
}

}  // namespace tosaref::cli
