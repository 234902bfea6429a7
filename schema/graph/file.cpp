#include "schema/graph/file.h"

#include "schema/graph/format.h"
#include "schema/graph/json_fields.h"
#include "schema/graph/json_form.h"
#include "schema/graph/reader.h"
#include "schema/tensor/packing.h"

namespace tosaref {

bool is_flatbuffer(const Buffer& contents) {
  return contents.size() >= 8 && tosa::TosaGraphBufferHasIdentifier(contents.data());
}

bool is_json(const Buffer& contents) {
  return without_leading_comments(as_text(contents)).starts_with('{');
}

Buffer flatbuffer_of(const Buffer& contents) {
  const std::string_view text = as_text(contents);
  if (is_flatbuffer(contents)) return contents;
  if (is_json(contents)) return flatbuffer_from_json(text);
  refuse_foreign_file(text);
}

Graph deserialize_graph(const Buffer& contents) {
  return read_flatbuffer(aligned(flatbuffer_of(contents), 8));
}

std::string graph_to_json(const Graph& graph) {
  return json_from_flatbuffer(serialize_graph(graph));
}

}  // namespace tosaref
