// Looks through JSON in flatc's dialect, which may have comments and names without quotes.
#pragma once

#include <flatbuffers/idl.h>

#include <string_view>

namespace tosaref {

/// From its first token on.
std::string_view without_leading_comments(std::string_view text);

/// Refuses a field that the schema lacks, unless it is false, 0 or empty. The text must be one that
/// flatc's parser accepts when it skips such fields.
void require_known_json_fields(std::string_view text, const flatbuffers::StructDef& root);

}  // namespace tosaref
