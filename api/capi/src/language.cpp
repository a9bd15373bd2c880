#include "api/capi/src/objects.h"

using namespace capi;
using ccapi::take;

namespace {

/// The arguments that generating and chatting share.
struct Reply {
  ml_train_text_cb cb;
  void *user_data;
  char **text;
  Properties properties;
};

nntr::GenerateOptions generate_options(const PropertyList &properties) {
  nntr::Settings given = ccapi::parse(properties);
  nntr::GenerateOptions options{.max_tokens = take<size_t>(given, "max_tokens"),
                                .temperature = take<float>(given, "temperature"),
                                .top_p = take<float>(given, "top_p"),
                                .min_p = take<float>(given, "min_p"),
                                .repetition_penalty = take<float>(given, "repetition_penalty"),
                                .top_k = take<size_t>(given, "top_k"),
                                .seed = take<uint64_t>(given, "seed").value_or(0),
                                .thinking = take<bool>(given, "thinking")};
  ccapi::refuse_rest(given, "generation",
                     "max_tokens, temperature, top_k, top_p, min_p, repetition_penalty, seed and "
                     "thinking");
  return options;
}

template <class Generate>
void give(ml_train_model_h handle, const Reply &reply, Generate &&generate) {
  use_natively(handle, [&](Model &, nntr::Model &model) {
    nntr::GenerateOptions options = generate_options(reply.properties());
    bool is_enough = false;
    options.should_stop = [&] { return is_enough; };
    options.on_text = [&](std::string_view piece) {
      if (const InCallback mark; reply.cb && !is_enough)
        is_enough = reply.cb(std::string{piece}.c_str(), reply.user_data) != 0;
    };
    const nntr::Generation result = generate(model, options);
    if (reply.text)
      *reply.text = allocated_copy(result.text);
  });
}

void generate(ml_train_model_h handle, const char *prompt, const Reply &reply) {
  give(handle, reply, [&](nntr::Model &model, const nntr::GenerateOptions &options) {
    return model.generate(given(prompt, "the prompt"), options);
  });
}

void chat(ml_train_model_h handle, const ml_train_message_s *messages, size_t count,
          const Reply &reply) {
  std::vector<nntr::Message> turns;
  for (const auto &[role, content] : std::span{given(messages, "the list of messages"), count})
    turns.push_back({given(role, "a message's role"), given(content, "a message's content")});
  give(handle, reply, [&](nntr::Model &model, const nntr::GenerateOptions &options) {
    return model.chat(turns, options);
  });
}

nntr::FinetuneOptions finetune_options(const PropertyList &properties) {
  nntr::Settings given = ccapi::parse(properties);
  nntr::FinetuneOptions options{.resume = take<bool>(given, "resume").value_or(false),
                                .rank = take<size_t>(given, "rank"),
                                .alpha = take<float>(given, "alpha"),
                                .projections =
                                    ccapi::split(take(given, "projections").value_or(""), ','),
                                .dropout = take<float>(given, "dropout").value_or(0),
                                .steps = take<size_t>(given, "steps"),
                                .epochs = take<size_t>(given, "epochs"),
                                .batch_size = take<size_t>(given, "batch_size"),
                                .accumulation_steps = take<size_t>(given, "accumulation_steps"),
                                .learning_rate = take<float>(given, "learning_rate")};
  ccapi::refuse_rest(given, "fine-tuning",
                     "rank, alpha, projections, dropout, steps, epochs, batch_size, "
                     "accumulation_steps, learning_rate and resume");
  return options;
}

void finetune(ml_train_model_h handle, const char *train_path, const char *adapter_path,
              ml_train_step_cb cb, void *user_data, const Properties &properties) {
  use_natively(handle, [&](Model &object, nntr::Model &model) {
    object.forget_summary();
    nntr::FinetuneOptions options = finetune_options(properties());
    options.train = given(train_path, "the path of the data");
    options.out = adapter_path ? adapter_path : "";
    bool is_enough = false;
    options.should_stop = [&] { return is_enough; };
    options.on_step = [&](const nntr::FinetuneStep &step) {
      if (const InCallback mark; cb)
        is_enough = cb(step.step, step.steps, step.loss, user_data) != 0;
    };
    model.finetune(options);
  });
}

} // namespace

int ml_train_model_generate(ml_train_model_h model, const char *prompt, ml_train_text_cb cb,
                            void *user_data, char **text, ...) {
  RETURN_GUARDED_VARIADIC(text,
                          generate(model, prompt, {cb, user_data, text, properties_in(arguments)}));
}

int ml_train_model_chat(ml_train_model_h model, const ml_train_message_s *messages,
                        size_t message_count, ml_train_text_cb cb, void *user_data, char **text,
                        ...) {
  RETURN_GUARDED_VARIADIC(
      text, chat(model, messages, message_count, {cb, user_data, text, properties_in(arguments)}));
}

int ml_train_model_finetune(ml_train_model_h model, const char *train_path,
                            const char *adapter_path, ml_train_step_cb cb, void *user_data, ...) {
  RETURN_GUARDED_VARIADIC(user_data, finetune(model, train_path, adapter_path, cb, user_data,
                                              properties_in(arguments)));
}

int ml_train_model_use_adapter(ml_train_model_h model, const char *adapter_path) {
  return guarded([&] {
    use_natively(model, [&](Model &object, nntr::Model &native) {
      object.forget_summary();
      native.use_adapter(adapter_path ? adapter_path : "");
    });
  });
}
