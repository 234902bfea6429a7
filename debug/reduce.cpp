#include "debug/reduce.h"

#include <set>

#include "debug/diff/diff.h"
#include "debug/excerpt.h"
#include "harness/device_command.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr Rule device_starts{Verdict::not_run, "reduce.device", "a --sut command that can be run"};
constexpr Rule failure_carries_over{
    Verdict::not_run, "reduce.failure",
    "a failure that depends on the operators, and not on variables or the names of files"};

using Events = std::vector<Index>;

class Reducer {
 public:
  Reducer(const Subject& subject, const ReduceOptions& options)
      : subject_(subject), options_(options) {
    walk(subject, [&](const Moment& moment) {
      if (moment.failure != nullptr) throw Failure(*moment.failure);
      if (moment.region != subject.graph().regions.data()) {
        recording_.add_without_tensors(moment);
        return true;
      }
      recording_.add(moment);
      if (moment.computes()) all_.push_back(moment.number);
      return true;
    });
  }

  Reduction run(const Path& folder) {
    const std::string symptom = all_.empty() ? "" : symptom_on(all_);
    if (options_.stop) return {};
    if (symptom.empty()) {
      const std::string original = symptom_on(subject_);
      if (original.empty()) return {.runs = runs_};
      fail(failure_carries_over, "the device {} on the test, and passes a copy of its operators",
           original);
    }
    accept(all_, symptom);

    const Events smallest = shrink(all_, symptom);
    write_excerpt(folder, subject_, recording_, smallest, outputs_of(smallest), options_.form);
    Reduction reduction{{}, runs_, has_ever_passed_, accepted_output_};
    for (const Index number : smallest) reduction.operators.push_back(recording_.events.at(number));
    return reduction;
  }

 private:
  void accept(const Events& events, const std::string& symptom) {
    accepted_output_ = latest_output_;
    options_.on_failure(std::ssize(events), symptom);
  }

  /// Zeller's delta debugging: keep one part, else drop one, else cut finer.
  Events shrink(Events events, const std::string& symptom) {
    Index parts = 2;
    while (events.size() > 1 && !options_.stop) {
      const Index size = std::ssize(events);
      const auto part = [&](Index i, bool is_inverted) {
        const auto first = events.begin() + size * i / parts;
        const auto last = events.begin() + size * (i + 1) / parts;
        Events chosen(is_inverted ? events.begin() : first, is_inverted ? first : last);
        if (is_inverted) chosen.insert(chosen.end(), last, events.end());
        return chosen;
      };
      bool has_shrunk = false;
      for (Index trial = 0; trial < (parts == 2 ? 2 : 2 * parts) && !has_shrunk; ++trial) {
        const bool is_inverted = trial >= parts;
        Events candidate = part(trial % parts, is_inverted);
        if (options_.stop || !tried_.insert(candidate).second) continue;
        if (symptom_on(candidate) != symptom || options_.stop) continue;
        events = std::move(candidate);
        parts = is_inverted ? parts - 1 : 2;
        has_shrunk = true;
        accept(events, symptom);
      }
      if (!has_shrunk && parts == size) break;
      parts = std::min(has_shrunk ? parts : 2 * parts, std::ssize(events));
    }
    return events;
  }

  /// Each result that leaves these events, or that none of them reads.
  [[nodiscard]] std::vector<Link> outputs_of(const Events& events) const {
    std::set<Link> read_inside;
    std::set<Link> read_outside;
    for (const Index number : all_) {
      const bool is_inside = std::ranges::binary_search(events, number);
      for (const std::optional<Link>& source : recording_.events.at(number).sources) {
        if (source) (is_inside ? read_inside : read_outside).insert(*source);
      }
    }
    const std::vector<const Value*> listed = subject_.model.outputs();
    const std::set<const Value*> wanted(listed.begin(), listed.end());
    std::vector<Link> outputs;
    for (const Index number : events) {
      const Recorded& event = recording_.events.at(number);
      for (Index i : range(std::ssize(event.outputs))) {
        const Link link{number, i};
        // A device cannot return a shape.
        if (event.output(i).type.dtype == DType::Size) continue;
        if (read_outside.contains(link) || !read_inside.contains(link) ||
            wanted.contains(&event.output(i))) {
          outputs.push_back(link);
        }
      }
    }
    return outputs;
  }

  std::string symptom_on(const Events& events) {
    if (outputs_of(events).empty()) return "";
    const Path folder = work_.path / "test";
    fs::remove_all(folder);
    write_excerpt(folder, subject_, recording_, events, outputs_of(events), options_.form);
    Options options = subject_.model.options();
    options.offered = all_features;
    options.function.clear();
    return symptom_on(Subject(folder / "desc.json", options, false));
  }

  /// Empty if the device passes.
  std::string symptom_on(const Subject& test) {
    const Path output_dir = work_.path / "output";
    fs::remove_all(output_dir);
    fs::create_directories(output_dir);
    ++runs_;
    const ProcessOutcome outcome = run_device(options_.device, test.files.descriptor_path,
                                              output_dir, options_.timeout_seconds, options_.stop);
    latest_output_ = outcome.last_output;
    while (latest_output_.ends_with('\n')) latest_output_.pop_back();
    // The shell gives these codes for a command that it cannot start.
    if (outcome.exit_code == 126 || outcome.exit_code == 127)
      fail(device_starts, "it {}: {}", outcome.ending, printable(latest_output_));
    if (outcome.exit_code != 0) return outcome.ending;

    bool diverges = false;
    const bool has_all = std::ranges::all_of(test.files.descriptor.ofm_file, [&](const Path& file) {
      return fs::exists(output_dir / file.filename());
    });
    const std::vector<Diagnostic> faults = attempt([&] {
      diverges = diff(test, {.device_dir = output_dir, .finds_causes = false}).first() != nullptr;
    });
    if (!has_all || !faults.empty()) return "leaves no usable output";
    has_ever_passed_ |= !diverges;
    return diverges ? "gives wrong results" : "";
  }

  const Subject& subject_;
  const ReduceOptions& options_;
  Recording recording_;
  Events all_;
  std::set<Events> tried_;
  TemporaryFolder work_;
  Index runs_ = 0;
  bool has_ever_passed_ = false;
  std::string latest_output_;
  std::string accepted_output_;
};

}  // namespace

Reduction reduce(const Subject& subject, const ReduceOptions& options, const Path& folder) {
  require_empty(folder);
  return Reducer(subject, options).run(folder);
}

}  // namespace tosaref
