// What `prove` and `stats` both write: a row for each layer, as a table, JSON, a page or an
// overlay.
#pragma once

#include "analysis/interval.h"
#include "core/graph.h"
#include "schema/json.h"

namespace tosaref {

struct LayerReport {
  struct Column {
    std::string title;
    /// The cell of a layer. A column is left out if all are empty.
    std::function<std::string(const Json& layer)> text;
    bool is_left_aligned = false;
  };

  /// Bars along the network. Each series is a key of the layers, and is drawn over those before it.
  struct Plot {
    std::string title;
    std::string caption;
    std::vector<std::pair<std::string, std::string>> series;  ///< keys and labels
  };

  /// How a layer or a verdict is coloured.
  enum Tone { plain, good, doubtful, bad };

  /// Starts a layer's entry, with what identifies it.
  Json& add_layer(const Region& region, NodeId node, Tone tone, bool is_listed);

  /// The layers that are listed, or all of them, and then the notes and the verdict.
  [[nodiscard]] std::string text(bool lists_all) const;
  [[nodiscard]] std::string json_text() const;
  [[nodiscard]] std::string html(const std::string& graph) const;
  /// Node data for Model Explorer.
  [[nodiscard]] std::string overlay() const;

  std::string title;
  Json json;  ///< it ends with "layers"
  std::vector<Column> columns;
  std::vector<Plot> plots;
  std::vector<std::string> notes;
  std::string verdict;
  Tone tone = plain;
  std::string overlay_key;

 private:
  std::vector<Tone> tones_;
  std::vector<bool> is_listed_;
};

/// An integer where it is one. An infinity is null.
Json json_number(double number);
/// With "least", "most" and "nan". An empty one is null.
Json json_of(const Interval& interval);

// Columns that show one key.
LayerReport::Column text_column(std::string title, const std::string& key);
LayerReport::Column range_column(std::string title, const std::string& key);
LayerReport::Column number_column(std::string title, const std::string& key,
                                  const std::function<std::string(double)>& format = {});

}  // namespace tosaref
