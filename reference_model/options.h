#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/datapath.h"
#include "core/features.h"
#include "core/level.h"
#include "core/limits.h"
#include "kernels/instruction_set.h"

namespace tosaref {

class Call;
class Plugin;

/// A user's function, which fills a node's outputs in place of its operator.
struct Replacement {
  std::string name;  ///< of an operator, or of one result
  std::function<void(Call&)> run;
};

enum class Engine {
  fast,       ///< a kernel wherever one accepts the work
  reference,  ///< the plain loops of ops/ alone
  check,      ///< both, comparing every tensor
};

struct Options {
  [[nodiscard]] bool allows_draft() const { return !(offered & draft).empty(); }

  // What is legal.
  Level level = level_8k;
  Features offered = all_features;
  /// Whether the draft's looser tolerances hold for the rows of 1.0.2 too.
  bool has_draft_tolerances = false;
  Limits limits;
  std::shared_ptr<const Plugin> plugin;

  /// Which of an MLIR file's functions is the graph. Empty means main, or else the only public one.
  std::string function;

  /// The tensors that a run returns: any of the main region's. Empty means the graph's outputs.
  std::vector<std::string> outputs;

  /// Computes and returns every float in fp64, as the reference for a device's accuracy. Inputs
  /// keep their declared types. It uses no kernels.
  bool precise = false;

  // Other arithmetic than the operators' own. Precise mode has neither.
  std::shared_ptr<const Datapath> datapath;
  std::vector<Replacement> replacements;

  // How to compute. None of these changes a bit of the result.
  Engine engine = Engine::fast;
  InstructionSet instruction_set = best_instruction_set();
  int threads = 0;  ///< 0 means one for each core
  /// Gives every node a step of its own in every run, so that an observer sees every tensor.
  bool single_step = false;
  /// With single_step: an operator that fails is shown to the observer with zeros for its outputs,
  /// and the run goes on. The observer may then write any computed tensor.
  bool survives_failures = false;
};

}  // namespace tosaref
