// The graph runs up to four times:
//
// 1. As it is. That gives each tensor's whole error, and is all that a bit-exact device needs.
// 2. With the device's tensors in place of ours, which leaves only the error that each one adds.
// 3. The same with noise, to estimate an allowance where several inexact operators lie between two.
// 4. The same as 2, keeping the operands of the suspects, on which the usual mistakes are tried.

#include "debug/diff/diff.h"

#include "debug/diff/device_tensors.h"
#include "debug/diff/tolerance.h"

namespace tosaref {
namespace {

constexpr Rule has_tensors{Verdict::not_run, "diff.tensors",
                           "files named after the graph's tensors, as --dump_dir names them, or "
                           "a --map that says which is which"};

constexpr Index most_explained = 10;

std::string layout_cause(const std::string& name) {
  return fmt::format("equal if the device's tensor is {}", name);
}

/// Another layout in which the device's bytes pass.
std::optional<std::string> find_layout(const Tensor& found,
                                       const std::function<bool(const Tensor&)>& passes) {
  for (const Layout& layout : other_layouts(found.type.shape)) {
    if (passes(layout.undo(found.data, found.type))) return layout.name;
  }
  return std::nullopt;
}

class Comparison {
 public:
  Comparison(const Subject& subject, const DiffOptions& options)
      : subject_(subject), options_(options), device_(subject, options.device_dir, options.map) {}

  Diff run() {
    compare_with_ours();
    diff_.unused_files = device_.unused_files();
    if (diff_.rows.empty()) {
      concerning_file(options_.device_dir, [&] {
        fail(has_tensors, "no tensor of the graph among these files: {}",
             quote_list(diff_.unused_files));
      });
    }
    if (diff_.count(DiffRow::not_judged) == 0) return std::move(diff_);
    find_added_errors();
    if (!undecided_.empty()) estimate_allowances();
    find_overlaps();
    if (options_.finds_causes && diff_.first() != nullptr) explain_divergences();
    return std::move(diff_);
  }

 private:
  /// The same in every run, even if the device's tensors lead along another path.
  using Key = std::pair<const Value*, Index>;
  using Found = DeviceTensors::Found;

  /// What the runs that follow the device know of an event.
  struct Followed {
    Event event;
    std::vector<bool> is_given;  ///< by output
    bool has_failed;
  };

  static Key key_of(const Event& event, Index output) {
    return {&event.output(output), event.iterations[output]};
  }

  void compare_with_ours() {
    const auto compare = [&](const Moment& moment) {
      if (moment.failure != nullptr) throw Failure(*moment.failure);
      ++our_events_;
      for (Index i : range(std::ssize(moment.results))) {
        if (moment.computes()) ++diff_.computed;
        if (const std::optional<Found> found = device_.read(moment, i)) add_row(moment, i, *found);
      }
      return true;
    };
    walk(subject_, compare);
  }

  void add_row(const Moment& moment, Index output, const Found& found) {
    DiffRow row{.link = {moment.number, output}, .file = found.file, .event = moment};
    row.total = difference_of(found.tensor, moment.results[output]);
    if (row.total.count > 0 || !found.unannounced_layout.empty()) row.status = DiffRow::not_judged;
    rows_[key_of(moment, output)] = std::ssize(diff_.rows);
    diff_.rows.push_back(std::move(row));
  }

  /// Runs the graph, and puts the device's tensors in place of ours after `before` and `at_row`
  /// have seen ours.
  void follow(const std::function<void(const Moment&)>& before,
              const std::function<void(const Moment&, Index row, const Found&)>& at_row) {
    // The device's values can keep a loop going that ours would end.
    struct TooLong {};
    Index idle_checks = 0;
    const auto watchdog = [&] {
      constexpr Index most_idle_checks = 50'000'000;
      if (++idle_checks > most_idle_checks) throw TooLong{};
    };
    const auto visit = [&](const Moment& moment) {
      idle_checks = 0;
      before(moment);
      for (Index i : range(std::ssize(moment.results))) {
        const auto row = rows_.find(key_of(moment, i));
        if (row == rows_.end()) continue;
        const Found found = device_.read(moment, i).value();
        at_row(moment, row->second, found);
        if (!is_constant_node(moment.op()))
          std::copy_n(found.tensor.data.data(), found.tensor.type.size_in_bytes(),
                      moment.results[i].data.data());
      }
      return moment.number < 4 * our_events_ + 1000;
    };
    try {
      walk(subject_, visit, watchdog);
    } catch (const TooLong&) {  // NOLINT(bugprone-empty-catch): the later rows stay unjudged
    } catch (const Failure& failure) {
      if (failure.verdict() == Verdict::not_run) throw;
    }
  }

  /// The event, and all before it whose results reach it unseen.
  [[nodiscard]] std::vector<Index> suspects_of(Index last) const {
    std::set<Index> found{last};
    for (auto each = found.rbegin(); each != found.rend(); ++each) {
      for (const Link& origin : followed_[*each].event.origins) {
        const Followed& source = followed_[origin.event];
        if (source.event.computes() && !source.is_given[origin.output]) found.insert(origin.event);
      }
    }
    return {found.begin(), found.end()};
  }

  void find_added_errors() {
    const auto remember = [&](const Moment& moment) {
      Followed& followed = followed_.emplace_back(Followed{moment, {}, moment.failure != nullptr});
      for (Index i : range(std::ssize(moment.results)))
        followed.is_given.push_back(rows_.contains(key_of(moment, i)));
    };
    follow(remember, [&](const Moment& moment, Index position, const Found& found) {
      if (diff_.rows[position].status == DiffRow::not_judged) judge_row(moment, position, found);
    });
  }

  void judge_row(const Moment& moment, Index position, const Found& found) {
    DiffRow& row = diff_.rows[position];
    const Tensor& ours = moment.results[row.link.output];
    row.link.event = moment.number;
    row.added = difference_of(found.tensor, ours);
    if (row.added.count == 0 && moment.failure == nullptr && found.unannounced_layout.empty()) {
      row.status = DiffRow::inherited;
      return;
    }

    const std::vector<Index> suspects = suspects_of(moment.number);
    if (std::ranges::any_of(suspects, [&](Index each) { return followed_[each].has_failed; })) {
      row.added = {};
      row.details = moment.failure == nullptr ? "" : to_string(moment.failure->diagnostics.front());
      return;
    }
    for (const Index each : suspects) row.suspects.push_back(followed_[each].event);
    if (!std::all_of(row.suspects.begin(), row.suspects.end() - 1, std::mem_fn(&Event::is_exact))) {
      undecided_[position] = ours.copy();
    } else {
      decide(position, found, assess_row(moment, row, found.tensor, ours));
    }
  }

  /// For a row whose allowance is known, if it needs one.
  [[nodiscard]] Assessment assess_row(const Moment& moment, const DiffRow& row, const Tensor& found,
                                      const Tensor& ours) const {
    if (moment.is_exact || row.estimated_allowance)
      return assess(found, ours, row.estimated_allowance.value_or(0));
    return assess(sketch_of(subject_, moment, moment.inputs), row.link.output, found, ours);
  }

  void decide(Index position, const Found& found, Assessment assessment) {
    DiffRow& row = diff_.rows[position];
    row.status = assessment.passes ? DiffRow::tolerated : DiffRow::diverges;
    row.details = std::move(assessment.text);
    if (found.unannounced_layout.empty()) return;
    row.status = DiffRow::diverges;
    row.details += fmt::format("The file's shape shows that it is {}. A --map can announce that.\n",
                               found.unannounced_layout);
    if (assessment.passes) row.causes = {{layout_cause(found.unannounced_layout)}};
  }

  void estimate_allowances() {
    std::set<Key> noisy;
    for (const auto& [position, ours] : undecided_) {
      for (const Event& event : diff_.rows[position].suspects) {
        if (!event.is_exact) noisy.insert(key_of(event, 0));
      }
    }
    Random random(1);
    const auto add_noise = [&](const Moment& moment) {
      if (noisy.contains(key_of(moment, 0)) && moment.failure == nullptr)
        attempt(
            [&] { disturb(sketch_of(subject_, moment, moment.inputs), moment.results, random); });
    };
    follow(add_noise, [&](const Moment& moment, Index position, const Found& found) {
      const auto ours = undecided_.find(position);
      if (ours == undecided_.end()) return;
      DiffRow& row = diff_.rows[position];
      row.estimated_allowance = allowance_for(moment.results[row.link.output], ours->second);
      decide(position, found, assess_row(moment, row, found.tensor, ours->second));
    });
    undecided_.clear();
  }

  void find_overlaps() {
    std::map<Index, Index> first_row_of;
    for (Index position : range(std::ssize(diff_.rows))) {
      DiffRow& row = diff_.rows[position];
      if (row.status != DiffRow::diverges) continue;
      for (const Event& event : row.suspects) {
        const Index first = first_row_of.try_emplace(event.number, position).first->second;
        if (first != position && !row.overlaps) row.overlaps = first;
      }
    }
  }

  void explain_divergences() {
    std::set<Index> explained;
    std::set<Index> wanted;
    for (Index position : range(std::ssize(diff_.rows))) {
      const DiffRow& row = diff_.rows[position];
      if (row.status != DiffRow::diverges || std::ssize(explained) == most_explained) continue;
      explained.insert(position);
      for (const Event& event : row.suspects) wanted.insert(event.number);
    }
    // A result that the device has given is not the one that later operators read.
    std::map<Index, Recorded> recorded;
    const auto record = [&](const Moment& moment) {
      if (wanted.contains(moment.number)) recorded.emplace(moment.number, Recording().add(moment));
    };
    follow(record, [&](const Moment& moment, Index position, const Found& found) {
      if (explained.contains(position)) explain_row(moment, diff_.rows[position], found, recorded);
    });
  }

  void explain_row(const Moment& moment, DiffRow& row, const Found& found,
                   const std::map<Index, Recorded>& recorded) const {
    const Tensor& ours = moment.results[row.link.output];
    const Assessment assessment = assess_row(moment, row, found.tensor, ours);
    if (assessment.passes) return;
    row.heat_maps = heat_maps_of(ours.type.shape, assessment.fails);

    // A mistake proves nothing unless it accounts for nearly all of the error.
    double allowance = row.estimated_allowance.value_or(0);
    if (!moment.is_exact && !row.estimated_allowance) {
      const Recorded noisy = Recording().add(moment);
      Random random(1);
      disturb(noisy.sketch(subject_), noisy.results, random);
      allowance = allowance_for(noisy.results[row.link.output], ours);
    }
    allowance = std::min(allowance, row.added.largest / 8);
    const auto are_close = [&](const Tensor& a, const Tensor& b) {
      return difference_of(a, b).largest <= allowance;
    };

    if (const auto layout =
            find_layout(found.tensor, [&](const Tensor& t) { return are_close(t, ours); }))
      row.causes.push_back({layout_cause(*layout)});
    if (row.causes.empty() && moment.computes() && !is_control_flow(moment.op()) &&
        row.link.output == 0) {
      Suspects suspects{subject_, {}, [&](const Tensor& t) { return are_close(found.tensor, t); }};
      for (const Event& event : row.suspects) {
        if (!is_control_flow(event.op())) suspects.events.push_back(&recorded.at(event.number));
      }
      for (Cause& cause : prove_causes(suspects)) row.causes.push_back(std::move(cause));
    }
    for (std::string& pattern : patterns_of(found.tensor, ours, assessment.fails))
      row.causes.push_back({std::move(pattern)});
  }

  const Subject& subject_;
  const DiffOptions& options_;
  DeviceTensors device_;
  Diff diff_;
  std::map<Key, Index> rows_;
  Index our_events_ = 0;
  std::vector<Followed> followed_;
  /// By row: our tensor from the device's earlier ones, where the allowance is yet to be estimated.
  std::map<Index, Tensor> undecided_;
};

}  // namespace

const DiffRow* Diff::first() const {
  const auto found = std::ranges::find(rows, DiffRow::diverges, &DiffRow::status);
  return found == rows.end() ? nullptr : &*found;
}

Index Diff::count(DiffRow::Status status) const {
  return std::ranges::count(rows, status, &DiffRow::status);
}

Diff diff(const Subject& subject, const DiffOptions& options) {
  return Comparison(subject, options).run();
}

}  // namespace tosaref
