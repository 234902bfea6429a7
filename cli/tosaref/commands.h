#pragma once

// The subcommands of tosaref. Each takes its words and returns its exit code, or throws a Failure.

#include "cli/flags.h"

namespace tosaref::cli {

int info_command(const Words& words);
int infer_shapes_command(const Words& words);
int run_command(const Words& words);
int convert_command(const Words& words);
int compare_command(const Words& words);
int prove_command(const Words& words);
int stats_command(const Words& words);
int bench_command(const Words& words);
int diff_command(const Words& words);
int explain_command(const Words& words);
int extract_command(const Words& words);
int reduce_command(const Words& words);
int op_command(const Words& words);
int hex_command(const Words& words);
int where_command(const Words& words);
int generate_command(const Words& words);
int conform_command(const Words& words);
int fuzz_command(const Words& words);
int probe_command(const Words& words);
int merge_command(const Words& words);

}  // namespace tosaref::cli
