// The format "tosaref-datapath", and the presets, which are such files.
#pragma once

#include "core/datapath.h"
#include "schema/json.h"

namespace tosaref {

/// A preset by its name, or else a file. Throws a Failure that names a bad key with its legal
/// values.
Datapath read_datapath(const std::string& name_or_path);
Datapath datapath_from(const Json& json);

/// It leaves out what is as the specification has it.
Json json_of(const Datapath& datapath);

std::vector<std::string> datapath_presets();

}  // namespace tosaref
