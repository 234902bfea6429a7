#include "quant/trace.h"

namespace tosaref {

void Trace::add(const char* name, const char* formula, Number result,
                std::initializer_list<Number> operands) {
  steps.push_back({name, formula, operands, result});
}

void Trace::add_access(const void* address) { steps.push_back({.address = address}); }

}  // namespace tosaref
