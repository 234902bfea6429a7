#include "schema/descriptor/test_meta.h"

#include <fmt/format.h>

#include <charconv>
#include <utility>

#include "core/text.h"
#include "schema/descriptor/json_keys.h"

namespace tosaref {
namespace {

constexpr Rule mode_exists{Verdict::not_run, "compliance.mode", "a compliance mode of TOSA"};
constexpr Rule parameters_known{Verdict::not_run, "compliance.parameters",
                                "finite numbers for the parameters of that mode, and no others"};
constexpr Rule names_are_utf8{Verdict::not_run, "descriptor.json",
                              "names in UTF-8, since JSON can hold no others"};

/// Such as "ulp_info" for "ULP".
std::string info_key(std::string_view name) { return lower_case(name) + "_info"; }

template <class MaybeConstAccuracy, class Access>
void visit_parameters(MaybeConstAccuracy& accuracy, const Access& key) {
  switch (accuracy.mode) {
    case Accuracy::ulps:
      key.required("ulp", accuracy.ulp);
      return key("ulp_lower", accuracy.ulp_lower);
    case Accuracy::dot_product:
      key.required("s", accuracy.data_set);
      key.required("ksb", accuracy.ksb);
      if constexpr (!std::is_const_v<MaybeConstAccuracy>)
        accuracy.set_ksb(std::clamp<Index>(accuracy.ksb, 0, Index{1} << 60));
      key("abs_bound", accuracy.abs_bound);
      return key("variance_error_bound", accuracy.variance_error_bound);
    case Accuracy::abs_error:
      key("base_bound", accuracy.base_bound);
      key("lower_bound", accuracy.lower_bound);
      key("normal_divisor", accuracy.normal_divisor);
      key("bound_as_magnitude", accuracy.bound_as_magnitude);
      return key("max_compare", accuracy.max_compare);
    case Accuracy::max_relative:
      key.required("max", accuracy.max);
      key.required("scale", accuracy.scale);
      return key.required("ulp_bound", accuracy.ulp_bound);
    case Accuracy::reduce_product: return key.required("n", accuracy.n);
    case Accuracy::rescale_inexact: return key("unsigned_data", accuracy.unsigned_data);
    default: return;
  }
}

Accuracy accuracy_of_mode(const std::string& mode) {
  Accuracy accuracy;
  const auto* found = std::ranges::find(Accuracy::mode_names, mode);
  if (found == Accuracy::mode_names.end()) {
    fail(mode_exists, "{}; the modes are {}", quote(mode),
         fmt::to_string(fmt::join(Accuracy::mode_names, ", ")));
  }
  accuracy.mode = static_cast<Accuracy::Mode>(found - Accuracy::mode_names.begin());
  return accuracy;
}

void read_parameters(const KeyReader& info, Accuracy& accuracy) {
  visit_parameters(accuracy, info);
  if (accuracy.normal_divisor < 1) info.refuse("normal_divisor");
}

Compliance read_compliance(const KeyReader& entry) {
  std::string mode;
  entry.required("mode", mode);
  Compliance compliance{accuracy_of_mode(mode)};
  read_parameters(entry[info_key(mode)], compliance.accuracy);
  entry.required("data_type", compliance.dtype);
  entry("shape", compliance.shape);
  entry("scale_tensor_name", compliance.scale_tensor_name);
  if (!compliance.scale_tensor_name.empty() &&
      block_scaled_type(compliance.dtype) == DType::Unknown)
    entry.refuse("scale_tensor_name");
  if (compliance.shape && !compliance.shape->checked_count()) entry.refuse("shape");
  return compliance;
}

DataGen read_data_gen(const KeyReader& entry) {
  DataGen data;
  std::string op;
  entry.required("generator", data.generator);
  entry.required("data_type", data.type.dtype);
  entry.required("shape", data.type.shape);
  entry("op", op);
  data.op = parse_op(op);
  entry("input_pos", data.input_pos);
  entry("unsigned_data", data.unsigned_data);
  entry("block_scaled_type", data.block_scaled_type);

  const KeyReader info = entry[info_key(data.generator)];
  std::vector<std::string> ends;
  info("range", ends);
  for (const std::string& text : ends) {
    const char* end = text.data() + text.size();
    if (ends.size() != 2 || std::from_chars(text.data(), end, data.range.emplace_back()).ptr != end)
      info.refuse("range");
  }
  info("rng_seed", data.rng_seed);
  info("round", data.round);
  info("s", data.s);
  info("ks", data.ks);
  info("out_type", data.out_type);
  info("other_data_type", data.other_data_type);
  info("kernel", data.kernel);
  info("axis", data.axis);
  info("start_val", data.start_val);
  info("start_idx", data.start_idx);
  info("special_test_set", data.special_test_set);
  info("data", data.data);
  return data;
}

std::map<std::string, DataGen> read_all_data_gen(const KeyReader& section) {
  std::map<std::string, DataGen> entries;
  section["tensors"].for_each_object([&](const std::string& name, const KeyReader& entry) {
    entries[name] = read_data_gen(entry);
  });
  return entries;
}

void read_requirements(const KeyReader& requirements, TestMeta& meta) {
  if (!requirements.exists()) return;
  meta.needs = Features{};
  for (const char* key : {"profiles_supported", "extensions_required"}) {
    std::vector<std::string> names;
    requirements(key, names);
    for (const std::string& name : names) {
      const bool is_old_mx_name = name == "tosa-ext-mxfp";
      meta.has_old_mx_name |= is_old_mx_name;
      const std::optional<Features> feature = is_old_mx_name ? ext_mx_common : parse_feature(name);
      if (!feature) meta.unknown_extensions.push_back(name);
      meta.needs = *meta.needs | feature.value_or(Features{});
    }
  }
}

/// Such as "tosa-ext-bf16".
std::vector<std::string> arm_names_of(Features features) {
  std::vector<std::string> names = names_of(features);
  for (std::string& name : names) name = "tosa-" + lower_case(name);
  return names;
}

KeyReader entry_of(const Json& section, const std::string& tensor) {
  KeyReader entry = KeyReader(&section, "")["tensors"][tensor];
  if (!entry.exists()) fail(meta_valid, "no entry for {} under tensors", quote(tensor));
  return entry;
}

/// Not indented_json(): a name with replaced bytes would no longer match the graph's.
std::string text_of(const Json& json) {
  try {
    return json.dump(2) + "\n";
  } catch (const Json::type_error&) {
    fail(names_are_utf8, "a tensor or a file whose name is not UTF-8");
  }
}

void put_files(const Descriptor& files, Json& json) {
  json["tosa_file"] = files.tosa_file;
  Descriptor::for_each_list(files, [&](const std::string& key, const auto& list) {
    if (!list.empty() || !key.starts_with("variable")) json[key] = list;
  });
}

}  // namespace

Compliance parse_compliance(std::string_view json, const std::string& tensor) {
  const Json section = parse_json(json);
  const KeyReader entry = entry_of(section, tensor);
  Compliance compliance = read_compliance(entry);
  if (!is_supported(compliance.dtype)) entry.refuse("data_type");
  return compliance;
}

std::map<std::string, DataGen> parse_data_gen(std::string_view json, const std::string& tensor) {
  const Json section = parse_json(json);
  std::ignore = entry_of(section, tensor);
  return read_all_data_gen({&section, ""});
}

Accuracy parse_accuracy(const std::string& mode, const std::string& parameters) {
  const Json given = Json::parse(parameters, nullptr, /*allow_exceptions=*/false);
  if (!given.is_object()) fail(parameters_known, "{}", printable(parameters));
  Accuracy accuracy = accuracy_of_mode(mode);
  std::vector<Diagnostic> faults = attempt([&] {
    read_parameters({&given, "", parameters_known}, accuracy);
  });
  for (Diagnostic& each : faults) each.found += ", for mode " + mode;
  if (!faults.empty()) throw Failure(faults);
  Json known = Json::object();
  visit_parameters(accuracy, KeyWriter{known});
  for (const auto& [key, value] : given.items()) {
    if (!known.contains(key) && !value.is_null())
      fail(parameters_known, "{} for mode {}", quote(key), mode);
  }
  return accuracy;
}

TestMeta read_test_meta(const Path& descriptor_path) {
  return concerning_file(descriptor_path.string(), [&] {
    const Json json = read_json(descriptor_path);
    const KeyReader top(&json, "");
    TestMeta meta;
    top("expected_failure", meta.expected_failure);
    top("expected_failure_desc", meta.expected_failure_desc);
    top("tag", meta.tags);
    top["test_details"]("operator", meta.operator_name);
    read_requirements(top["test_requirements"], meta);
    // A test of an invalid graph may describe invalid tensors, and a later version's unknown ones.
    if (!meta.unknown_extensions.empty()) return meta;
    meta.data_gen = read_all_data_gen(top["meta"]["data_gen"]);
    if (meta.expected_failure) return meta;
    top["meta"]["compliance"]["tensors"].for_each_object(
        [&](const std::string& name, const KeyReader& entry) {
          Accuracy& accuracy = (meta.compliance[name] = read_compliance(entry)).accuracy;
          if (accuracy.mode == Accuracy::reduce_product)
            top["test_requirements"]("bounds_file_required", accuracy.allows_any_order);
        });
    return meta;
  });
}

std::string test_descriptor_json(const Descriptor& files, const TestMeta& meta) {
  Json json{{"version", "1.2"}};
  put_files(files, json);
  json["expected_failure"] = meta.expected_failure;
  if (meta.expected_failure) json["expected_failure_desc"] = meta.expected_failure_desc;
  if (!meta.tags.empty()) json["tag"] = meta.tags;

  if (meta.needs) {
    json["test_requirements"] = {
        {"profiles_supported", arm_names_of(*meta.needs & any_profile)},
        {"extensions_required", arm_names_of(*meta.needs & all_extensions)},
        {"bounds_file_required", files.bounds_file_required}};
  }
  if (!meta.operator_name.empty()) {
    Json details{{"operator", meta.operator_name},
                 {"output_types", Json::array()},
                 {"output_shapes", Json::array()}};
    for (const auto& [dtype, shape] : meta.outputs) {
      details["output_types"].push_back(upper_case(to_string(value_type(dtype))));
      details["output_shapes"].push_back(std::vector<Index>(shape));
    }
    json["test_details"] = std::move(details);
  }

  Json::object_t tensors;
  tensors.reserve(meta.compliance.size());
  for (const auto& [name, compliance] : meta.compliance) {
    const std::string_view mode = Accuracy::mode_names[compliance.accuracy.mode];
    Json entry{{"mode", mode}, {"data_type", upper_case(to_string(compliance.dtype))}};
    if (compliance.shape) entry["shape"] = std::vector<Index>(*compliance.shape);
    if (compliance.has_blocks) entry["block_size"] = block_size;
    if (!compliance.scale_tensor_name.empty())
      entry["scale_tensor_name"] = compliance.scale_tensor_name;
    Json info;
    Accuracy written = compliance.accuracy;
    written.max =
        std::min(written.max, std::numeric_limits<double>::max());  // JSON has no infinity
    visit_parameters(std::as_const(written), KeyWriter{info});
    if (!info.is_null()) entry[info_key(mode)] = std::move(info);
    tensors.emplace_back(name, std::move(entry));
  }
  if (!tensors.empty())
    json["meta"]["compliance"] = {{"version", "1.2"}, {"tensors", std::move(tensors)}};
  return text_of(json);
}

std::string descriptor_with_files(const Path& descriptor_path, const Descriptor& files) {
  Json json = read_json(descriptor_path);
  put_files(files, json);
  return text_of(json);
}

}  // namespace tosaref
