#include "debug/diff/device_tensors.h"

#include <numeric>
#include <ranges>

#include "debug/diff/difference.h"
#include "debug/tensor_name.h"
#include "quant/element.h"
#include "schema/tensor/npy.h"
#include "schema/tensor/packing.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr Rule folder_exists{Verdict::not_run, "diff.folder",
                             "the folder in which the device has left its tensors"};
constexpr Rule map_valid{Verdict::not_run, "diff.map",
                         R"(an object like {"layout": "NCHW", "tensors": {"conv/out": "l3.bin", )"
                         R"("add": {"file": "l4.bin", "layout": [0, 1, 2, 3]}}})"};
constexpr Rule raw_size{
    Verdict::not_run, "diff.raw",
    "the tensor's elements and nothing else, little-endian and without padding"};

constexpr Rule files_agree{Verdict::not_run, "diff.files",
                           "one value for each tensor: remove the other file, or write a --map"};
constexpr std::array suffixes{".npy", ".bin", ".raw", ".dat"};

std::string suffix_of(const Path& file) { return lower_case(file.extension().string()); }

Layout layout_from(const Json& json) {
  Layout layout{one_line(json)};
  if (json.is_string()) {
    const std::string letters = upper_case(json.get<std::string>());
    const std::string ours = letters.size() == 5 ? "NDHWC" : "NHWC";
    for (const char letter : letters) layout.perms.push_back(static_cast<Index>(ours.find(letter)));
  } else {
    layout.perms = shape_from(json);
  }
  Shape axes(layout.perms.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (!std::ranges::is_permutation(layout.perms, axes))
    fail(map_valid, "layout {}, which is no order of NHWC or of axes", printable(layout.name));
  return layout;
}

void require_keys(const Json& object, std::initializer_list<std::string_view> known) {
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::count(known, key) == 0) fail(map_valid, "the key {}", quote(key));
  }
}

Tensor read_raw(const Path& file, const TensorType& type) {
  if (is_block_scaled(type.dtype)) {
    return read_planes(file, type, [](const Path& part, const TensorType& plane) {
      return concerning_file(part, [&] { return read_raw(part, plane); });
    });
  }
  const Buffer bytes = Buffer::copy_of(map_file(file).bytes());
  const Index count = type.shape.count();
  const bool is_packed = bytes.size() == divide_up(count * bit_width(type.dtype), 8);
  if (bytes.size() != type.size_in_bytes() && !is_packed)
    fail(raw_size, "{} bytes for {}, which has {}", bytes.size(), type, type.size_in_bytes());
  Tensor tensor{type, is_packed ? unpack(type.dtype, bytes) : bytes};
  if (auto fault = find_illegal_element(raw_size, tensor.data.data(), type))
    throw Failure(*std::move(fault));
  return tensor;
}

}  // namespace

DeviceTensors::DeviceTensors(const Subject& subject, const Path& folder, const Path& map)
    : subject_(subject), folder_(folder), names_(subject.graph()) {
  if (!fs::is_directory(folder))
    concerning_file(folder, [] { fail(folder_exists, "it is not a folder"); });
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    const Path file = entry->path().lexically_relative(folder);
    if (file.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::ranges::count(suffixes, suffix_of(file)) > 0 && !entry->is_directory()) {
      files_.emplace(Path(file).replace_extension(), file);
    }
  }
  if (!map.empty()) read_map(map, true);
  if (fs::exists(folder / dump_index_file)) read_map(folder / dump_index_file, false);
  reserve_results();
}

void DeviceTensors::reserve_results() {
  // Only a run tells which write of a variable is its last.
  std::map<std::string, std::pair<const Value*, Index>> last_writes;
  if (!subject_.model.variables().empty()) {
    walk(subject_, [&](const Moment& moment) {
      for (Index i : range(std::ssize(moment.outputs))) {
        const Value& value = moment.output(i);
        if (value.is_variable) last_writes[value.name] = {&value, moment.iterations[i]};
      }
      return moment.failure == nullptr;
    });
  }
  const auto reserve = [&](const Path& stem, const Value& value) {
    if (value.is_variable && !last_writes.contains(value.name)) return;
    const auto [first, last] = files_.equal_range(stem);
    for (const auto& [name, file] : std::ranges::subrange(first, last)) {
      if (!listed_files_.insert(file).second) continue;
      results_.emplace(value.is_variable ? last_writes[value.name] : std::pair(&value, Index{0}),
                       file);
    }
  };

  const Descriptor& descriptor = subject_.files.descriptor;
  const std::vector<const Value*> outputs = subject_.model.outputs();
  for (Index i : range(std::min(std::ssize(outputs), std::ssize(descriptor.ofm_file))))
    reserve(Path(descriptor.ofm_file[i]).stem(), *outputs[i]);
  for (Index i : range(
           std::min(std::ssize(descriptor.variable_name), std::ssize(descriptor.variable_file)))) {
    if (const Value* variable = subject_.model.find_variable(descriptor.variable_name[i]))
      reserve(Path(descriptor.variable_file[i]).stem(), *variable);
  }
  for (const Value* variable : subject_.model.variables()) reserve(variable->name, *variable);
}

void DeviceTensors::read_map(const Path& path, bool is_explicit) {
  const std::string& main = subject_.graph().regions.front().name;
  std::set<std::pair<std::string_view, std::string_view>> known;
  for (const Region& region : subject_.graph().regions) {
    for (const Value& value : region.values) known.emplace(region.name, value.name);
  }
  const auto add = [&](const std::string& name, const Json& given) {
    const Json fields = given.is_string() ? Json{{"file", given}} : given;
    const TensorName tensor{name, fields.value("region", main),
                            integer_from(fields.value("iteration", Json(0)))};
    Entry entry{Path(fields.value("file", "")).lexically_normal()};
    if (fields.contains("layout")) entry.layout = layout_from(fields["layout"]);
    entry.is_explicit = is_explicit;
    if (is_explicit && !known.contains({tensor.region, name})) tensor.require_in(subject_.graph());
    // A user may keep only some files of a dump.
    if (!is_explicit && !fs::is_regular_file(folder_ / entry.file)) return;
    if (listed_files_.contains(entry.file) && !is_explicit) return;
    if (listed_.try_emplace({tensor.region, name, tensor.iteration}, entry).second)
      listed_files_.insert(entry.file);
  };

  concerning_file(path, [&] {
    try {
      const Json map = read_json(path);
      if (!map.is_object()) fail(map_valid, "no object");
      if (is_explicit) require_keys(map, {"format", "version", "verdict", "layout", "tensors"});
      if (map.value("version", Json(1)) != 1)
        fail(map_valid, "version {}", one_line(map["version"]));
      if (map.contains("layout") && !usual_layout_) usual_layout_ = layout_from(map["layout"]);
      const Json tensors = map.value("tensors", Json::object());
      for (const auto& [name, given] : tensors.items()) {
        if (tensors.is_object() && given.is_object())
          require_keys(given, {"file", "layout", "region", "iteration"});
        add(tensors.is_array() ? given.at("name").get<std::string>() : name, given);
      }
    } catch (const Json::exception& error) {
      fail(map_valid, "{}", printable(error.what()));
    }
  });
}

std::vector<DeviceTensors::Entry> DeviceTensors::find(const Event& event, Index output) const {
  const Value& value = event.output(output);
  const Index iteration = event.iterations[output];
  const auto listed = listed_.find({event.region->name, value.name, iteration});
  const Entry named = listed == listed_.end() ? Entry{} : listed->second;
  std::vector<Entry> entries;
  if (!named.file.empty()) entries.push_back(named);
  if (!entries.empty() && named.is_explicit) return entries;

  const auto [first_result, last_result] = results_.equal_range({&value, iteration});
  for (const auto& [key, file] : std::ranges::subrange(first_result, last_result))
    entries.push_back({file, named.layout});

  std::set<std::string> stems{names_.stem(*event.region, event.outputs[output], iteration)};
  if (event.region == subject_.graph().regions.data() && !value.is_variable)
    stems.insert(value.name);
  for (const std::string& stem : stems) {
    const auto [first, last] = files_.equal_range(stem);
    for (const auto& [name, file] : std::ranges::subrange(first, last)) {
      if (!listed_files_.contains(file)) entries.push_back({file, named.layout});
    }
  }
  return entries;
}

std::optional<DeviceTensors::Found> DeviceTensors::read(const Event& event, Index output) {
  const Value& value = event.output(output);
  std::optional<Found> found;
  for (const Entry& entry : find(event, output)) {
    used_.insert(entry.file);
    if (is_block_scaled(value.type.dtype)) used_.insert(scale_path(entry.file));
    Found next = read(entry, value);
    if (!found) {
      found = std::move(next);
    } else if (difference_of(next.tensor, found->tensor).count > 0) {
      concerning_file(folder_, [&] {
        fail(files_agree, "{} and {} both stand for {}, and differ", quote(found->file.string()),
             quote(next.file.string()), quote(value.name));
      });
    }
  }
  return found;
}

DeviceTensors::Found DeviceTensors::read(const Entry& entry, const Value& value) const {
  const Shape& shape = value.type.shape;
  const Path file = folder_ / entry.file;
  std::optional<Layout> layout = entry.layout;
  const bool has_blocks = is_block_scaled(value.type.dtype);
  if (!layout && !has_blocks && usual_layout_ && usual_layout_->perms.rank() == shape.rank())
    layout = usual_layout_;

  Found found{entry.file};
  try {
    if (layout && layout->perms.rank() != shape.rank())
      fail(map_valid, "layout {} for {}", printable(layout->name), value.type);
    if (layout && has_blocks && layout->perms.back() != shape.rank() - 1)
      fail(map_valid, "layout {}, which takes the blocks of {} off its last axis",
           printable(layout->name), value.type);
    const bool is_npy = suffix_of(file) == ".npy";
    if (is_npy && !layout && !has_blocks) {
      const Shape stored = read_npy_shape(file, value.type.dtype);
      for (const Layout& other : other_layouts(shape)) {
        if (layout || can_stand_for(stored, shape) || other.stored_shape(shape) != stored) continue;
        layout = other;
        found.unannounced_layout = other.name;
      }
    }
    const TensorType stored{value.type.dtype, layout ? layout->stored_shape(shape) : shape};
    found.tensor = is_npy ? read_npy(file, stored) : read_raw(file, stored);
  } catch (Failure& failure) {
    if (failure.diagnostics.front().file.empty()) failure.diagnostics.front().file = file;
    failure.diagnostics.front().tensor = value.name;
    if (layout) failure.diagnostics.front().found += ", in the layout " + printable(layout->name);
    throw;
  }
  if (layout) found.tensor = layout->undo(found.tensor.data, value.type);
  return found;
}

std::vector<std::string> DeviceTensors::unused_files() const {
  std::vector<std::string> unused;
  for (const auto& [stem, file] : files_) {
    if (!used_.contains(file)) unused.push_back(file);
  }
  return unused;
}

}  // namespace tosaref
