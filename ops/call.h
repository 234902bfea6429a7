#pragma once

// The two views that an operator's file has of a node: Check for its rules, Call for its loops.

#include <span>
#include <string_view>
#include <vector>

#include "core/description.h"
#include "core/diagnostic.h"
#include "core/features.h"
#include "ops/context.h"

namespace tosaref {

struct Operator;

/// A node with its operands, by position or by the names in the operator's signature.
class Arguments {
 public:
  Arguments(const Operator& definition, const Node& node, std::span<const Operand> inputs,
            std::span<const Operand> outputs)
      : definition(definition),
        node(node),
        attributes(node.attributes()),
        inputs(inputs),
        outputs(outputs) {}

  [[nodiscard]] const Operand& input(std::string_view name) const;
  /// The first that has the name or the role. Null if the node has none.
  [[nodiscard]] const Operand* find_input(std::string_view name) const;
  [[nodiscard]] const Operand* find_input(Role role) const;
  [[nodiscard]] const Operand& output() const { return outputs.front(); }

  const Operator& definition;
  const Node& node;
  const Attributes& attributes;
  std::span<const Operand> inputs;
  std::span<const Operand> outputs;
};

/// Collects the rules that a node breaks.
class Check : public Arguments {
 public:
  Check(const Arguments& arguments, const Environment& environment)
      : Arguments(arguments), environment(environment), level(environment.level()) {}

  /// Records a breach and carries on, so that one check finds them all.
  template <class... Values>
  [[gnu::cold]] Diagnostic& fail(const Rule& rule, fmt::format_string<const Values&...> found,
                                 const Values&... values) {
    return record(rule, pattern_of(found), fmt::make_format_args(values...));
  }

  /// Whether an error so far makes it unsafe to go on. A level's limit does not.
  [[nodiscard]] bool has_error() const;

  const Environment& environment;
  const Level& level;
  std::vector<Diagnostic> diagnostics;
  /// What a device must offer to run the node. Rules add what the type row does not show.
  Features needs;

 private:
  Diagnostic& record(const Rule& rule, fmt::string_view found, fmt::format_args values);
};

/// A node that has passed its check and is being run. A failed REQUIRE throws.
class Call : public Arguments {
 public:
  Call(const Arguments& arguments, Context& context) : Arguments(arguments), context(context) {}

  /// Says which element of the output is being computed, so that a failure can name it.
  template <class... Indices>
  void locate(Indices... index) {
    const Shape& shape = output().shape();
    Index axis = 0;
    Index offset = 0;
    ((offset = offset * shape[axis++] + index), ...);
    locate_offset(offset);
  }

  void locate_offset(Index offset, Index output = Trace::all_outputs) {
    element = output > 0 ? -1 : offset;
    Trace::reach(offset, output);
    if (offset % 256 == 0) context.allow_interruption();
  }

  Context& context;
  /// The row-major offset of that element; negative while there is none.
  Index element = -1;
};

}  // namespace tosaref
