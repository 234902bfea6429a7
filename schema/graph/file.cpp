#include "schema/graph/file.h"

#include "schema/graph/format.h"
#include "schema/graph/json_fields.h"
#include "schema/graph/json_form.h"
#include "schema/graph/reader.h"
#include "schema/tensor/packing.h"

namespace tosaref {

Buffer binary_graph_file(const Buffer& contents) {
  const std::string_view text = as_text(contents);
  if (text.size() >= 8 && tosa::TosaGraphBufferHasIdentifier(contents.data())) return contents;
  if (without_leading_comments(text).starts_with('{')) return flatbuffer_from_json(text);
  refuse_foreign_file(text);
}

Graph parse_graph(const Buffer& contents) {
  return read_flatbuffer(aligned(binary_graph_file(contents), 8));
}

Graph read_graph_copy(const Path& path) {
  return concerning_file(path.string(),
                         [&] { return parse_graph(Buffer::copy_of(map_file(path).bytes())); });
}

Graph read_graph(const Path& path) {
  return concerning_file(path.string(), [&] { return parse_graph(map_file(path)); });
}

std::string graph_to_json(const Graph& graph) {
  return json_from_flatbuffer(serialize_graph(graph));
}

void write_graph(const Path& path, const Graph& graph) {
  if (path.extension() == ".json") {
    write_file(path, as_bytes(graph_to_json(graph)));
  } else {
    write_file(path, serialize_graph(graph).bytes());
  }
}

}  // namespace tosaref
