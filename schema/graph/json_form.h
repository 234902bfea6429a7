#pragma once

// Between the JSON that flatc makes of a graph, and the flatbuffer.

#include <string>
#include <string_view>

#include "core/buffer.h"

namespace tosaref {

Buffer flatbuffer_from_json(std::string_view text);
std::string json_from_flatbuffer(const Buffer& binary);

}  // namespace tosaref
