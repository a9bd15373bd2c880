// Teaches a language model to turn requests into a device's commands, and scores it before and
// after.

#include "requests.h"

#include <fmt/os.h>
#include <nntr/model.h>

#include <span>

namespace {

constexpr const char *instruction = "Answer with a JSON command.";

void write_chats(const std::string &path, std::span<const Request> requests) {
  auto file = fmt::output_file(path);
  for (const auto &[text, command] : requests)
    file.print(R"({{"messages": [{{"role": "system", "content": {:?}}}, )"
               R"({{"role": "user", "content": {:?}}}, {{"role": "assistant", "content": {:?}}}]}})"
               "\n",
               instruction, text, command);
}

void score(nntr::Model &model, std::span<const Request> requests, const char *when) {
  size_t right = 0;
  for (const Request &request : requests) {
    const nntr::Message chat[] = {{"system", instruction}, {"user", request.text}};
    const std::string answer = model.chat(chat, {.max_tokens = 24, .temperature = 0}).text;
    right += answer == request.command;
    if (&request == &requests.front())
      fmt::print("{:?} gives {:?}\n", request.text, answer);
  }
  fmt::print("{}: {} of {} held-out answers are exact\n", when, right, requests.size());
}

void show_step(const nntr::FinetuneStep &step) {
  fmt::print(stderr, "\rstep {}/{}: loss {:.4f}, {:.0f} tokens/s{}", step.step, step.steps,
             step.loss, step.tokens_per_second, step.step == step.steps ? "\n" : " ");
}

} // namespace

int main(int argc, char **argv) try {
  if (argc != 3 && argc != 4) {
    fmt::print(stderr, "usage: {} LLM ADAPTER.gguf [TRAINING_REQUESTS]\n", argv[0]);
    return 2;
  }
  const std::vector<Request> all = make_requests();
  const size_t count = argc == 4 ? std::min<size_t>(std::stoul(argv[3]), all.size() / 2) : 600;
  const auto seen = std::span{all}.first(count), held_out = std::span{all}.last(count / 6 + 1);
  const std::string adapter = argv[2], chats = adapter + ".jsonl";
  write_chats(chats, seen);

  nntr::Model model = nntr::Model::load(argv[1], {.context = 256});
  score(model, held_out, "before");
  model.finetune({.train = chats, .out = adapter, .epochs = 1, .on_step = show_step});
  score(model, held_out, "after");
} catch (const std::exception &error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
