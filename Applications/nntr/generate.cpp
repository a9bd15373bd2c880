#include "console.h"
#include "json.h"
#include "loading.h"
#include "nntrainer/base/file.h"
#include "profile.h"
#include "stop_signal.h"
#include "text_file.h"

#include <unistd.h>

#include <csignal>
#include <iostream>

namespace command {
namespace {

/// Prints the text as it comes, or the whole result as JSON. Ctrl-C ends only the text.
template <class Produce> nntr::Generation show(const Generating &request, Produce produce) {
  nntr::GenerateOptions options = request.options;
  options.seed = request.load.seed;
  options.should_stop = [] { return stop_signal() != 0; };
  if (!request.json)
    options.on_text = [](std::string_view text) {
      print(text);
      flush_results();
    };
  catch_stop_signals();
  nntr::Generation result = produce(options);
  release_stop_signals();

  print_line(request.json ? json::generation(result) : "");
  flush_results();
  if (result.finish_reason == nntr::Generation::Finish::Length &&
      result.token_ids.size() < options.max_tokens.value_or(SIZE_MAX))
    warn("the context is full, so the text ends here");
  return result;
}

std::vector<nntr::Message> start_of_chat(const Generating &request) {
  if (request.system)
    return {{"system", *request.system}};
  return {};
}

/// Empty at the end of the input.
std::optional<std::string> next_question(bool is_interactive, size_t &lines_read) {
  for (std::string line;;) {
    if (is_interactive)
      std::cerr << "> " << std::flush;
    if (!std::getline(std::cin, line))
      return std::nullopt;
    check_encoding(line, "stdin", ++lines_read);
    line += '\n';
    line = nntrainer::as_plain_text(std::move(line));
    line.pop_back();
    if (line.find_first_not_of(" \t") != std::string::npos)
      return line;
  }
}

} // namespace

int run(const Generate &request) {
  const std::string prompt =
      request.file.empty() ? request.prompt : nntrainer::as_plain_text(read_file(request.file));
  nntr::Model model = load_model(request);
  warn_if_untrained(model, request);
  show(request, [&](const nntr::GenerateOptions &options) {
    if (!request.as_chat && !request.system)
      return model.generate(prompt, options);
    std::vector<nntr::Message> messages = start_of_chat(request);
    messages.push_back({"user", prompt});
    return model.chat(messages, options);
  });
  report_profile(model, request);
  return stop_status();
}

int run(const Chat &request) {
  nntr::Model model = load_model(request);
  if (!model.has_chat_template())
    throw std::runtime_error{request.model + ": the model has no chat template, so it can only "
                                             "continue a text: use nntr generate"};
  const bool is_interactive = isatty(STDIN_FILENO);
  if (is_interactive)
    note("Ctrl-C stops an answer, /clear starts afresh, and Ctrl-D ends the chat.");

  std::vector<nntr::Message> messages = start_of_chat(request);
  int status = 0;
  size_t lines_read = 0;
  while (const auto question = next_question(is_interactive, lines_read)) {
    if (*question == "/clear") {
      messages = start_of_chat(request);
      continue;
    }
    messages.push_back({"user", *question});
    try {
      const nntr::Generation answer = show(request, [&](const nntr::GenerateOptions &options) {
        return model.chat(messages, options);
      });
      messages.push_back({"assistant", answer.text});
    } catch (const std::system_error &) {
      throw; // the answers can no longer be printed
    } catch (const std::runtime_error &error) {
      // A question that is too long should not cost the conversation.
      release_stop_signals();
      note(std::string{"nntr: "} + error.what());
      messages.pop_back();
      status = is_interactive ? 0 : 1;
    }
    if (stop_signal() == SIGTERM || (stop_signal() && !is_interactive))
      return stop_status();
  }
  report_profile(model, request);
  return status;
}

} // namespace command
