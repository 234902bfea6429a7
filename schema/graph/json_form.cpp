#include "schema/graph/json_form.h"

#include <flatbuffers/idl.h>

#include <cstdlib>

#include "embedded/graph_schema.h"
#include "schema/graph/compatibility.h"
#include "schema/graph/format.h"
#include "schema/graph/json_fields.h"

namespace tosaref {
namespace {

constexpr Index max_json_bytes = Index{1} << 30;

constexpr Rule json_matches_schema{
    Verdict::not_run, "graph_file.json",
    "a TOSA graph as flatc --json writes it, in UTF-8. (A test descriptor is not a graph: "
    "tosa_reference_model --test_desc runs one.)"};
constexpr Rule json_within_limit{Verdict::not_run, "graph_file.json_size",
                                 "at most 1 GiB of JSON; use the binary form for larger graphs"};

class JsonCodec : public flatbuffers::Parser {
 public:
  /// The draft has renamed the adaptive pools, and kept their numbers. The schema gets the names
  /// that the text uses.
  explicit JsonCodec(std::string_view text = "") {
    constexpr auto renamings = std::to_array<std::array<std::string_view, 2>>(
        {{"AVG_POOL2D_ADAPTIVE", "AVG_POOL2D_V2"},
         {"AvgPool2dAdaptiveAttribute", "AvgPool2dV2Attribute"},
         {"MAX_POOL2D_ADAPTIVE", "MAX_POOL2D_V2"},
         {"MaxPool2dAdaptiveAttribute", "MaxPool2dV2Attribute"}});
    std::string schema = embedded::graph_schema.front().text;
    for (const auto& [old_name, new_name] : renamings) {
      if (text.find(new_name) == text.npos || text.find(old_name) != text.npos) continue;
      for (std::size_t at = 0; (at = schema.find(old_name)) != std::string::npos;)
        schema.replace(at, old_name.size(), new_name);
    }
    Parse(schema.c_str());
  }
};

/// The number after the first `key` and its colon, or -1.
int number_after(const std::string& text, std::string_view key) {
  const std::size_t colon = text.find(':', text.find(key));
  if (colon == std::string::npos) return -1;
  return static_cast<int>(std::strtol(&text[colon + 1], nullptr, 10));
}

}  // namespace

Buffer flatbuffer_from_json(std::string_view text) {
  if (std::ssize(text) > max_json_bytes) {
    fail(json_within_limit, "{}", size_text(static_cast<double>(text.size())));
  }
  const std::string terminated(text);
  JsonCodec codec(text);
  codec.opts.skip_unexpected_fields_in_json = true;
  if (!codec.ParseJson(terminated.c_str())) {
    // Another version's file fails on some name that has changed; the version is the real cause.
    const Version version{number_after(terminated, "_major"), number_after(terminated, "_minor"),
                          number_after(terminated, "_patch")};
    if (version.major >= 0) require_readable_version(version);
    if (version.major == 0)
      fail(layout_is_known, "a TOSA {} file: line {}", to_string(version), printable(codec.error_));
    fail(json_matches_schema, "line {}", printable(codec.error_));
  }
  require_known_json_fields(text, *codec.root_struct_def_);
  const auto& builder = codec.builder_;
  return Buffer::copy_of(std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize())));
}

std::string json_from_flatbuffer(const Buffer& binary) {
  if (binary.size() > max_json_bytes) {
    fail(json_within_limit, "{}", size_text(static_cast<double>(binary.size())));
  }
  JsonCodec codec;
  codec.opts.strict_json = true;
  codec.opts.natural_utf8 = true;
  std::string text;
  // Earlier versions of FlatBuffers return whether it has worked, and later ones the error or null.
  const auto result = flatbuffers::GenerateText(codec, binary.data(), &text);
  if (static_cast<bool>(result) == std::is_pointer_v<decltype(result)>)
    fail(json_matches_schema, "a name that is not UTF-8");
  return text;
}

}  // namespace tosaref
