#pragma once

#include "core/tensor.h"
#include "schema/descriptor/test_meta.h"

namespace tosaref {

/// The tensor that an entry of meta.data_gen describes. DOT_PRODUCT, FIXED_DATA and FULL_RANGE have
/// the values of Arm's generator. PSEUDO_RANDOM and SPECIAL have our own.
Tensor generate(const DataGen& description);

/// Whether the values come from our own table of special ones. Those know nothing of the operator,
/// and may break its REQUIREs.
bool has_free_special_values(const DataGen& description);

}  // namespace tosaref
