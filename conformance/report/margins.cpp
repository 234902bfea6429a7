#include "conformance/report/margins.h"

#include <cmath>
#include <map>

#include "conformance/data/dot_product.h"

namespace tosaref {
namespace {

using Shares = std::array<std::optional<double>, dot_product_sets>;

std::map<std::pair<std::string, std::string>, Shares> shares_of(const Results& results) {
  std::map<std::pair<std::string, std::string>, Shares> rows;
  for (const TestResult& test : results.tests) {
    if (!test.margin || test.margin->data_set < 0 || test.margin->data_set >= dot_product_sets)
      continue;
    std::optional<double>& worst = rows[{test.op, test.row}][test.margin->data_set];
    worst = std::max(worst.value_or(0), test.margin->used);
  }
  return rows;
}

std::string share_text(const std::optional<double>& share) {
  if (!share) return "";
  return *share >= 100 ? ">9999%" : fmt::format("{:.1f}%", 100 * *share);
}

}  // namespace

Json margins_json(const Results& results) {
  Json json = Json::array();
  for (const auto& [name, shares] : shares_of(results)) {
    Json used = Json::array();
    for (const std::optional<double>& share : shares) used.push_back(share_text(share));
    json.push_back({{"operator", name.first}, {"row", name.second}, {"used", used}});
  }
  return json;
}

std::string margins_text(const Results& results) {
  std::string text;
  for (const auto& [name, shares] : shares_of(results)) {
    text += fmt::format("{:<52}", printable(name.first + " " + name.second));
    for (const std::optional<double>& share : shares)
      text += fmt::format("{:>8}", share_text(share));
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  if (text.empty()) return text;
  std::string heading = fmt::format("{:<52}", "The share of the bounds that is used, by data set");
  for (Index set : range(dot_product_sets)) heading += fmt::format("{:>8}", set);
  return heading + "\n" + text;
}

}  // namespace tosaref
