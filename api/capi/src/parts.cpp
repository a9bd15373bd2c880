#include "api/capi/src/objects.h"

using namespace capi;
namespace train = ml::train;

namespace {

template <class T> void set(void *handle, const Properties &properties) {
  use<T>(handle, [&](T &object) {
    if (auto *owner = dynamic_cast<Model *>(object.owner))
      owner->forget_summary();
    object.part->setProperty(properties());
  });
}

} // namespace

int ml_train_layer_create(ml_train_layer_h *layer, ml_train_layer_type_e type) {
  return create(layer, [&] {
    return std::make_shared<Layer>(
        train::createLayer(static_cast<train::LayerType>(number_in(type))));
  });
}

int ml_train_layer_set_property(ml_train_layer_h layer, ...) {
  RETURN_GUARDED_VARIADIC(layer, set<Layer>(layer, properties_in(arguments)));
}

int ml_train_layer_set_property_with_single_param(ml_train_layer_h layer, const char *properties) {
  return guarded([&] { set<Layer>(layer, properties_in(properties)); });
}

int ml_train_layer_destroy(ml_train_layer_h layer) { return destroy<Layer>(layer); }

int ml_train_optimizer_create(ml_train_optimizer_h *optimizer, ml_train_optimizer_type_e type) {
  return create(optimizer, [&] {
    return std::make_shared<Optimizer>(
        train::createOptimizer(static_cast<train::OptimizerType>(number_in(type))));
  });
}

int ml_train_optimizer_set_property(ml_train_optimizer_h optimizer, ...) {
  RETURN_GUARDED_VARIADIC(optimizer, set<Optimizer>(optimizer, properties_in(arguments)));
}

int ml_train_optimizer_set_property_with_single_param(ml_train_optimizer_h optimizer,
                                                      const char *properties) {
  return guarded([&] { set<Optimizer>(optimizer, properties_in(properties)); });
}

int ml_train_optimizer_set_lr_scheduler(ml_train_optimizer_h optimizer,
                                        ml_train_lr_scheduler_h lr_scheduler) {
  return guarded([&] {
    const Claim claim{optimizer, lr_scheduler};
    auto &owner = claim.get<Optimizer>(optimizer);
    auto &added = claim.get_free<Scheduler>(lr_scheduler);
    owner.part->setLearningRateScheduler(added.part);
    claim.replace(owner, added);
  });
}

int ml_train_optimizer_destroy(ml_train_optimizer_h optimizer) {
  return destroy<Optimizer>(optimizer);
}

int ml_train_lr_scheduler_create(ml_train_lr_scheduler_h *lr_scheduler,
                                 ml_train_lr_scheduler_type_e type) {
  return create(lr_scheduler, [&] {
    return std::make_shared<Scheduler>(train::createLearningRateScheduler(
        static_cast<train::LearningRateSchedulerType>(number_in(type))));
  });
}

int ml_train_lr_scheduler_set_property(ml_train_lr_scheduler_h lr_scheduler, ...) {
  RETURN_GUARDED_VARIADIC(lr_scheduler, set<Scheduler>(lr_scheduler, properties_in(arguments)));
}

int ml_train_lr_scheduler_set_property_with_single_param(ml_train_lr_scheduler_h lr_scheduler,
                                                         const char *properties) {
  return guarded([&] { set<Scheduler>(lr_scheduler, properties_in(properties)); });
}

int ml_train_lr_scheduler_destroy(ml_train_lr_scheduler_h lr_scheduler) {
  return destroy<Scheduler>(lr_scheduler);
}
