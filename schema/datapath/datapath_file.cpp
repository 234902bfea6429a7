#include "schema/datapath/datapath_file.h"

#include <fmt/format.h>

#include <bit>

#include "embedded/datapath_presets.h"
#include "schema/datapath/strict_object.h"

namespace tosaref {
namespace {

constexpr std::string_view datapath_format = "tosaref-datapath";
constexpr Rule datapath_exists{Verdict::not_run, "datapath.name",
                               "a preset, or the path of a JSON file"};

using Words = StrictObject::Words;
constexpr auto axis_names =
    std::to_array<std::string_view>({"depth", "height", "width", "channel"});
constexpr auto join_names = std::to_array<std::string_view>({"sequential", "tree", "halves"});
constexpr auto product_names = std::to_array<std::string_view>({"rounded", "fused", "aligned"});
constexpr auto rounding_names =
    std::to_array<std::string_view>({"nearest_even", "toward_zero", "nearest_away", "up", "down"});
constexpr auto overflow_names =
    std::to_array<std::string_view>({"ieee", "infinity", "saturate", "wrap"});
constexpr auto integer_overflow_names = std::to_array<std::string_view>({"wrap", "saturate"});
constexpr auto bias_names = std::to_array<std::string_view>({"after_rounding", "last", "first"});
constexpr auto padding_names = std::to_array<std::string_view>({"skipped", "multiplied"});
constexpr auto nan_names = std::to_array<std::string_view>({"quiet", "all_ones"});
constexpr auto format_names = std::to_array<std::string_view>({"fp32", "fp16", "bf16"});
constexpr std::array named_formats{fp32_format, fp16_format, bf16_format};

constexpr std::array<std::pair<std::string_view, bool SumPath::Flush::*>, 4> flush_places{
    {{"inputs", &SumPath::Flush::inputs},
     {"products", &SumPath::Flush::products},
     {"sums", &SumPath::Flush::sums},
     {"output", &SumPath::Flush::output}}};
constexpr std::array<std::pair<const char*, std::vector<DType> RowFilter::*>, 4> type_keys{
    {{"input", &RowFilter::input},
     {"weight", &RowFilter::weight},
     {"acc_type", &RowFilter::acc_type},
     {"output", &RowFilter::output}}};

RowFilter filter_from(StrictObject& entry, bool is_of_sums) {
  RowFilter rows;
  for (const std::string& name : entry.texts("operators")) {
    if (rows.operators.emplace_back(parse_op(upper_case(name))) == Op::UNKNOWN)
      entry.refuse("operators", fmt::format("a list of operators, such as {}",
                                            is_of_sums ? "CONV2D and MATMUL" : "ADD and MUL"));
  }
  for (const auto& [key, member] : type_keys) {
    if (!is_of_sums && member != &RowFilter::input && member != &RowFilter::output) continue;
    for (const std::string& name : entry.texts(key)) {
      if (!is_supported((rows.*member).emplace_back(parse_dtype(name))))
        entry.refuse(key, "an element type, such as bf16, fp8e4m3 or int8, or a list of them");
    }
  }
  return rows;
}

SumPath::Flush flush_from(StrictObject& entry, const std::vector<std::string_view>& legal) {
  SumPath::Flush flush;
  for (const std::string& place : entry.texts("flush")) {
    if (std::ranges::count(legal, place) == 0)
      entry.refuse("flush", "a list of " + StrictObject::listed(legal));
    for (const auto& [name, member] : flush_places) flush.*member |= name == place;
  }
  return flush;
}

std::optional<FloatFormat> format_from(StrictObject& parent, const std::string& key) {
  const Json* given = parent.find(key);
  if (given == nullptr) return {};
  if (!given->is_object()) {
    const auto name =
        std::ranges::find(format_names, given->is_string() ? given->get<std::string>() : "");
    if (name == format_names.end())
      parent.refuse(key, "fp32, fp16, bf16, or an object with exponent_bits and fraction_bits");
    return named_formats[name - format_names.begin()];
  }
  StrictObject bits = parent.object(key);
  const FloatFormat format{
      static_cast<int>(bits.number("exponent_bits", 2, 9)),
      static_cast<int>(bits.number("fraction_bits", 1, SumPath::most_fraction_bits))};
  bits.finish();
  return format;
}

void read_order(StrictObject& entry, SumPath& path) {
  std::vector<std::string> order = entry.texts("order");
  if (order.size() == 3) order.insert(order.begin(), "depth");
  if (entry.find("order") != nullptr && !std::ranges::is_permutation(order, axis_names))
    entry.refuse("order",
                 "height, width, channel and perhaps depth, each once, the outermost loop first");
  for (Index i : range(std::ssize(order)))
    path.order[i] =
        static_cast<SumPath::Axis>(std::ranges::find(axis_names, order[i]) - axis_names.begin());

  const Json* lanes = entry.find("lanes");
  if (lanes != nullptr && *lanes == "all") {
    path.lanes = SumPath::lane_for_each_term;
  } else if (lanes != nullptr) {
    path.lanes = entry.number("lanes", 1, SumPath::most_lanes, ", or \"all\"");
  }
  entry.choose("join", join_names, path.join);
  if (path.join == SumPath::Join::halves &&
      !std::has_single_bit(static_cast<std::uint64_t>(path.lanes)))
    entry.refuse("join", "sequential or tree, unless the number of lanes is a power of two");
}

void read_floats(StrictObject& entry, StrictObject& accumulator, SumPath& path) {
  path.accumulator = format_from(accumulator, "format");
  accumulator.choose("rounding", rounding_names, path.rounding);
  accumulator.choose("overflow", Words(overflow_names).first(3), path.overflow);
  entry.choose("products", product_names, path.products);
  const bool is_rounded = path.products == SumPath::Products::rounded;
  if (is_rounded) path.product_format = format_from(entry, "product_format");
  if (path.products == SumPath::Products::aligned) {
    StrictObject block = entry.object("block");
    path.block.size = block.number("size", 1, SumPath::most_block_size);
    path.block.fraction_bits =
        static_cast<int>(block.number("fraction_bits", 1, SumPath::most_fraction_bits));
    block.choose("rounding", rounding_names, path.block.rounding);
    if (block.find("least_exponent") != nullptr)
      path.block.least_exponent = static_cast<int>(block.number("least_exponent", -500, 500));
    block.finish();
  }
  entry.choose("padding", padding_names, path.multiplies_padding);
  entry.choose("output_rounding", rounding_names, path.output_rounding);
  entry.choose("nan", nan_names, path.has_nan_of_ones);
  path.flush = flush_from(entry, {"inputs", "products", "sums", "output"});
  if (path.flush.products && !is_rounded)
    entry.refuse("flush", "inputs, sums or output, since only a rounded product can be flushed");
}

Datapath::Sums sums_from(StrictObject entry) {
  Datapath::Sums sums{filter_from(entry, true)};
  SumPath& path = sums.path;
  read_order(entry, path);
  entry.choose("bias", bias_names, path.bias);
  StrictObject accumulator = entry.object("accumulator");
  const bool is_integer = accumulator.find("bits") != nullptr;
  if (is_integer) {
    path.integer_bits = static_cast<int>(accumulator.number("bits", 2, 48));
    bool saturates = false;
    accumulator.choose("overflow", integer_overflow_names, saturates);
    path.overflow = saturates ? SumPath::Overflow::saturate : SumPath::Overflow::wrap;
  } else {
    read_floats(entry, accumulator, path);
  }
  for (const auto& [key, member] : type_keys) {
    if (std::ranges::any_of(sums.rows.*member,
                            [&](DType dtype) { return is_floating_point(dtype) == is_integer; }))
      entry.refuse(key, is_integer ? "integer types, since accumulator.bits is given"
                                   : "float types, unless accumulator.bits is given");
  }
  accumulator.finish();
  entry.finish(
      is_integer ? "for integers"
                 : fmt::format("with {} products", product_names[static_cast<int>(path.products)]));
  return sums;
}

Json filter_json(const RowFilter& rows) {
  Json json = Json::object();
  for (const Op op : rows.operators) json["operators"].push_back(to_string(op));
  for (const auto& [key, member] : type_keys) {
    for (const DType dtype : rows.*member) json[key].push_back(to_string(dtype));
    if (json.contains(key) && json[key].size() == 1) json[key] = Json(json[key].front());
  }
  return json;
}

void add_flush(Json& json, const SumPath::Flush& flush) {
  for (const auto& [name, member] : flush_places) {
    if (flush.*member) json["flush"].push_back(name);
  }
}

Json format_json(FloatFormat format) {
  const auto* named = std::ranges::find(named_formats, format);
  if (named != named_formats.end()) return format_names[named - named_formats.begin()];
  return {{"exponent_bits", format.exponent_bits}, {"fraction_bits", format.fraction_bits}};
}

Json sums_json(const Datapath::Sums& sums) {
  const SumPath& path = sums.path;
  Json json = filter_json(sums.rows);
  const auto name = [](Words names, auto value) { return names[static_cast<int>(value)]; };
  const auto add_changed = [&](const char* key, Words names, auto value) {
    if (static_cast<int>(value) != 0) json[Json::json_pointer(key)] = name(names, value);
  };
  for (const SumPath::Axis axis : path.order) {
    if (path.order != SumPath().order) json["order"].push_back(name(axis_names, axis));
  }
  if (path.lanes != 1)
    json["lanes"] = path.lanes == SumPath::lane_for_each_term ? Json("all") : Json(path.lanes);
  add_changed("/join", join_names, path.join);
  add_changed("/products", product_names, path.products);
  if (path.products == SumPath::Products::rounded && path.product_format)
    json["product_format"] = format_json(*path.product_format);
  if (path.products == SumPath::Products::aligned) {
    json["block"] = {{"size", path.block.size},
                     {"fraction_bits", path.block.fraction_bits},
                     {"rounding", name(rounding_names, path.block.rounding)}};
    if (path.block.least_exponent != SumPath::no_least_exponent)
      json["block"]["least_exponent"] = path.block.least_exponent;
  }
  if (path.integer_bits > 0) json["accumulator"]["bits"] = path.integer_bits;
  if (path.accumulator) json["accumulator"]["format"] = format_json(*path.accumulator);
  add_changed("/accumulator/rounding", rounding_names, path.rounding);
  add_changed("/accumulator/overflow", overflow_names, path.overflow);
  add_changed("/bias", bias_names, path.bias);
  add_changed("/padding", padding_names, path.multiplies_padding);
  add_changed("/output_rounding", rounding_names, path.output_rounding);
  add_flush(json, path.flush);
  add_changed("/nan", nan_names, path.has_nan_of_ones);
  return json;
}

}  // namespace

Datapath datapath_from(const Json& json) {
  StrictObject file(&json, "");
  const Json* format = file.find("format");
  if (format == nullptr || *format != datapath_format)
    file.refuse("format", fmt::format("\"{}\"", datapath_format));
  const Json* version = file.find("version");
  if (version == nullptr || *version != 1)
    file.refuse("version", "1; a later one needs a later tosaref");
  Datapath datapath;
  for (StrictObject& entry : file.objects("sums"))
    datapath.sums.push_back(sums_from(std::move(entry)));
  for (StrictObject& entry : file.objects("elementwise")) {
    const RowFilter rows = filter_from(entry, false);
    datapath.elementwise.push_back({rows, flush_from(entry, {"inputs", "output"})});
    entry.finish();
  }
  file.finish();
  return datapath;
}

Datapath read_datapath(const std::string& name_or_path) {
  const auto* preset = std::ranges::find(embedded::datapath_presets, lower_case(name_or_path),
                                         [](const auto& each) { return std::string(each.stem); });
  const bool is_preset = preset != embedded::datapath_presets.end();
  std::error_code ignored;
  if (!is_preset && !std::filesystem::exists(name_or_path, ignored))
    fail(datapath_exists, "{}, which is no file, and none of {}", quote(name_or_path),
         fmt::to_string(fmt::join(datapath_presets(), ", ")));
  Datapath datapath = concerning_file(name_or_path, [&] {
    return datapath_from(is_preset ? Json::parse(preset->text) : read_strict_json(name_or_path));
  });
  datapath.name = name_or_path;
  return datapath;
}

Json json_of(const Datapath& datapath) {
  Json json{{"format", datapath_format}, {"version", 1}, {"sums", Json::array()}};
  for (const Datapath::Sums& sums : datapath.sums) json["sums"].push_back(sums_json(sums));
  for (const auto& [rows, flush] : datapath.elementwise) {
    Json entry = filter_json(rows);
    add_flush(entry, flush);
    json["elementwise"].push_back(entry);
  }
  return json;
}

std::vector<std::string> datapath_presets() {
  std::vector<std::string> names;
  names.reserve(embedded::datapath_presets.size());
  for (const auto& each : embedded::datapath_presets) names.emplace_back(each.stem);
  return names;
}

}  // namespace tosaref
