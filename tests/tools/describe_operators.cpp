// Prints the signatures of all operators as JSON, for scripts/compare_with_spec.py.

#include "core/text.h"
#include "ops/operator.h"
#include "schema/json.h"

namespace {

using namespace tosaref;

Json json_of(const Versions& versions) {
  return {{"added", to_string(versions.added)}, {"is_removed", versions.is_removed()}};
}

Json json_of(const std::vector<Argument>& arguments) {
  Json list = Json::array();
  for (const Argument& each : arguments) {
    const Ranks ranks = each.ranks;
    list.push_back({{"name", each.name},
                    {"column", each.type.column},
                    {"type", each.type.fixed == DType::Unknown ? "" : to_string(each.type.fixed)},
                    {"is_unscaled", each.type.is_unscaled},
                    {"least_rank", ranks.least},
                    {"most_rank", ranks.most == any_rank.most ? Json() : Json(ranks.most)},
                    {"rank_in_1_0", each.ranks_in_1_0 ? Json(each.ranks_in_1_0->least) : Json()},
                    {"is_list", each.is_list},
                    {"is_optional", each.is_optional},
                    {"is_scalar", each.is_scalar},
                    {"is_constant", each.is_constant}});
  }
  return list;
}

/// Each smallest set of a profile and extensions that has the row.
Json devices_for(Features needs) {
  Json devices = Json::array();
  for (const Features profile : {pro_int, pro_fp}) {
    const Features device = implied_by(needs) | profile;
    if ((device & any_profile) == profile && unmet(needs, device).empty())
      devices.push_back(names_of(device));
  }
  return devices;
}

Json json_of(const Operator& definition) {
  Json json{{"versions", json_of(definition.versions)},
            {"inputs", json_of(definition.inputs)},
            {"outputs", json_of(definition.outputs)},
            {"attributes", Json::array()},
            {"rows", Json::array()}};
  for (const AttributeUse& each : definition.attributes)
    json["attributes"].push_back(
        {{"name", each.name}, {"length", each.length}, {"versions", json_of(each.versions)}});
  for (const TypeRow& row : definition.rows) {
    Json types = Json::object();
    for (Index i : range(std::ssize(definition.columns))) {
      if (row.types[i] != DType::Unknown)
        types[std::string(definition.columns[i])] = to_string(row.types[i]);
    }
    json["rows"].push_back(
        {{"types", types},
         {"versions", json_of(row.versions)},
         {"devices", devices_for(row.needs)},
         {"draft_devices",
          row.draft_profile.empty() ? Json::array() : devices_for(row.draft_profile)}});
  }
  return json;
}

}  // namespace

int main() {
  Json operators;
  for (const Op op : all_operators())
    operators[std::string(to_string(op))] = json_of(*find_operator(op));
  fmt::print("{}\n", operators.dump());
}
