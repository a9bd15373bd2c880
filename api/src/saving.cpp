#include "api/src/state.h"
#include "nntrainer/base/file.h"
#include "nntrainer/formats/ini.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/quantization.h"

#include <cmath>

namespace nntr {

namespace engine = nntrainer;

namespace {

void save_as_it_is(engine::Model &model, const std::string &path, const SaveOptions &options) {
  const std::string name = name_in_format(path, options.format);
  if (engine::extension_of(name) != ".ini") {
    model.save(path, engine::format_of(name), !options.weights_only);
    return warn_of_untrained_head(model);
  }
  engine::AtomicFile file{path};
  file.write(engine::print_ini(model.description));
  file.commit();
}

std::vector<WeightReport> save_retyped(engine::Model &model, const std::string &path,
                                       const SaveOptions &options) {
  const engine::Retyped retyped = engine::with_weight_type(model, weight_type(options.type));
  save_as_it_is(*retyped.model, path, options);

  std::vector<WeightReport> reports;
  for (const engine::Weight &weight : retyped.model->graph.weights) {
    const engine::WeightChange &change = retyped.changes[reports.size()];
    reports.push_back({weight.name(), std::string{traits_of(weight.type).name},
                       weight.spec.shape.elements(), change.bytes_before, resting_bytes(weight),
                       change.relative_error});
  }
  return reports;
}

std::vector<WeightReport> save_pretrained(engine::Model &model, const engine::Pretrained &base,
                                          const engine::Adapter &adapter, const std::string &path,
                                          const SaveOptions &options) {
  if (engine::extension_of(name_in_format(path, options.format)) != ".gguf")
    engine::fail("{}: a pretrained language model is written as .gguf, or its description as .ini",
                 path);
  const engine::Warn &warn = model.environment.warn;
  // A type as narrow as the base's would round a small update away.
  engine::Pretrained files =
      merged(base, adapter, options.type.empty() ? engine::DataType::FP16 : engine::DataType::FP32);
  if (!options.type.empty())
    engine::quantize_weights(files, weight_type(options.type), warn);

  const auto all_written = engine::write_pretrained(model.cpu, files, path, warn);
  if (options.type.empty())
    return {};
  std::vector<WeightReport> reports;
  double adapted_error = 0;
  for (const engine::WrittenWeight &written : all_written) {
    const engine::TypeTraits &type = traits_of(written.type);
    reports.push_back({written.name, std::string{type.name},
                       written.bytes / type.block_bytes * type.block_elements, written.bytes_before,
                       written.bytes, written.relative_error});
    if (adapter.contains(written.name.substr(0, written.name.rfind('.'))))
      adapted_error = std::hypot(adapted_error, written.error);
  }
  constexpr double negligible = 0.05;
  if (const double update = norm_of(model.cpu, adapter);
      update > 0 && adapted_error > negligible * update)
    warn(
        fmt::format("rounding to {} moves the adapted weights by {:.0f}% of what the adapter adds, "
                    "so part of it is lost; merge without a type, or keep the adapter apart",
                    options.type, 100 * adapted_error / update));
  return reports;
}

} // namespace

std::vector<WeightReport> Model::save(const std::string &path, const SaveOptions &options) {
  state->expect_current("be saved");
  if (is_pretrained() && engine::extension_of(name_in_format(path, options.format)) != ".ini")
    return save_pretrained(state->model(), state->base, state->adapter, path, options);
  if (!is_pretrained() && !options.type.empty())
    return save_retyped(*state->described, path, options);
  save_as_it_is(state->model(), path, options);
  return {};
}

} // namespace nntr
