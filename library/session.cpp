#include "reference_model/session.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "library/model.h"
#include "quant/element.h"

using namespace tosaref;

namespace {

constexpr Rule name_exists{
    Verdict::not_run, "library.name",
    "a name from that list. Other outputs are chosen in the model's options"};
constexpr Rule elements_match{
    Verdict::not_run, "library.elements",
    "the tensor's own type, and its number of elements. In C++, uint8_t "
    "stands for bool or a float of one byte, and uint16_t for one of two"};
constexpr Rule offset_inside{Verdict::not_run, "library.offset",
                             "a row-major offset inside the tensor"};
constexpr Rule value_fits{Verdict::not_run, "library.value",
                          "a value that the element's bits hold, signed or unsigned"};
constexpr Rule inputs_set{Verdict::not_run, "library.inputs_set",
                          "a value for every element of every input, before the run"};
constexpr Rule shapes_known{Verdict::not_run, "library.specialised",
                            "a model that is specialised for each input with a dynamic shape"};
constexpr Rule has_run{Verdict::not_run, "library.has_run",
                       "a valid run, before its outputs are read"};

void require_match(const tosaref_tensor& tensor, int32_t dtype, size_t count) {
  const auto given = static_cast<DType>(dtype);
  if (given == tensor.type.dtype && std::cmp_equal(count, tensor.type.shape.count())) return;
  fail(elements_match, "{} elements of type {} for {}, which is {}", count, given,
       quote(tensor.name), tensor.type);
}

void require_inside(const tosaref_tensor& tensor, Index offset) {
  if (offset < 0 || offset >= tensor.type.shape.count())
    fail(offset_inside, "offset {} in {}, which is {}", offset, quote(tensor.name), tensor.type);
}

Tensor copy_in(const tosaref_tensor& tensor, int32_t dtype, const void* data, size_t count) {
  require_match(tensor, dtype, count);
  const auto* bytes = static_cast<const std::byte*>(required(data, "data"));
  return {tensor.type, Buffer::copy_of({bytes, bytes + tensor.type.size_in_bytes()})};
}

void copy_out(const Tensor& tensor, void* data) {
  std::memcpy(required(data, "data"), tensor.data.data(), tensor.type.size_in_bytes());
}

/// The bits as an element holds them: int4 and int48 extend their sign.
std::int64_t stored_form(const tosaref_tensor& tensor, std::int64_t value) {
  const DType dtype = tensor.type.dtype;
  const int width = is_block_scaled(dtype) ? 16 : bit_width(dtype);
  const int unused_bits = 64 - (dtype == DType::Bool ? 1 : width);
  const std::int64_t extended = value << unused_bits >> unused_bits;
  const bool fits_unsigned =
      std::cmp_equal(static_cast<std::uint64_t>(value) << unused_bits >> unused_bits, value);
  if (!fits_unsigned && (extended != value || dtype == DType::Bool))
    fail(value_fits, "{} for {}, which is {}", value, quote(tensor.name), tensor.type);
  return dtype == DType::Bool ? value
         : is_floating_point(dtype)
             ? static_cast<std::int64_t>(static_cast<std::uint64_t>(value) << unused_bits >>
                                         unused_bits)
             : extended;
}

void set_element(const Tensor& tensor, Index offset, std::int64_t stored) {
  const Index size = element_size(tensor.type.dtype);
  std::memcpy(tensor.data.data() + offset * size, &stored, size);
}

/// An integer with its sign, or a float's bits.
std::int64_t element_of(const Tensor& tensor, Index offset) {
  const DType dtype = tensor.type.dtype;
  return is_floating_point(dtype)
             ? static_cast<std::int64_t>(bits_at(tensor.data.data(), dtype, offset))
             : integer_at(tensor.data.data(), dtype, offset);
}

}  // namespace

struct tosaref_session {
  explicit tosaref_session(const tosaref_model& model) : model(model), session(model.model) {
    for (const Value* input : model.model.inputs()) {
      if (input->is_dynamic())
        fail(shapes_known, "{} is {}", quote(input->name), declaration_text(*input));
    }
    for (const tosaref_tensor& input : model.tensors[TOSAREF_INPUTS]) {
      inputs.push_back(Tensor::allocate(input.type));
      unset.emplace_back(input.type.shape.count(), true);
    }
  }

  struct Found {
    const tosaref_tensor& tensor;
    Index index;
  };

  Found find(tosaref_role role, const char* name) const {
    const std::vector<tosaref_tensor>& list = model.tensors[role];
    const auto found =
        std::ranges::find(list, std::string_view(required(name, "name")), &tosaref_tensor::name);
    if (found != list.end()) return {*found, found - list.begin()};
    std::vector<std::string> names(list.size());
    std::ranges::transform(list, names.begin(), &tosaref_tensor::name);
    fail(name_exists, "{} is not among the {}: {}", quote(name),
         std::array{"inputs", "outputs", "variables"}[role], quote_list(names));
  }

  [[nodiscard]] const Tensor& output(Index index) const {
    if (outputs.empty()) fail(has_run, "no run yet, or the last one has failed");
    return outputs[index];
  }

  /// A variable is copied once between two runs, however many of its elements are read or set.
  struct VariableCopy {
    Tensor value;
    bool is_edited = false;
  };

  VariableCopy& variable(const std::string& name) const {
    if (!variable_copies.contains(name)) variable_copies[name] = {session.variable(name)};
    return variable_copies[name];
  }

  void run() {
    outputs.clear();
    for (Index i : range(std::ssize(inputs))) {
      if (const auto gap = std::ranges::find(unset[i], true); gap != unset[i].end()) {
        fail(inputs_set, "element {} of {} is not set",
             inputs[i].type.shape.index_of(gap - unset[i].begin()),
             quote(model.tensors[TOSAREF_INPUTS][i].name));
      }
      unset[i].clear();
    }
    for (const auto& [name, copy] : variable_copies) {
      if (copy.is_edited) session.set_variable(name, copy.value);
    }
    variable_copies.clear();
    outputs = concerning_file(model.file, [&] { return session.run(inputs); });
  }

  tosaref_model model;
  Session session;
  std::vector<Tensor> inputs;
  std::vector<std::vector<bool>> unset;  ///< for each input, by element; empty once all are set
  std::vector<Tensor> outputs;
  mutable std::map<std::string, VariableCopy> variable_copies;
};

tosaref_error* tosaref_session_new(const tosaref_model* model, tosaref_session** session) {
  return create(session, [&] { return new tosaref_session(*required(model, "model")); });
}

void tosaref_session_free(tosaref_session* session) { delete session; }

tosaref_error* tosaref_session_set_input(tosaref_session* session, const char* name, int32_t dtype,
                                         const void* data, size_t count) {
  return guarded([&] {
    const auto [tensor, index] = required(session, "session")->find(TOSAREF_INPUTS, name);
    session->inputs[index] = copy_in(tensor, dtype, data, count);
    session->unset[index].clear();
  });
}

tosaref_error* tosaref_session_run(tosaref_session* session) {
  return guarded([&] { required(session, "session")->run(); });
}

tosaref_error* tosaref_session_get_output(const tosaref_session* session, const char* name,
                                          int32_t dtype, void* data, size_t count) {
  return guarded([&] {
    const auto [tensor, index] = required(session, "session")->find(TOSAREF_OUTPUTS, name);
    require_match(tensor, dtype, count);
    copy_out(session->output(index), data);
  });
}

tosaref_error* tosaref_session_get_overflowed_sums(const tosaref_session* session, int64_t* count) {
  return guarded([&] {
    *required(count, "count") = required(session, "session")->session.overflows().count();
  });
}

tosaref_error* tosaref_session_set_input_element(tosaref_session* session, const char* name,
                                                 int64_t offset, int64_t value) {
  return guarded([&] {
    const auto [tensor, index] = required(session, "session")->find(TOSAREF_INPUTS, name);
    require_inside(tensor, offset);
    set_element(session->inputs[index], offset, stored_form(tensor, value));
    if (!session->unset[index].empty()) session->unset[index][offset] = false;
  });
}

tosaref_error* tosaref_session_get_output_element(const tosaref_session* session, const char* name,
                                                  int64_t offset, int64_t* value) {
  return guarded([&] {
    const auto [tensor, index] = required(session, "session")->find(TOSAREF_OUTPUTS, name);
    require_inside(tensor, offset);
    *required(value, "value") = element_of(session->output(index), offset);
  });
}

tosaref_error* tosaref_session_set_variable(tosaref_session* session, const char* name,
                                            int32_t dtype, const void* data, size_t count) {
  return guarded([&] {
    const auto [tensor, index] = required(session, "session")->find(TOSAREF_VARIABLES, name);
    session->session.set_variable(name, copy_in(tensor, dtype, data, count));
    session->variable_copies.erase(name);
  });
}

tosaref_error* tosaref_session_get_variable(const tosaref_session* session, const char* name,
                                            int32_t dtype, void* data, size_t count) {
  return guarded([&] {
    require_match(required(session, "session")->find(TOSAREF_VARIABLES, name).tensor, dtype, count);
    const bool has_copy = session->variable_copies.contains(name);
    copy_out(has_copy ? session->variable(name).value : session->session.variable(name), data);
  });
}

tosaref_error* tosaref_session_set_variable_element(tosaref_session* session, const char* name,
                                                    int64_t offset, int64_t value) {
  return guarded([&] {
    const tosaref_tensor& tensor =
        required(session, "session")->find(TOSAREF_VARIABLES, name).tensor;
    require_inside(tensor, offset);
    tosaref_session::VariableCopy& copy = session->variable(name);
    set_element(copy.value, offset, stored_form(tensor, value));
    copy.is_edited = true;
  });
}

tosaref_error* tosaref_session_get_variable_element(const tosaref_session* session,
                                                    const char* name, int64_t offset,
                                                    int64_t* value) {
  return guarded([&] {
    require_inside(required(session, "session")->find(TOSAREF_VARIABLES, name).tensor, offset);
    *required(value, "value") = element_of(session->variable(name).value, offset);
  });
}

tosaref_error* tosaref_session_reset_variables(tosaref_session* session) {
  return guarded([&] {
    required(session, "session")->session.reset_variables();
    session->variable_copies.clear();
  });
}
