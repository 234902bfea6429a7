// The flags that name a system under test.
#pragma once

#include "cli/flags.h"
#include "harness/device.h"

namespace tosaref::cli {

/// --sut, --target, --target_flags and --timeout, before a command's own flags.
FlagGroup tested_flags(std::vector<Flag> own = {});

Patience patience_from(const Flags& flags);

/// Throws a Failure if the device fails even on trivial graphs, as with a mistyped flag.
void require_working(const Device& device, const Flags& flags);

/// The device of --sut or --target; a target's adapter starts here. Without either, is_none().
Device device_from(const Flags& flags);

/// The name of one of our targets stands for the file that we ship for it.
Path known_failures_from(const Flags& flags);

/// Those of the flags that have been given, each after a space, for a command that repeats a test.
std::string repeated_flags(const Flags& flags, std::initializer_list<const char*> others = {});

}  // namespace tosaref::cli
