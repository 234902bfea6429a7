#pragma once

#include <list>
#include <vector>

#include "kernels/kernel.h"
#include "kernels/simd/chain_job.h"

namespace tosaref::kernels {

/// A chain's instructions, as they are being written and once they are done.
class ChainProgram {
 public:
  /// The result of an instruction.
  using Result = std::int16_t;

  Result emit(const simd::Instruction& instruction);
  Result constant(std::int32_t value) {
    return emit({.code = simd::Code::constant, .immediate = value});
  }

  /// A value of the region, broadcast to `shape`. One that the chain computes needs no load.
  Result read(const RegionView& view, ValueId value, const Shape& shape);
  /// One entry of a list for each position on the last axis of `shape`.
  Result read_channels(std::vector<std::int32_t> list, const Shape& shape);
  /// The number of a load that no instruction makes, for elements too wide for a lane.
  std::int32_t source_of(const RegionView& view, ValueId value);
  void define(ValueId value, Result result) { known_.emplace_back(value, result); }

  /// Keeps a table for as long as the program lives.
  const std::int32_t* keep(std::vector<std::int32_t> table) {
    return tables_.emplace_back(std::move(table)).data();
  }

  /// Leaves the instructions that lead to this one.
  void end_with(Result last);
  /// Gives each instruction a slot, and returns how many are needed.
  Index assign_slots();

  struct Source {
    ValueId value;
    const std::byte* data;  ///< in place of a value
  };
  std::vector<simd::Instruction> instructions;
  std::vector<simd::Load> loads;
  std::vector<Source> sources;

 private:
  Result load(Source source, Index element_bytes, const Shape& own, const Shape& shape);

  std::vector<std::pair<ValueId, Result>> known_;
  std::list<std::vector<std::int32_t>> tables_;
};

}  // namespace tosaref::kernels
