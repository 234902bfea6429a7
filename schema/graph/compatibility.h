// Refuses a flatbuffer that this reader would misread, because it is older or newer than tosa.fbs.
// The buffer must have been verified.
#pragma once

#include "schema/graph/format.h"

namespace tosaref {

inline constexpr Rule layout_is_known{
    Verdict::not_run, "graph_file.version",
    "the layout of TOSA 1.0. Its numbers for operators and types changed while files were labelled "
    "0.100: export the network again"};

void require_known_layout(const tosa::TosaGraph& graph);
void require_known_features(const tosa::SerializationCompatibility& needs);

/// `table` may be null. `what` names it in the message.
void require_known_fields(const void* table, const flatbuffers::TypeTable& known,
                          std::string_view what);

}  // namespace tosaref
