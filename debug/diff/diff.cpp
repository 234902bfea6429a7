// The graph runs up to four times:
//
// 1. As it is. That gives each tensor's whole error, and is all that a bit-exact device needs.
// 2. With the device's tensors in place of ours, which leaves only the error that each one adds.
// 3. The same with noise, to estimate an allowance where several inexact operators lie between two.
// 4. The same as 2, keeping the operands of the suspects, on which the usual mistakes are tried.

#include "debug/diff/diff.h"

#include "debug/diff/assessment.h"
#include "debug/diff/device_tensors.h"
#include "debug/diff/history.h"
#include "reference_model/plan/datapath_entries.h"
#include "schema/descriptor/test_meta.h"
#include "verif/graph_judge.h"

namespace tosaref {
namespace {

constexpr Rule has_tensors{Verdict::not_run, "diff.tensors",
                           "files named after the graph's tensors, as --dump_dir names them, or "
                           "a --map that says which is which"};

constexpr Index most_explained = 10;

void blame_layout(DiffRow& row, const std::string& name) {
  row.causes.push_back({fmt::format("equal if the device's tensor is {}", name)});
  row.details += "If the device is meant to store it so, give its layout in a --map.\n";
}

class Differ {
 public:
  Differ(const Subject& subject, const DiffOptions& options)
      : subject_(subject), options_(options), device_(subject, options.device_dir, options.map) {}

  Diff run() {
    compare_with_ours();
    diff_.unused_files = device_.unused_files();
    if (diff_.count(DiffRow::not_judged) == 0) {
      require_computed_tensor();
      return std::move(diff_);
    }
    find_added_errors();
    if (!undecided_.empty()) estimate_allowances();
    if (!after_inexact_.empty()) judge_as_a_whole();
    find_ranges();
    if (diff_.first() != nullptr) explain_divergences();
    diff_.events = std::move(history_.events);
    return std::move(diff_);
  }

 private:
  /// The same in every run, even if the device's tensors lead along another path.
  using Key = std::pair<const Value*, Index>;
  using Found = DeviceTensors::Found;

  static Key key_of(const Event& event, Index output) {
    return {&event.output(output), event.iterations[output]};
  }

  void compare_with_ours() {
    walk(subject_, [&](const Moment& moment) {
      if (moment.failure != nullptr) throw Failure(*moment.failure);
      ++our_events_;
      for (Index i : range(std::ssize(moment.results))) {
        if (moment.computes()) ++diff_.computed;
        if (const std::optional<Found> found = device_.read(moment, i)) add_row(moment, i, *found);
      }
      return true;
    });
  }

  void add_row(const Moment& moment, Index output, const Found& found) {
    DiffRow row{.link = {moment.number, output}, .file = found.file, .event = moment};
    row.total = difference_of(found.tensor, moment.results[output]);
    if (row.total.count > 0 || !found.unannounced_layout.empty()) row.status = DiffRow::not_judged;
    rows_[key_of(moment, output)] = std::ssize(diff_.rows);
    diff_.rows.push_back(std::move(row));
  }

  void require_computed_tensor() const {
    const std::vector<const Value*> listed = subject_.model.outputs();
    const std::set<const Value*> outputs(listed.begin(), listed.end());
    const auto tells_something = [&](const DiffRow& row) {
      return row.event.computes() || outputs.contains(&row.value());
    };
    if (std::ranges::any_of(diff_.rows, tells_something)) return;
    concerning_file(options_.device_dir, [&] {
      fail(has_tensors, "no tensor that the graph computes among these files: {}",
           quote_list(diff_.unused_files));
    });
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
        if (is_constant_node(moment.op())) continue;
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

  [[nodiscard]] LoneOperator alone(const Moment& moment) const {
    return tosaref::alone(subject_, moment, moment.inputs);
  }

  void find_added_errors() {
    const auto remember = [&](const Moment& moment) {
      std::vector<bool> is_given;
      for (Index i : range(std::ssize(moment.results)))
        is_given.push_back(rows_.contains(key_of(moment, i)));
      const bool is_approximate = !moment.is_exact && !is_correctly_rounded(alone(moment));
      history_.add(moment, is_given, is_approximate, moment.failure != nullptr);
    };
    follow(remember, [&](const Moment& moment, Index position, const Found& found) {
      if (diff_.rows[position].status == DiffRow::not_judged) judge_row(moment, position, found);
    });
  }

  void judge_row(const Moment& moment, Index position, const Found& found) {
    DiffRow& row = diff_.rows[position];
    const Tensor& ours = moment.results[row.link.output];
    const History::Undumped& undumped = history_.undumped_before(moment.number);
    row.link.event = moment.number;
    if (moment.failure != nullptr) row.details = to_string(moment.failure->diagnostics.front());
    if (moment.failure != nullptr || undumped.any_undefined) return;

    row.added = difference_of(found.tensor, ours);
    // Even correctly rounded floats can differ when a device fuses operators. That is too little to
    // excuse a wrong integer result.
    const bool needs_estimate =
        is_floating_point(ours.type.dtype) ? undumped.any_inexact : undumped.any_approximate;
    if (undumped.any_inexact && found.unannounced_layout.empty()) after_inexact_.insert(position);
    if (row.added.count == 0 && found.unannounced_layout.empty()) {
      row.status = DiffRow::inherited;
    } else if (needs_estimate) {
      undecided_[position] = ours.copy();
    } else {
      decide(row, found, assess_row(moment, position, found.tensor));
      if (row.status == DiffRow::tolerated && !moment.is_exact)
        row.warnings =
            systematic_errors(alone(moment), found.tensor, moment.results, row.link.output);
    }
    if (row.status == DiffRow::diverges && is_constant_node(moment.op()))
      history_.mark_wrong_constant(moment.number);
    if (row.status == DiffRow::diverges && divergences_++ < most_explained)
      explain_if_alone(moment, position, found.tensor);
  }

  /// An operator that is its own whole range needs no further run.
  void explain_if_alone(const Moment& moment, Index position, const Tensor& found) {
    std::set<Index> listed;
    const std::vector<Index> suspects = history_.range_of(moment.number, listed);
    if (suspects != std::vector{moment.number}) return;
    diff_.rows[position].suspects = suspects;
    explain_row(moment, position, found, {{moment.number, Recording().add(moment)}});
    explained_.insert(position);
  }

  /// A device that gives its outputs and nothing else gets the verdicts that `conform` would give
  /// it.
  void judge_as_a_whole() {
    std::vector<const Value*> outputs = subject_.model.outputs();
    std::ranges::sort(outputs);
    outputs.erase(std::ranges::unique(outputs).begin(), outputs.end());
    std::vector<Tensor> results(outputs.size());
    std::vector<Index> positions(outputs.size());
    for (Index position : range(std::ssize(diff_.rows))) {
      const DiffRow& row = diff_.rows[position];
      const Index output = std::ranges::find(outputs, &row.value()) - outputs.begin();
      if (output == std::ssize(outputs) && !row.event.computes() && row.status == DiffRow::equal)
        continue;
      if (output == std::ssize(outputs) || row.value().is_variable) return;
      results[output] = device_.read(row.event, row.link.output).value().tensor;
      positions[output] = position;
    }
    if (std::ranges::any_of(results, [](const Tensor& each) { return each.data.empty(); })) return;

    Trial trial{subject_.graph(), subject_.model.options(), subject_.inputs};
    trial.options.outputs = names_of(outputs);
    if (subject_.loads_variables)
      trial.prepare = [&](const Model& model, Session& session) {
        subject_.files.load_variables(model, session);
      };
    GraphJudge judge(trial);
    for (Index output : range(std::ssize(outputs))) {
      DiffRow& row = diff_.rows[positions[output]];
      if (!after_inexact_.contains(positions[output]) || row.status == DiffRow::inherited) continue;
      const Assessment assessment = judge.judge(results, output);
      row.status = assessment.passes ? DiffRow::tolerated : DiffRow::diverges;
      row.details = assessment.text;
    }
  }

  /// The descriptor's stock terms hold for the graph's outputs.
  [[nodiscard]] StockTerms terms_for(const LoneOperator& lone, const Value& value) {
    if (!meta_) {
      meta_.emplace();
      attempt([&] { meta_ = read_test_meta(subject_.files.descriptor_path); });
    }
    return stock_terms(lone, *meta_, value.name).value_or(StockTerms{});
  }

  [[nodiscard]] Assessment assess_row(const Moment& moment, Index position, const Tensor& found) {
    const Index output = diff_.rows[position].link.output;
    const Tensor& ours = moment.results[output];
    if (const auto estimate = allowances_.find(position); estimate != allowances_.end())
      return estimate->second.judge(found, ours);
    if (!moment.computes() || is_control_flow(moment.op())) return judge(found, ours, {}, {});
    if (is_on_datapath(subject_.model.options(), *moment.region, moment.region->nodes[moment.node]))
      return compare_bits(found, ours);

    const LoneOperator lone = alone(moment);
    std::vector<Tensor> given(moment.results.size());
    if (lone.definition().gives(Role::scale) && given.size() == 2)
      given[1] = device_.read(moment, 1).value_or(Found{}).tensor;
    given[output] = found;
    return assess(lone, given, moment.results, output, terms_for(lone, moment.output(output)));
  }

  static void decide(DiffRow& row, const Found& found, Assessment assessment) {
    const bool is_in_order = found.unannounced_layout.empty();
    row.status = assessment.passes && is_in_order ? DiffRow::tolerated : DiffRow::diverges;
    row.details = std::move(assessment.text);
    if (!is_in_order) blame_layout(row, found.unannounced_layout);
    if (!is_in_order && !assessment.passes) row.causes.clear();
  }

  void estimate_allowances() {
    std::set<Key> noisy;
    std::set<Index> listed;
    for (const auto& [position, ours] : undecided_) {
      for (const Index event : history_.range_of(diff_.rows[position].link.event, listed)) {
        if (!history_.events[event].is_exact) noisy.insert(key_of(history_.events[event], 0));
      }
    }
    Random random(1);
    const auto add_noise = [&](const Moment& moment) {
      if (noisy.contains(key_of(moment, 0)) && moment.failure == nullptr)
        attempt([&] { Noise(alone(moment), moment.results).add_to(moment.results, random); });
    };
    follow(add_noise, [&](const Moment& moment, Index position, const Found& found) {
      const auto ours = undecided_.find(position);
      if (ours == undecided_.end()) return;
      DiffRow& row = diff_.rows[position];
      Allowance allowance(ours->second, {moment.results[row.link.output]});
      row.estimated_allowance = allowance.typical();
      decide(row, found, allowance.judge(found.tensor, ours->second));
      // Behind a cast to a few bits, the allowance can be as large as the values themselves.
      if (row.status == DiffRow::tolerated && is_floating_point(found.tensor.type.dtype) &&
          row.added.relative > 0.25) {
        row.status = DiffRow::not_judged;
        row.details = "The allowance is too wide to tell. Dump the tensors before this one.\n";
      }
      if (row.status == DiffRow::diverges && std::ssize(allowances_) < most_explained)
        allowances_.emplace(position, std::move(allowance));
      undecided_.erase(ours);
    });
  }

  void find_ranges() {
    std::set<Index> listed;
    std::map<Index, Index> first_row_of;
    for (Index position : range(std::ssize(diff_.rows))) {
      DiffRow& row = diff_.rows[position];
      if (row.status != DiffRow::diverges) continue;
      row.suspects = history_.range_of(row.link.event, listed);
      for (const Index event : row.suspects) {
        const Index first = first_row_of.try_emplace(event, position).first->second;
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
      if (!explained_.contains(position)) wanted.insert(row.suspects.begin(), row.suspects.end());
    }
    std::erase_if(explained, [&](Index position) { return explained_.contains(position); });
    if (explained.empty()) return;
    // Each suspect keeps copies of its own inputs, because the device's tensors replace our
    // results.
    std::map<Index, Recorded> recorded;
    const auto record = [&](const Moment& moment) {
      if (wanted.contains(moment.number)) recorded.emplace(moment.number, Recording().add(moment));
    };
    follow(record, [&](const Moment& moment, Index position, const Found& found) {
      if (explained.contains(position)) explain_row(moment, position, found.tensor, recorded);
    });
  }

  /// Empty for a tensor that no float operator has rounded.
  [[nodiscard]] std::optional<Allowance> rounding_of_row(const Moment& moment,
                                                         Index position) const {
    const Index output = diff_.rows[position].link.output;
    if (!is_floating_point(moment.results[output].type.dtype)) return std::nullopt;
    if (allowances_.contains(position)) return allowances_.at(position);
    if (moment.is_exact) return std::nullopt;
    return rounding_in(alone(moment), moment.results, output);
  }

  void explain_row(const Moment& moment, Index position, const Tensor& found,
                   const std::map<Index, Recorded>& recorded) {
    DiffRow& row = diff_.rows[position];
    const Tensor& ours = moment.results[row.link.output];
    Assessment assessment = assess_row(moment, position, found);
    if (assessment.passes) return;
    const std::optional<Allowance> rounding = rounding_of_row(moment, position);
    if (rounding) {
      if (Assessment closer = rounding->judge(found, ours); !closer.passes)
        assessment = std::move(closer);
    }
    row.heat_maps = heat_maps_of(ours.type.shape, assessment.fails);

    // A mistake proves nothing unless it accounts for nearly all of the error.
    const auto are_alike = [&](const Tensor& device, const Tensor& mistaken) {
      const Difference rest = difference_of(device, mistaken);
      return rest.largest == 0 || (rounding && rest.relative < row.added.relative / 16 &&
                                   rounding->judge(device, mistaken).passes());
    };
    for (const Layout& layout : other_layouts(found.type.shape)) {
      if (row.causes.empty() && row.added.largest > 0 &&
          are_alike(layout.undo(found.data, found.type), ours))
        blame_layout(row, layout.name);
    }
    if (row.causes.empty() && moment.computes() && !is_control_flow(moment.op()) &&
        row.link.output == 0 && row.added.largest > 0) {
      Suspects suspects{
          subject_, {}, [&](const Tensor& mistaken) { return are_alike(found, mistaken); }, found};
      for (const Index event : row.suspects) {
        if (!is_control_flow(recorded.at(event).op()))
          suspects.events.push_back(&recorded.at(event));
      }
      row.causes = prove_causes(suspects);
    }
    for (std::string& pattern : patterns_of(found, ours, assessment.fails))
      row.causes.push_back({std::move(pattern)});
  }

  const Subject& subject_;
  const DiffOptions& options_;
  DeviceTensors device_;
  Diff diff_;
  std::map<Key, Index> rows_;
  Index our_events_ = 0;
  History history_;
  std::optional<TestMeta> meta_;
  std::set<Index>
      after_inexact_;  ///< the rows behind an inexact result that the device does not give
  Index divergences_ = 0;
  std::set<Index> explained_;  ///< in the second run
  /// By row: our tensor from the device's earlier ones, where the allowance is yet to be estimated.
  std::map<Index, Tensor> undecided_;
  std::map<Index, Allowance> allowances_;  ///< by row, for the first that diverge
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
  return Differ(subject, options).run();
}

}  // namespace tosaref
