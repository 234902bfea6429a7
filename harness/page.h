// What the commands write for a browser.
#pragma once

#include "schema/json.h"

namespace tosaref {

/// The page in the frame that all share, which gives it `pageData`. No name can close the script
/// element around the data.
std::string page_with(std::string_view page, const Json& data);

/// A number and a colour for some nodes, in the form of Model Explorer with its TOSA adapter.
class Overlay {
 public:
  void add(const std::string& region, Index node, double value, std::string_view colour);
  [[nodiscard]] std::string text() const { return indented_json(graphs_); }

 private:
  Json graphs_ = Json::object();
};

}  // namespace tosaref
