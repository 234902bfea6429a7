#include "debug/diff/diff_reports.h"

#include <cmath>

#include "embedded/diff_page.h"
#include "harness/page.h"

namespace tosaref {
namespace {

constexpr std::array status_names{"equal", "inherited", "tolerated", "diverges", "not judged"};
constexpr Index most_detailed = 10;

std::string operator_name(const Event& event) {
  return event.is_input() ? "input" : std::string(to_string(event.op()));
}

std::string location_of(const Event& event) {
  if (event.is_input()) return "";
  const Node& node = event.region->nodes[event.node];
  return location_text(node.source, node.location);
}

std::string tensor_name(const Event& event, Index output) {
  const Index iteration = event.iterations[output];
  return quote(event.output(output).name) +
         (iteration > 0 ? fmt::format(" in iteration {}", iteration) : "");
}

std::string cause_text(const Diff& diff, const DiffRow& row, const Cause& cause) {
  if (!cause.event || row.suspects.size() == 1) return cause.text;
  const Event& event = diff.events[*cause.event];
  return fmt::format("{}, in the {} that gives {}", cause.text, event.op(), tensor_name(event, 0));
}

std::string error_text(double error, const TensorType& type) {
  return is_floating_point(type.dtype) ? fmt::format("{:.4g}", error) : fmt::format("{}", error);
}

std::string difference_text(const Difference& difference, const TensorType& type) {
  if (difference.count == 0) return "none";
  return fmt::format("{} of {}, by up to {}", difference.count,
                     counted(type.shape.count(), "element"), error_text(difference.largest, type));
}

std::string divergence_text(const Diff& diff, const DiffRow& row) {
  const TensorType& type = row.value().type;
  std::string text =
      fmt::format("{} divergence: {}{}\n", &row == diff.first() ? "First" : "Next",
                  row.suspects.size() > 1 ? "at or before " : "", describe(row.event));
  const auto add = [&](std::string_view label, const std::string& content) {
    if (!content.empty()) text += fmt::format("  {:<9} {}\n", label, content);
  };
  add("tensor", fmt::format("{} {}", tensor_name(row.event, row.link.output), type));
  add("source", printable(location_of(row.event)));
  add("file", printable(row.file.string()));
  if (row.suspects.size() > 1) {
    add("range", fmt::format("{} operators, whose other results the device does not give:",
                             row.suspects.size()));
    const Index size = std::ssize(row.suspects);
    for (Index i : range(size)) {
      const Event& event = diff.events[row.suspects[i]];
      if (i < 6 || i >= size - 6)
        add("", fmt::format("  {} {}", event.op(), tensor_name(event, 0)));
      if (i == 6 && size > 12) add("", "  ...");
    }
  }
  if (row.overlaps) {
    const DiffRow& other = diff.rows[*row.overlaps];
    add("overlap", fmt::format("with the range of {}, so it may be the same fault",
                               tensor_name(other.event, other.link.output)));
  }
  add("adds", difference_text(row.added, type));
  if (row.total.count != row.added.count || row.total.largest != row.added.largest)
    add("in all", difference_text(row.total, type));
  if (row.estimated_allowance)
    add("allowed",
        fmt::format("about {:.3g}, an estimate for the whole range", *row.estimated_allowance));
  for (const Cause& cause : row.causes) add("cause", cause_text(diff, row, cause));
  return text + indented(row.details, "    ") + "\n";
}

std::string table_text(const Diff& diff, bool lists_all) {
  constexpr Index most_listed = 20;
  std::string text;
  const auto add = [&](const auto&... cells) {
    text += fmt::format("  {:<10} {:<17} {:>9} {:>10} {:>9} {:>10}  {}\n", cells...);
  };
  const DiffRow* first = diff.first();
  Index listed = 0;
  Index left_out = 0;
  for (const DiffRow& row : diff.rows) {
    const bool is_news = row.status == DiffRow::diverges || row.status == DiffRow::not_judged;
    if (!lists_all && (row.status == DiffRow::equal || first == nullptr) && !is_news) continue;
    if (!lists_all && (listed >= most_listed || (!is_news && &row < first))) {
      ++left_out;
      continue;
    }
    if (listed++ == 0) add("", "operator", "differ", "by up to", "added", "by up to", "tensor");
    add(status_names[row.status], operator_name(row.event), row.total.count,
        error_text(row.total.largest, row.value().type), row.added.count,
        error_text(row.added.largest, row.value().type), tensor_name(row.event, row.link.output));
  }
  if (left_out > 0) text += fmt::format("  {} more differ; --all lists every tensor\n", left_out);
  return text.empty() ? text : text + "\n";
}

/// A wide tolerance can hide a fault, which then stands out here.
std::string largest_tolerated_text(const Diff& diff) {
  const auto tolerated = [](const DiffRow& row) {
    return row.status == DiffRow::tolerated ? row.added.relative : -1;
  };
  const DiffRow& row = *std::ranges::max_element(diff.rows, {}, tolerated);
  if (tolerated(row) < 0) return "";
  return fmt::format(
      "The largest tolerated error is {:.2g} of the RMS value, in the {} that gives {}{}\n",
      row.added.relative, operator_name(row.event), tensor_name(row.event, row.link.output),
      row.estimated_allowance ? ", under an estimated allowance" : "");
}

std::string warnings_text(const Diff& diff) {
  std::string text;
  Index count = 0;
  for (const DiffRow& row : diff.rows) {
    if (row.warnings.empty() || count++ >= most_detailed) continue;
    text += fmt::format("warning: {} from {} is legal, but its error is systematic\n",
                        tensor_name(row.event, row.link.output), describe(row.event));
    for (const std::string& warning : row.warnings) text += fmt::format("  {}\n", warning);
    text += "\n";
  }
  return count > most_detailed ? text + fmt::format("{} more have warnings; --json lists all\n\n",
                                                    count - most_detailed)
                               : text;
}

std::string summary_of(const Diff& diff) {
  std::string text = fmt::format("{} compared:", counted(std::ssize(diff.rows), "tensor"));
  for (Index status : range(std::ssize(status_names))) {
    if (const Index count = diff.count(static_cast<DiffRow::Status>(status)); count > 0) {
      text += fmt::format("{} {} {}", text.back() == ':' ? "" : ",", count,
                          status == DiffRow::diverges ? "divergent" : status_names[status]);
    }
  }
  return text + fmt::format(". The graph computes {}.", diff.computed);
}

/// An infinite error becomes null.
Json json_of(const Difference& difference) {
  return {{"elements", difference.count},
          {"largest", difference.largest},
          {"relative", difference.relative}};
}

Json json_of(const Event& event, Index output) {
  return {{"tensor", event.output(output).name},   {"operator", operator_name(event)},
          {"region", event.region->name},          {"node", event.node},
          {"iteration", event.iterations[output]}, {"location", location_of(event)}};
}

Json json_of(const Diff& diff, const DiffRow& row, bool has_heat_maps) {
  Json json = json_of(row.event, row.link.output);
  json.update({{"type", to_string(row.value().type.dtype)},
               {"shape", std::vector<Index>(row.value().type.shape)},
               {"file", row.file.string()},
               {"status", status_names[row.status]},
               {"total", json_of(row.total)},
               {"added", json_of(row.added)}});
  if (row.estimated_allowance) json["estimated_allowance"] = *row.estimated_allowance;
  if (!row.warnings.empty()) json["warnings"] = row.warnings;
  if (!row.details.empty()) json["details"] = row.details;
  if (row.status != DiffRow::diverges) return json;

  json["range"] = json["causes"] = Json::array();
  for (const Index event : row.suspects) json["range"].push_back(json_of(diff.events[event], 0));
  for (const Cause& cause : row.causes) json["causes"].push_back(cause_text(diff, row, cause));
  if (row.overlaps) json["overlaps"] = diff.rows[*row.overlaps].value().name;
  for (const HeatMap& map : has_heat_maps ? row.heat_maps : std::vector<HeatMap>{}) {
    // In thousandths, of which any failure gets at least one.
    Json cells = Json::array();
    for (const std::vector<double>& line : map.cells) {
      cells.push_back(Json::array());
      for (const double share : line)
        cells.back().push_back(static_cast<int>(std::ceil(1000 * share)));
    }
    json["heat_maps"].push_back({{"rows", map.rows},
                                 {"columns", map.columns},
                                 {"row_count", map.row_count},
                                 {"column_count", map.column_count},
                                 {"cells", cells}});
  }
  return json;
}

Json json_of(const Diff& diff, bool has_heat_maps) {
  Json json{{"format", "tosaref-diff"},
            {"version", 2},
            {"first", diff.first() == nullptr ? Json() : json_of(diff, *diff.first(), false)},
            {"divergences", diff.count(DiffRow::diverges)},
            {"computed", diff.computed},
            {"unused_files", diff.unused_files},
            {"tensors", Json::array()}};
  for (const DiffRow& row : diff.rows) json["tensors"].push_back(json_of(diff, row, has_heat_maps));
  return json;
}

}  // namespace

std::string diff_text(const Diff& diff, bool lists_all) {
  std::string text;
  if (diff.first() == nullptr) {
    text = diff.count(DiffRow::not_judged) == 0
               ? "No divergence.\n\n"
               : "Undecided: for some tensors, the device's earlier ones give no defined result, "
                 "or are too few to judge by.\n\n";
  }
  Index detailed = 0;
  for (const DiffRow& row : diff.rows) {
    if (row.status == DiffRow::diverges && detailed++ < most_detailed)
      text += divergence_text(diff, row);
  }
  text += warnings_text(diff) + table_text(diff, lists_all) + summary_of(diff) + "\n" +
          largest_tolerated_text(diff);
  if (!diff.unused_files.empty())
    text += fmt::format("These files match no tensor: {}\n", quote_list(diff.unused_files));
  return text;
}

std::string diff_json(const Diff& diff) { return indented_json(json_of(diff, false)); }

std::string diff_html(const Diff& diff, const std::string& title) {
  Json data = json_of(diff, true);
  data["title"] = title;
  data["summary"] = summary_of(diff);
  data["warnings"] = warnings_text(diff);
  return page_with(embedded::diff_page.front().text, data);
}

std::string diff_overlay(const Diff& diff) {
  constexpr std::array colours{"#d9f0df", "#fde9b8", "#d6e6fb", "#f97066", "#e4e7ec"};
  std::map<std::pair<const Region*, NodeId>, const DiffRow*> worst;
  for (const DiffRow& row : diff.rows) {
    if (row.event.is_input()) continue;
    // A node in a loop shows the iteration that diverges first, or else its last.
    const DiffRow*& shown = worst[{row.event.region, row.event.node}];
    if (shown == nullptr || shown->status != DiffRow::diverges) shown = &row;
  }
  Overlay overlay;
  for (const auto& [place, row] : worst) {
    overlay.add(place.first->name, place.second,
                std::isinf(row->total.largest) ? Difference::most_relative : row->total.relative,
                colours[row->status]);
  }
  return overlay.text();
}

}  // namespace tosaref
