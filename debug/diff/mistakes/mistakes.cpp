#include "debug/diff/mistakes/tampering.h"

namespace tosaref {

std::span<const Mistake> usual_mistakes() {
  using namespace mistakes;
  static const std::vector<Mistake> all = [] {
    std::vector<Mistake> joined;
    for (const auto kind :
         {in_rounding(), in_arithmetic(), in_blocks(), in_geometry(), in_selection()})
      joined.insert(joined.end(), kind.begin(), kind.end());
    return joined;
  }();
  return all;
}

}  // namespace tosaref
