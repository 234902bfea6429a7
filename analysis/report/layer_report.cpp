#include "analysis/report/layer_report.h"

#include "embedded/analysis_page.h"
#include "harness/page.h"

namespace tosaref {
namespace {

constexpr std::array tone_names{"plain", "good", "doubtful", "bad"};
constexpr std::array tone_colours{"#e4e7ec", "#d9f0df", "#fde9b8", "#f97066"};

/// The titles, and then the cells of these layers. Columns without any text are left out.
struct Table {
  Table(const LayerReport& report, const std::vector<const Json*>& layers)
      : rows(layers.size() + 1) {
    for (const LayerReport::Column& column : report.columns) {
      std::vector<std::string> cells{column.title};
      for (const Json* layer : layers) cells.push_back(column.text(*layer));
      if (std::ranges::count(cells, "") == std::ssize(layers)) continue;
      for (Index i : range(std::ssize(cells))) rows[i].push_back(cells[i]);
      is_left_aligned.push_back(column.is_left_aligned);
    }
  }

  std::vector<std::vector<std::string>> rows;
  std::vector<bool> is_left_aligned;
};

std::string aligned(const Table& table) {
  std::vector<std::size_t> widths(table.is_left_aligned.size());
  for (const std::vector<std::string>& row : table.rows) {
    for (Index i : range(std::ssize(row))) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const std::vector<std::string>& row : table.rows) {
    for (Index i : range(std::ssize(row))) {
      text += table.is_left_aligned[i] ? fmt::format("{:<{}}  ", row[i], widths[i])
                                       : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

Json& LayerReport::add_layer(const Region& region, NodeId node, Tone layer_tone, bool is_listed) {
  tones_.push_back(layer_tone);
  is_listed_.push_back(is_listed);
  const Node& own = region.nodes[node];
  const Value& tensor = region.values[(own.outputs.empty() ? own.inputs : own.outputs).front()];
  json["layers"].push_back({{"region", region.name},
                            {"node", node},
                            {"operator", to_string(own.op)},
                            {"tensor", tensor.name},
                            {"type", to_string(tensor.type.dtype)},
                            {"shape", std::vector<Index>(tensor.type.shape)},
                            {"location", location_text(own.source, own.location)}});
  return json["layers"].back();
}

std::string LayerReport::text(bool lists_all) const {
  std::vector<const Json*> listed;
  for (Index i : range(std::ssize(is_listed_))) {
    if (lists_all || is_listed_[i]) listed.push_back(&json["layers"][i]);
  }
  std::string text = listed.empty() ? "" : aligned({*this, listed}) + "\n";
  for (const std::string& note : notes) text += note + "\n";
  return text + verdict + "\n";
}

std::string LayerReport::json_text() const { return indented_json(json); }

std::string LayerReport::html(const std::string& graph) const {
  std::vector<const Json*> layers;
  for (const Json& layer : json["layers"]) layers.push_back(&layer);
  const Table table(*this, layers);
  Json data{{"title", title},
            {"graph", graph},
            {"verdict", verdict},
            {"tone", tone_names[tone]},
            {"notes", notes},
            {"titles", table.rows.front()},
            {"left", table.is_left_aligned},
            {"plots", Json::array()},
            {"layers", json["layers"]}};
  for (const Plot& plot : plots)
    data["plots"].push_back(
        {{"title", plot.title}, {"caption", plot.caption}, {"series", plot.series}});
  for (Index i : range(std::ssize(layers))) {
    data["layers"][i].update({{"cells", table.rows[i + 1]},
                              {"tone", tone_names[tones_[i]]},
                              {"listed", bool{is_listed_[i]}}});
  }
  return page_with(embedded::analysis_page.front().text, data);
}

std::string LayerReport::overlay() const {
  Overlay overlay;
  for (Index i : range(std::ssize(tones_))) {
    const Json& layer = json["layers"][i];
    if (layer.contains(overlay_key) || tones_[i] > good)
      overlay.add(layer["region"], layer["node"], layer.value(overlay_key, 0.0),
                  tone_colours[tones_[i]]);
  }
  return overlay.text();
}

Json json_number(double number) {
  if (number == std::rint(number) && std::fabs(number) < 0x1p63)
    return static_cast<std::int64_t>(number);
  return std::isfinite(number) ? Json(number) : Json();
}

Json json_of(const Interval& interval) {
  if (interval.is_empty()) return {};
  const auto end = [](double number) {
    return std::isinf(number) ? Json(number > 0 ? "inf" : "-inf") : json_number(number);
  };
  return {{"least", end(interval.least)}, {"most", end(interval.most)}, {"nan", interval.has_nan}};
}

LayerReport::Column text_column(std::string title, const std::string& key) {
  return {std::move(title), [key](const Json& layer) { return printable(layer.value(key, "")); },
          true};
}

LayerReport::Column range_column(std::string title, const std::string& key) {
  return {std::move(title), [key](const Json& layer) {
            const Json ends = layer.value(key, Json());
            if (ends.is_null()) return std::string();
            const auto end = [&](const char* name) {
              return ends[name].is_number() ? ends[name].get<double>()
                     : ends[name] == "inf"  ? unbounded
                                            : -unbounded;
            };
            return to_string(Interval{end("least"), end("most"), ends["nan"]});
          }};
}

LayerReport::Column number_column(std::string title, const std::string& key,
                                  const std::function<std::string(double)>& format) {
  return {std::move(title), [key, format](const Json& layer) {
            if (!layer.contains(key)) return std::string();
            return format ? format(layer[key]) : layer[key].dump();
          }};
}

}  // namespace tosaref
