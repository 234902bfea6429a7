#pragma once

#include "core/graph.h"
#include "kernels/simd/products/job.h"

namespace tosaref::kernels {

/// Puts a product's weights into a PanelForm.
class PanelWriter {
 public:
  PanelWriter(const simd::ProductJob& job, const simd::PanelForm& form);

  [[nodiscard]] Index size() const { return sums_offset_ + sums_bytes_; }
  /// False for many weights in a few columns, whose panel would be mostly padding.
  [[nodiscard]] bool is_compact() const;

  /// Lets the system take back the pages of the tensor as it goes.
  simd::KeptPanels write(const Value& weights, std::byte* memory) const;

 private:
  struct Source;

  [[nodiscard]] Index panel_bytes(Index columns) const;
  [[nodiscard]] Index vectors_for(Index columns) const { return divide_up(columns, form_.lanes); }
  void write_panel(const Source& source, std::byte* panel) const;
  void write_fields(const Source& source, std::byte* panel) const;

  const simd::ProductJob& job_;
  simd::PanelForm form_;
  Index depth_;
  Index words_;
  Index sums_offset_;
  Index sums_bytes_;
};

}  // namespace tosaref::kernels
