// Runs a device's command.
#pragma once

#include "harness/device.h"

namespace tosaref {

/// Runs `command` in /bin/sh. {desc} and {output_dir} stand for those paths, which stay single
/// words whatever they hold. Whatever it has started is killed when it ends.
DeviceOutcome run_command(std::string_view command, const DeviceJob& job, Patience patience);

}  // namespace tosaref
