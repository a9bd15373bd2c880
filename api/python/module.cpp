// nntrainer._native: nntr::Model with dictionaries for its options and reports. The Python files
// check the arguments, and let one thread in at a time.

#include "call.h"
#include "nntr/model.h"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <future>
#include <mutex>

namespace nntr::python {
namespace {

namespace py = pybind11;
using namespace py::literals;

using Floats = py::array_t<float, py::array::c_style>;

/// Messages quote paths and files, which need not be UTF-8.
py::str text_of(std::string_view bytes) {
  return py::bytes{bytes}.attr("decode")("utf-8", "backslashreplace");
}

std::span<const float> values_of(py::handle array) {
  if (!py::isinstance<Floats>(array))
    throw py::type_error{"expected a contiguous array of float32"};
  const auto floats = py::reinterpret_borrow<Floats>(array);
  return {floats.data(), static_cast<size_t>(floats.size())};
}

Floats array_of(std::vector<float> &&values) {
  auto *kept = new std::vector<float>{std::move(values)};
  const py::capsule owner{kept, [](void *held) { delete static_cast<std::vector<float> *>(held); }};
  return Floats{static_cast<py::ssize_t>(kept->size()), kept->data(), owner};
}

/// Takes (paths, label column, arrays). The arrays stay the caller's.
Data data_of(const py::tuple &parts) {
  Data data{parts[0].cast<std::vector<std::string>>(), parts[1].cast<std::string>()};
  for (const py::handle array : parts[2])
    data.arrays.push_back(values_of(array));
  return data;
}

/// Leaves `option` as it is if the keyword is absent or None.
template <class T> void read(const py::kwargs &given, const char *name, T &option) {
  if (!given.contains(name) || given[name].is_none())
    return;
  try {
    option = given[name].cast<T>();
  } catch (const py::cast_error &) {
    throw py::value_error{py::str{"{} cannot be {!r}"}.format(name, given[name])};
  }
}

py::dict report_of(const Metrics &metrics) {
  return py::dict{"loss"_a = metrics.loss, "accuracy"_a = metrics.accuracy,
                  "samples"_a = metrics.samples};
}

py::list report_of(const std::vector<Port> &ports) {
  py::list result;
  for (const Port &port : ports)
    result.append(py::dict{"name"_a = port.name, "shape"_a = port.shape,
                           "holds_indices"_a = port.holds_indices});
  return result;
}

/// Any thread of the engine may warn, and Python takes the messages when it can.
class Warnings {
public:
  void add(const std::string &message) {
    const std::lock_guard lock{mutex};
    messages.push_back(message);
  }

  py::list take() {
    std::unique_lock lock{mutex};
    const std::vector<std::string> taken = std::exchange(messages, {});
    lock.unlock();
    py::list result;
    for (const std::string &message : taken)
      result.append(text_of(message));
    return result;
  }

private:
  std::mutex mutex;
  std::vector<std::string> messages;
};

/// Runs `work`, which has no result and no way to be stopped, without the GIL.
void run_to_end(const std::function<void()> &work) {
  Call{}.run([&] {
    work();
    return true;
  });
}

Model load(const std::string &source, bool is_text, const std::shared_ptr<Warnings> &warnings,
           const py::kwargs &given) {
  LoadOptions options{.on_warning = [warnings](const std::string &text) { warnings->add(text); }};
  read(given, "weights", options.weights);
  read(given, "overrides", options.overrides);
  read(given, "threads", options.threads);
  read(given, "seed", options.seed);
  read(given, "type", options.type);
  read(given, "memory_limit", options.memory_limit);
  read(given, "context", options.context);
  read(given, "adapter", options.adapter);
  return Call{}.run(
      [&] { return is_text ? Model::from_ini(source, options) : Model::load(source, options); });
}

py::dict summary(const Model &model) {
  const Summary all = model.summary();
  py::list weights;
  for (const WeightSummary &weight : all.weights)
    weights.append(py::dict{"name"_a = weight.name, "shape"_a = weight.shape,
                            "trainable"_a = weight.trainable});
  return py::dict{"inputs"_a = report_of(all.inputs), "labels"_a = report_of(all.labels),
                  "outputs"_a = report_of(all.outputs), "weights"_a = weights};
}

void set_batch_size(Model &model, const std::string &size) {
  Description description = model.description();
  description.set("model", {{"batch_size", size}});
  run_to_end([&] { model.redescribe(description); });
}

void train(Model &model, const py::tuple &data, const py::tuple &valid, const py::object &on_epoch,
           const py::kwargs &given) {
  Call call;
  TrainOptions options{.train = data_of(data), .valid = data_of(valid)};
  read(given, "epochs", options.epochs);
  read(given, "out", options.out);
  read(given, "resume", options.resume);
  options.should_stop = [&] { return call.is_interrupted(); };
  options.on_epoch = [&](const EpochReport &epoch) {
    call.with_gil([&] {
      on_epoch(epoch.epoch, report_of(epoch.train),
               epoch.valid ? py::object{report_of(*epoch.valid)} : py::none{}, epoch.seconds);
    });
  };
  call.run([&] { return model.train(options); });
}

py::dict evaluate(Model &model, const py::tuple &given) {
  const Data data = data_of(given);
  Call call;
  // It has no callback, so this thread stays free to watch for signals.
  return report_of(call.run([&] {
    auto metrics = std::async(std::launch::async, [&] { return model.evaluate(data); });
    while (metrics.wait_for(Call::signal_interval) != std::future_status::ready)
      if (call.is_interrupted())
        model.cancel();
    return metrics.get();
  }));
}

/// A flat array for each output, and the number of samples.
py::tuple predict(Model &model, const py::tuple &given) {
  const Data data = data_of(given);
  std::vector<std::vector<float>> outputs;
  size_t samples = 0;
  Call call;
  call.run([&] {
    model.predict(data, [&](const Predictions &batch) {
      if (call.is_interrupted())
        call.throw_if_interrupted();
      outputs.resize(batch.outputs.size());
      for (size_t index = 0; const std::span<const float> values : batch.outputs) {
        std::vector<float> &all = outputs[index++];
        if (samples == 0)
          all.reserve(values.size() / batch.samples * batch.total_samples);
        all.insert(all.end(), values.begin(), values.end());
      }
      samples += batch.samples;
    });
    return true;
  });
  py::list arrays;
  for (std::vector<float> &values : outputs)
    arrays.append(array_of(std::move(values)));
  return py::make_tuple(arrays, samples);
}

/// `prompt` is a text, or a list of (role, content). `should_stop` may be None.
py::dict generate(Model &model, const py::object &prompt, const py::object &on_text,
                  const py::object &should_stop, const py::kwargs &given) {
  Call call;
  GenerateOptions options;
  read(given, "max_tokens", options.max_tokens);
  read(given, "temperature", options.temperature);
  read(given, "top_k", options.top_k);
  read(given, "top_p", options.top_p);
  read(given, "min_p", options.min_p);
  read(given, "repetition_penalty", options.repetition_penalty);
  read(given, "seed", options.seed);
  read(given, "stop", options.stop);
  read(given, "thinking", options.thinking);
  if (!on_text.is_none())
    options.on_text = [&](std::string_view text) { call.with_gil([&] { on_text(text); }); };
  options.should_stop = [&] {
    bool is_unwanted = false;
    if (!should_stop.is_none())
      call.with_gil([&] { is_unwanted = should_stop().cast<bool>(); });
    return is_unwanted || call.is_interrupted();
  };

  const bool is_chat = py::isinstance<py::list>(prompt);
  const std::string text = is_chat ? "" : prompt.cast<std::string>();
  std::vector<Message> messages;
  if (is_chat)
    for (const auto &[role, content] :
         prompt.cast<std::vector<std::pair<std::string, std::string>>>())
      messages.push_back({role, content});

  const Generation result = call.run(
      [&] { return is_chat ? model.chat(messages, options) : model.generate(text, options); });
  return py::dict{"text"_a = result.text, "token_ids"_a = result.token_ids,
                  "finish_reason"_a =
                      result.finish_reason == Generation::Finish::Stop ? "stop" : "length"};
}

double perplexity(Model &model, const std::string &text) {
  Call call;
  const PerplexityOptions options{.on_window = [&](size_t, size_t) {
    if (call.is_interrupted())
      call.throw_if_interrupted();
  }};
  return call.run([&] { return model.perplexity(text, options).perplexity; });
}

void finetune(Model &model, const py::object &on_step, const py::object &on_validation,
              const py::kwargs &given) {
  Call call;
  FinetuneOptions options;
  read(given, "train", options.train);
  read(given, "valid", options.valid);
  read(given, "out", options.out);
  read(given, "resume", options.resume);
  read(given, "rank", options.rank);
  read(given, "alpha", options.alpha);
  read(given, "projections", options.projections);
  read(given, "dropout", options.dropout);
  read(given, "full", options.full);
  read(given, "steps", options.steps);
  read(given, "epochs", options.epochs);
  read(given, "batch_size", options.batch_size);
  read(given, "learning_rate", options.learning_rate);
  options.should_stop = [&] { return call.is_interrupted(); };
  options.on_step = [&](const FinetuneStep &step) {
    call.with_gil([&] { on_step(step.step, step.loss, step.tokens_per_second); });
  };
  options.on_validation = [&](size_t step, double loss) {
    call.with_gil([&] { on_validation(step, loss); });
  };
  call.run([&] { return model.finetune(options); });
}

void save(Model &model, const std::string &path, const py::kwargs &given) {
  SaveOptions options;
  read(given, "weights_only", options.weights_only);
  read(given, "type", options.type);
  run_to_end([&] { model.save(path, options); });
}

Floats weight(Model &model, const std::string &name) {
  return array_of(Call{}.run([&] { return model.weight(name); }));
}

void set_weights(Model &model, const py::dict &given) {
  NamedWeights weights;
  for (const auto &[name, array] : given)
    weights.emplace(name.cast<std::string>(), values_of(array));
  run_to_end([&] { model.set_weights(weights); });
}

template <void (Model::*member)(const std::string &)>
void with_path(Model &model, const std::string &path) {
  run_to_end([&] { (model.*member)(path); });
}

void define_error(py::module_ &module) {
  static const py::handle error = PyErr_NewExceptionWithDoc(
      "nntrainer.Error", "The engine refused its input, or failed.", PyExc_RuntimeError, nullptr);
  module.attr("Error") = error;
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const py::builtin_exception &) {
      throw;
    } catch (const std::runtime_error &failure) {
      py::set_error(error, text_of(failure.what()));
    }
  });
}

} // namespace

PYBIND11_MODULE(_native, module) {
  define_error(module);
  module.attr("version") = version();
  py::class_<Warnings, std::shared_ptr<Warnings>>{module, "Warnings"}
      .def(py::init())
      .def("take", &Warnings::take);
  py::class_<Model>{module, "Model"}
      .def(py::init(&load))
      .def("summary", summary)
      .def("class_names", &Model::class_names)
      .def("is_pretrained", &Model::is_pretrained)
      .def("set_batch_size", set_batch_size)
      .def("train", train)
      .def("evaluate", evaluate)
      .def("predict", predict)
      .def("generate", generate)
      .def("perplexity", perplexity)
      .def("finetune", finetune)
      .def("use_adapter", with_path<&Model::use_adapter>)
      .def("save_adapter", with_path<&Model::save_adapter>)
      .def("save", save)
      .def("weight", weight)
      .def("set_weights", set_weights);
}

} // namespace nntr::python
