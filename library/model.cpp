#include "library/model.h"

#include "reference_model/files/graph_file.h"
#include "reference_model/option_names.h"

using namespace tosaref;

struct tosaref_options {
  Settings settings;
  std::vector<std::string> outputs;
};

namespace {

Options options_of(const tosaref_options* handle) {
  if (handle == nullptr) return {};
  Options options = options_from(handle->settings);
  options.outputs = handle->outputs;
  return options;
}

const TensorType& type_of(const tosaref_tensor* tensor) {
  static const TensorType none{DType::Unknown, {}};
  return tensor == nullptr ? none : tensor->type;
}

}  // namespace

const char* tosaref_version() { return TOSAREF_VERSION; }

tosaref_error* tosaref_options_new(tosaref_options** options) {
  return create(options, [] { return new tosaref_options; });
}

void tosaref_options_free(tosaref_options* options) { delete options; }

tosaref_error* tosaref_options_set(tosaref_options* options, const char* name, const char* value) {
  return guarded([&] {
    require_option_name(required(name, "name"));
    required(options, "options")->settings.replace(name, required(value, "value"));
  });
}

tosaref_error* tosaref_options_add_output(tosaref_options* options, const char* tensor_name) {
  return guarded([&] {
    required(options, "options")->outputs.emplace_back(required(tensor_name, "tensor_name"));
  });
}

tosaref_model::tosaref_model(Model checked) : model(std::move(checked)) {
  for (const Value* each : model.inputs())
    tensors[TOSAREF_INPUTS].push_back({each->name, each->declared_type(), each->is_unranked});
  for (const Value* each : model.outputs())
    tensors[TOSAREF_OUTPUTS].push_back({each->name, each->type, each->is_unranked});
  for (const Value* each : model.variables())
    tensors[TOSAREF_VARIABLES].push_back({each->name, each->type});
}

tosaref_error* tosaref_model_load(const char* path, const tosaref_options* options,
                                  tosaref_model** model) {
  return create(model, [&] {
    const Options chosen = options_of(options);
    tosaref_model loaded(concerning_file(
        required(path, "path"), [&] { return Model(read_graph_copy(path, chosen), chosen); }));
    loaded.file = path;
    return new tosaref_model(std::move(loaded));
  });
}

tosaref_error* tosaref_model_parse(const void* bytes, size_t size, const tosaref_options* options,
                                   tosaref_model** model) {
  return create(model, [&] {
    const std::span contents(static_cast<const std::byte*>(required(bytes, "bytes")), size);
    const Options chosen = options_of(options);
    return new tosaref_model(Model(parse_graph(Buffer::copy_of(contents), chosen), chosen));
  });
}

tosaref_error* tosaref_model_specialise(const tosaref_model* model, const char* input_name,
                                        const int64_t* sizes, size_t rank,
                                        tosaref_model** specialised) {
  return create(specialised, [&] {
    const std::span given(rank == 0 ? sizes : required(sizes, "sizes"), rank);
    tosaref_model closed(concerning_file(required(model, "model")->file, [&] {
      return model->model.specialised(
          {{required(input_name, "input_name"), Shape(given.begin(), given.end())}});
    }));
    closed.file = model->file;
    return new tosaref_model(std::move(closed));
  });
}

void tosaref_model_free(tosaref_model* model) { delete model; }

int64_t tosaref_model_tensor_count(const tosaref_model* model, int32_t role) {
  if (model == nullptr || role < 0 || role >= std::ssize(model->tensors)) return 0;
  return std::ssize(model->tensors[role]);
}

const tosaref_tensor* tosaref_model_tensor(const tosaref_model* model, int32_t role,
                                           int64_t index) {
  if (index < 0 || index >= tosaref_model_tensor_count(model, role)) return nullptr;
  return &model->tensors[role][index];
}

const char* tosaref_tensor_name(const tosaref_tensor* tensor) {
  return tensor == nullptr ? "" : tensor->name.c_str();
}

int32_t tosaref_tensor_dtype(const tosaref_tensor* tensor) {
  return static_cast<int32_t>(type_of(tensor).dtype);
}

int64_t tosaref_tensor_rank(const tosaref_tensor* tensor) {
  return tensor != nullptr && tensor->is_unranked ? -1 : type_of(tensor).shape.rank();
}

int64_t tosaref_tensor_dimension(const tosaref_tensor* tensor, int64_t axis) {
  return axis >= 0 && axis < tosaref_tensor_rank(tensor) ? tensor->type.shape[axis] : 0;
}

int64_t tosaref_tensor_element_count(const tosaref_tensor* tensor) {
  if (tensor == nullptr) return 0;
  return tensor->is_unranked ? -1 : tensor->type.shape.checked_count().value_or(-1);
}

int64_t tosaref_tensor_element_size(const tosaref_tensor* tensor) {
  return element_size(type_of(tensor).dtype);
}
