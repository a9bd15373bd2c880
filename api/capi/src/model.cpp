#include "api/capi/src/objects.h"

using namespace capi;
using ml::train::ExecutionMode;
using ml::train::ModelFormat;

namespace {

void compile(ml_train_model_h handle, const Properties &properties) {
  use<Model>(handle, [&](Model &object) {
    if (!object.model.getInitialized())
      object.model.setProperty(properties());
    object.check(object.model.compile());
    object.check(object.model.initialize());
  });
}

void run(ml_train_model_h handle, const Properties &properties) {
  use<Model>(handle, [&](Model &object) {
    object.forget_summary();
    object.check(object.model.train(properties()));
  });
}

std::shared_ptr<Model> read(const char *path, const PropertyList &properties) {
  auto object = std::make_shared<Model>();
  object->model.setProperty(properties); // some say how to load
  object->check(object->model.loadFromConfig(given(path, "the path")));
  object->model.setProperty(properties); // the others replace the file's
  return object;
}

void open(const char *path, ml_train_model_h *handle, const Properties &properties) {
  given(handle, "the place for the handle");
  given(path, "the path");
  const std::shared_ptr<Model> object = read(path, properties());
  object->check(object->model.compile());
  object->check(object->model.initialize(ExecutionMode::INFERENCE));
  *handle = issue(object);
}

bool has_layer(ml::train::Model &model, const std::string &name) {
  try {
    std::shared_ptr<ml::train::Layer> layer;
    return model.getLayer(name.c_str(), &layer) == ML_ERROR_NONE;
  } catch (const std::invalid_argument &) {
    return false;
  }
}

} // namespace

int ml_train_model_construct(ml_train_model_h *model) {
  return create(model, [] { return std::make_shared<Model>(); });
}

int ml_train_model_construct_with_conf(const char *model_conf, ml_train_model_h *model) {
  return create(model, [&] { return read(model_conf, {}); });
}

int ml_train_model_open(const char *path, ml_train_model_h *model, ...) {
  RETURN_GUARDED_VARIADIC(model, open(path, model, properties_in(arguments)));
}

int ml_train_model_destroy(ml_train_model_h model) { return destroy<Model>(model); }

int ml_train_model_compile(ml_train_model_h model, ...) {
  RETURN_GUARDED_VARIADIC(model, compile(model, properties_in(arguments)));
}

int ml_train_model_compile_with_single_param(ml_train_model_h model, const char *properties) {
  return guarded([&] { compile(model, properties_in(properties)); });
}

int ml_train_model_run(ml_train_model_h model, ...) {
  RETURN_GUARDED_VARIADIC(model, run(model, properties_in(arguments)));
}

int ml_train_model_run_with_single_param(ml_train_model_h model, const char *properties) {
  return guarded([&] { run(model, properties_in(properties)); });
}

int ml_train_model_cancel(ml_train_model_h model) {
  return guarded([&] {
    const std::shared_ptr<Object> object = find(model);
    as<Model>(object.get(), model).model.cancel();
  });
}

int ml_train_model_add_layer(ml_train_model_h model, ml_train_layer_h layer) {
  return guarded([&] {
    const Claim claim{model, layer};
    auto &owner = claim.get<Model>(model);
    auto &added = claim.get_free<Layer>(layer);
    if (has_layer(owner.model, added.part->getName()))
      refuse("the model already has a layer called {}", added.part->getName());
    owner.check(owner.model.addLayer(added.part));
    claim.attach(owner, added);
    owner.layer_handles[added.part.get()] = layer;
  });
}

int ml_train_model_get_layer(ml_train_model_h model, const char *layer_name,
                             ml_train_layer_h *layer) {
  return guarded([&] {
    const Claim claim{model};
    auto &owner = claim.get<Model>(model);
    given(layer, "the place for the handle");
    std::shared_ptr<ml::train::Layer> found;
    owner.check(owner.model.getLayer(layer_name, &found));
    void *&handle = owner.layer_handles[found.get()];
    if (!handle) {
      const auto object = std::make_shared<Layer>(found);
      handle = issue(object);
      claim.attach(owner, *object);
    }
    *layer = handle;
  });
}

int ml_train_model_set_optimizer(ml_train_model_h model, ml_train_optimizer_h optimizer) {
  return guarded([&] {
    const Claim claim{model, optimizer};
    auto &owner = claim.get<Model>(model);
    auto &added = claim.get_free<Optimizer>(optimizer);
    owner.check(owner.model.setOptimizer(added.part));
    claim.replace(owner, added);
  });
}

int ml_train_model_get_summary(ml_train_model_h model, ml_train_summary_type_e verbosity,
                               char **summary) {
  return guarded([&] {
    use<Model>(model, [&](Model &object) {
      given(summary, "the place for the summary");
      if (const int kind = number_in(verbosity);
          kind < 0 || kind > ML_TRAIN_SUMMARY_MODEL_VALID_ACCURACY)
        refuse("there is no summary of kind {}", kind);
      std::ostringstream text;
      object.model.summarize(text, verbosity);
      *summary = allocated_copy(text.str());
    });
  });
}

int ml_train_model_save(ml_train_model_h model, const char *file_path,
                        ml_train_model_format_e format) {
  return guarded([&] {
    use<Model>(model, [&](Model &object) {
      object.model.save(given(file_path, "the path"), static_cast<ModelFormat>(number_in(format)));
    });
  });
}

int ml_train_model_load(ml_train_model_h model, const char *file_path,
                        ml_train_model_format_e format) {
  return guarded([&] {
    use<Model>(model, [&](Model &object) {
      object.model.load(given(file_path, "the path"), static_cast<ModelFormat>(number_in(format)));
    });
  });
}
