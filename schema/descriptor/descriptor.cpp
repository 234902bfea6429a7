#include "schema/descriptor/descriptor.h"

#include <nlohmann/json.hpp>
#include <set>

namespace tosaref {
namespace {

using SortedJson = nlohmann::json;

constexpr Index max_descriptor_bytes = Index{256} << 20;

constexpr Rule descriptor_is_json{Verdict::not_run, "descriptor.json",
                                  "a JSON object, saved as UTF-8"};
constexpr Rule descriptor_key_type{
    Verdict::not_run, "descriptor.key",
    "tosa_file is a string; the keys that end in _name and _file are lists of strings"};
constexpr Rule descriptor_switch{Verdict::not_run, "descriptor.key",
                                 "true or false, without quotes"};
constexpr Rule descriptor_key_once{Verdict::not_run, "descriptor.key", "each key once"};
constexpr Rule descriptor_size{Verdict::not_run, "limit.descriptor_size", "at most 256 MiB"};
constexpr Rule descriptor_nesting{Verdict::not_run, "limit.nesting",
                                  "less nesting, or a higher --max_nesting"};

/// Keeps the top-level keys that a Descriptor has, and skips the rest however large they are.
class DescriptorParser : public nlohmann::json_sax<SortedJson> {
 public:
  explicit DescriptorParser(const Limits& limits) : max_depth_(limits.nesting) {}

  Descriptor descriptor;

  bool null() override { return depth_ == 1 || other("null"); }
  bool boolean(bool value) override {
    if (!is_bounds_key()) return other("true or false");
    descriptor.bounds_file_required = value;
    return true;
  }
  bool number_integer(number_integer_t /*value*/) override { return other("a number"); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return other("a number"); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override {
    return other("a number");
  }
  bool binary(binary_t& /*value*/) override { return other("binary data"); }

  bool string(string_t& value) override {
    if (depth_ == 0 || is_bounds_key()) return other("a string");
    if (is_known_key() && value.find('\0') != std::string::npos) return other("a NUL character");
    if (list_ != nullptr) list_->push_back(value);
    if (key_ == "tosa_file") descriptor.tosa_file = value;
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    return (depth_ == 0 || other("an object")) && descend();
  }
  bool start_array(std::size_t /*size*/) override {
    return ((depth_ == 1 && list_ != nullptr) || other("a list")) && descend();
  }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return --depth_ >= 0; }

  bool key(string_t& name) override {
    if (depth_ == 2) inner_key_ = name;
    if (depth_ > 1) return true;
    key_ = name;
    list_ = nullptr;
    Descriptor::for_each_list(descriptor, [&](std::string_view key, auto& list) {
      if (key == name) list_ = &list;
    });
    if (is_known_key() && !seen_.insert(name).second) {
      fail(descriptor_key_once, "{} appears twice", name);
    }
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const SortedJson::exception& error) override {
    const std::string_view message = error.what();  // "[json.exception.name.number] cause"
    fail(descriptor_is_json, "{}", printable(message.substr(message.find(' ') + 1)));
  }

 private:
  [[nodiscard]] bool is_known_key() const { return list_ != nullptr || key_ == "tosa_file"; }

  [[nodiscard]] bool is_bounds_key() const {
    return depth_ == 2 && key_ == "test_requirements" && inner_key_ == "bounds_file_required";
  }

  /// For a value of a type that no key takes: it fails under a known key, and is ignored under any
  /// other.
  [[nodiscard]] bool other(std::string_view what) const {
    if (depth_ == 0) fail(descriptor_is_json, "{} in place of the object", what);
    if (is_bounds_key()) fail(descriptor_switch, "{} holds {}", inner_key_, what);
    if (is_known_key()) fail(descriptor_key_type, "{} holds {}", key_, what);
    return true;
  }

  bool descend() {
    if (++depth_ > max_depth_) fail(descriptor_nesting, "JSON nested over {} deep", max_depth_);
    return true;
  }

  Index max_depth_;
  Index depth_ = 0;
  std::string key_;
  std::string inner_key_;
  std::vector<std::string>* list_ = nullptr;
  std::set<std::string> seen_;
};

}  // namespace

Descriptor parse_descriptor(std::string_view text, const Limits& limits) {
  if (std::ssize(text) > max_descriptor_bytes)
    fail(descriptor_size, "{}", size_text(static_cast<double>(text.size())));
  if (text.find("TOSA") == 4 && text[3] == '\0')
    fail(descriptor_is_json, "a graph file, in place of the descriptor that names one");
  DescriptorParser parser(limits);
  SortedJson::sax_parse(text, &parser, SortedJson::input_format_t::json, /*strict=*/true,
                        /*ignore_comments=*/true);
  return parser.descriptor;
}

Descriptor read_descriptor(const Path& path, const Limits& limits) {
  return concerning_file(path.string(),
                         [&] { return parse_descriptor(as_text(map_file(path)), limits); });
}

}  // namespace tosaref
