#include <map>

#include "library/boundary.h"

using namespace tosaref;

struct tosaref_error {
  Verdict verdict = Verdict::not_run;
  std::string text;
  std::vector<std::map<std::string, std::string, std::less<>>> diagnostics;
};

namespace {

/// For when there is no memory left to describe an error. Its text is short enough to need none.
const tosaref_error* out_of_memory() {
  static const tosaref_error error{Verdict::not_run, "out of memory\n"};
  return &error;
}

tosaref_error error_of(const std::vector<Diagnostic>& diagnostics) {
  tosaref_error error{verdict_of(diagnostics)};
  for (const Diagnostic& each : diagnostics) {
    error.text += to_string(each);
    auto& fields = error.diagnostics.emplace_back();
    fields = {{"verdict", std::string(to_string(each.verdict))},
              {"rule", each.rule},
              {"found", each.found},
              {"expected", each.expected},
              {"file", each.file},
              {"tensor", each.tensor}};
    if (each.element) fields["element"] = to_string(*each.element);
    if (each.site || each.source) fields["location"] = each.location();
    if (!each.site) continue;
    fields["operator"] = to_string(each.site->op);
    fields["node"] = std::to_string(each.site->node);
    fields["region"] = each.site->region;
  }
  return error;
}

}  // namespace

tosaref_error* tosaref::error_in(const std::function<void()>& work) noexcept {
  try {
    const std::vector<Diagnostic> diagnostics = outcome_of(work);
    return diagnostics.empty() ? nullptr : new tosaref_error(error_of(diagnostics));
  } catch (const std::bad_alloc&) {
    return const_cast<tosaref_error*>(out_of_memory());
  }
}

void tosaref_error_free(tosaref_error* error) {
  if (error != out_of_memory()) delete error;
}

int32_t tosaref_error_verdict(const tosaref_error* error) {
  return static_cast<int32_t>(error == nullptr ? Verdict::valid : error->verdict);
}

const char* tosaref_error_text(const tosaref_error* error) {
  return error == nullptr ? "" : error->text.c_str();
}

int64_t tosaref_error_diagnostic_count(const tosaref_error* error) {
  return error == nullptr ? 0 : std::ssize(error->diagnostics);
}

const char* tosaref_error_field(const tosaref_error* error, int64_t diagnostic, const char* field) {
  if (field == nullptr || diagnostic < 0 || diagnostic >= tosaref_error_diagnostic_count(error))
    return "";
  const auto& fields = error->diagnostics[diagnostic];
  const auto found = fields.find(field);
  return found == fields.end() ? "" : found->second.c_str();
}
