// Tells a generator's meta.compliance from a user's own.
#pragma once

#include <optional>

#include "reference_model/lone_operator.h"
#include "schema/descriptor/test_meta.h"

namespace tosaref {

/// All that a generator's stock meta.compliance adds to the specification.
struct StockTerms {
  Index data_set = 0;  ///< of Appendix A
  bool has_draft_tolerances = false;
};

/// Empty if the output has an entry that is no generator's, but a tolerance of the user's own.
std::optional<StockTerms> stock_terms(LoneOperator lone, const TestMeta& meta,
                                      const std::string& output);

}  // namespace tosaref
