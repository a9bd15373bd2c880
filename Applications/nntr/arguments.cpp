#include "arguments.h"

#include "console.h"
#include "help.h"
#include "nntrainer/base/real_text.h"
#include "nntrainer/base/text.h"
#include "text.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

namespace command {
namespace {

constexpr size_t most_threads = 1024;
constexpr size_t most_tokens = size_t{1} << 24, most_chunk = 65536;
constexpr double most_seconds = 86400;

template <class Number> std::from_chars_result read_number(const std::string &text, Number &value) {
  const size_t plus_sign = std::floating_point<Number> && text.starts_with('+') ? 1 : 0;
  return nntrainer::read_number(text.data() + plus_sign, text.data() + text.size(), value);
}

/// A decimal number within limits. CLI11's own conversion reads 010 as 8 and wraps -1.
template <class Number, class Target>
CLI::Option *add_number(CLI::App &app, const std::string &flag, Target &target, Number least,
                        Number most, const std::string &meaning) {
  const auto store = [=, &target](const std::string &text) {
    Number value{};
    const char *last = text.data() + text.size();
    const auto [end, error] = read_number(text, value);
    if (error == std::errc{} && end == last && value >= least && value <= most) {
      target = value;
      return;
    }
    const bool unlimited = most == std::numeric_limits<Number>::max();
    throw CLI::ValidationError{fmt::format("{} takes a {}number from {} {}, not \"{}\"", flag,
                                           std::integral<Number> ? "whole " : "", least,
                                           unlimited ? "up" : fmt::format("to {}", most), text)};
  };
  return app.add_option_function<std::string>(flag, store, meaning)->type_name("N");
}

/// An empty name, as from an unset shell variable, must not pass for an absent option.
template <class Target>
CLI::Option *add_path(CLI::App &app, const std::string &flag, Target &target,
                      const std::string &meaning) {
  return app.add_option(flag, target, meaning)
      ->type_name(flag.starts_with('-') ? "FILE" : "")
      ->check([](const std::string &path) { return path.empty() ? "the path is empty" : ""; });
}

CLI::Option *add_data(CLI::App &app, const std::string &flag, nntr::Data &data,
                      const std::string &meaning) {
  // Where any number of values is allowed, CLI11 takes a path such as "[old]" for a list.
  constexpr int most_paths = 1 << 24;
  return add_path(app, flag, data.paths, meaning)
      ->type_name("DATA ...")
      ->expected(1, most_paths)
      ->allow_extra_args(false);
}

void add_label(CLI::App &app, nntr::Data &data) {
  app.add_option("--label", data.label_column, "The CSV column with the label (default: the last)")
      ->type_name("NAME");
}

std::string check_override(const std::string &text) {
  const size_t equals = text.find('=');
  if (equals != std::string::npos && text.find('.') < equals)
    return "";
  return fmt::format("\"{}\" is not section.key=value, such as model.batch_size=32", text);
}

/// A number of bytes, with K, M or G for powers of 1,024.
size_t parse_size(const std::string &text) {
  double number = 0;
  const char *last = text.data() + text.size();
  const auto [end, error] = read_number(text, number);
  const std::string unit = nntrainer::lower_case(nntrainer::trim({end, last}));
  double scale = 1;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool is_named = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (error == std::errc{} && is_named && number * scale >= 1 && number * scale < 0x1p62)
      return static_cast<size_t>(number * scale);
    scale *= 1024;
  }
  throw CLI::ValidationError{
      fmt::format("--memory-limit takes a size such as 512M or 1.5G, not \"{}\"", text)};
}

void add_type(CLI::App &app, std::string &type, const std::string &meaning) {
  app.add_option("--type", type, meaning + ": f32, f16, bf16, q8_0, q6_k, q4_k, q4_0")
      ->transform(
          CLI::IsMember({"f32", "f16", "bf16", "q8_0", "q6_k", "q4_k", "q4_0"}, CLI::ignore_case)
              .description(""))
      ->type_name("TYPE");
}

void add_adapter(CLI::App &app, nntr::LoadOptions &load, const std::string &meaning) {
  add_path(app, "--adapter", load.adapter, meaning + ": a .gguf file or a PEFT folder");
}

/// For the commands that run a model as it is.
void add_inference_options(CLI::App &app, nntr::LoadOptions &load) {
  add_type(app, load.type, "Convert the weights at load");
  add_adapter(app, load, "Apply a LoRA adapter");
  add_number<size_t>(app, "--context", load.context, 1, most_tokens,
                     "The most tokens in a language model's text");
  add_number<size_t>(app, "--chunk", load.chunk, 1, most_chunk, "The most tokens that run at once");
}

void add_model(CLI::App &app, Common &request) {
  nntr::LoadOptions &load = request.load;
  add_path(app, "MODEL", request.model, "An .ini, a .gguf, an .onnx, or a Hugging Face folder");
  add_path(app, "--weights", load.weights,
           "Weights from a .gguf, .safetensors, .bin or .onnx file");
  app.add_option("--set", load.overrides, "Change a setting, as section.key=value; repeatable")
      ->type_name("SETTING")
      ->allow_extra_args(false)
      ->check(check_override);
  add_number<size_t>(app, "--threads", load.threads, 1, most_threads,
                     "Threads to compute on (default: every core allowed)");
  add_number<uint64_t>(app, "--seed", load.seed, 0, UINT64_MAX,
                       "Fixes every random choice (default: 0)");
  app.add_option_function<std::string>(
         "--memory-limit",
         [&load](const std::string &text) { load.memory_limit = parse_size(text); },
         "The most memory to use, such as 512M")
      ->type_name("SIZE");
}

void add_model_to_run(CLI::App &app, Common &request, const std::string &json_meaning) {
  add_model(app, request);
  add_path(app, "--profile", request.trace, "Show each layer's time, and write a Chrome trace");
  app.add_flag("--json", request.json, json_meaning);
}

/// Requires MODEL. A list of data paths swallows one that follows it, so this takes it back.
void find_model(Common &request, std::initializer_list<nntr::Data *> lists) {
  for (nntr::Data *data : lists) {
    std::vector<std::string> &paths = data->paths;
    if (request.model.empty() && paths.size() > 1 &&
        (has_extension(paths.back(), ".ini") || has_extension(paths.back(), ".gguf") ||
         has_extension(paths.back(), ".onnx"))) {
      request.model = paths.back();
      paths.pop_back();
    }
  }
  if (request.model.empty())
    throw CLI::RequiredError{"MODEL"};
}

// For each command, `describe` lists its options and `complete` runs after they are parsed.

void describe(CLI::App &app, Train &request) {
  nntr::TrainOptions &options = request.options;
  add_data(app, "--train", options.train, "What to learn from (default: the INI's [train_set])");
  add_data(app, "--valid", options.valid, "Scored after each epoch");
  add_data(app, "--test", options.test, "Scored after the last epoch");
  add_label(app, options.train);
  add_number<size_t>(app, "--epochs", options.epochs, 1, SIZE_MAX,
                     "The total, also when resuming (default: the INI's)");
  add_path(app, "--out", options.out, "Saved after each epoch: .gguf, .safetensors, .bin or .onnx");
  app.add_flag("--resume", options.resume, "Go on from --out, or without it from MODEL");
  add_path(app, "--report", request.report, "Write an .html page of curves, confusion and costs")
      ->check([](const std::string &path) {
        return has_extension(path, ".html") || has_extension(path, ".htm")
                   ? ""
                   : path + " does not end in .html";
      });
  add_model_to_run(app, request, "Print a JSON line per epoch");
  app.footer(std::string{help::data} + help::train);
}

void describe(CLI::App &app, Eval &request) {
  add_data(app, "--data", request.data, "The samples to score")->required();
  add_label(app, request.data);
  app.add_flag("--confusion", request.options.confusion, "Count what each class is taken for");
  add_type(app, request.load.type, "Convert the weights at load");
  add_model_to_run(app, request, "Print the result as JSON");
  app.footer(std::string{help::data} + help::eval);
}

void describe(CLI::App &app, Predict &request) {
  add_data(app, "--data", request.data, "The samples to run")->required();
  add_label(app, request.data);
  add_path(app, "--out", request.out, "Write the outputs to an .npy file")
      ->check([](const std::string &path) {
        return has_extension(path, ".npy") ? "" : path + " does not end in .npy";
      });
  add_inference_options(app, request.load);
  add_model_to_run(app, request, "Print a JSON line per sample");
  app.footer(std::string{help::data} + help::predict);
}

void describe(CLI::App &app, Inspect &request) {
  auto *ini = app.add_flag("--ini", request.ini, "Print the description");
  auto *dot = app.add_flag("--dot", request.dot, "Print the graph for Graphviz")->excludes(ini);
  app.add_flag("--json", request.json, "Print the table as JSON")->excludes(ini, dot);
  add_inference_options(app, request.load);
  add_model(app, request);
  app.footer(help::inspect);
}

void describe(CLI::App &app, Convert &request) {
  app.add_flag("--weights-only", request.options.weights_only,
               "Leave out what only resuming needs");
  add_adapter(app, request.load, "Merge a LoRA adapter");
  add_type(app, request.options.type, "Quantise, and report sizes and errors");
  app.add_flag("--json", request.json,
               "Print the report of --type as a line of JSON for each weight");
  add_model(app, request);
  add_path(app, "OUT", request.out, "A .gguf, .safetensors, .bin, .onnx or .ini file")->required();
  app.footer(help::convert);
}

void describe(CLI::App &app, Bench &request) {
  app.add_flag("--infer", request.options.inference, "Time forward passes, not training steps");
  add_number<double>(app, "--seconds", request.options.seconds, 0, most_seconds,
                     fmt::format("How long to measure (default: {})", request.options.seconds))
      ->type_name("S");
  const auto add_count = [&](const std::string &flag, size_t &count, const std::string &meaning) {
    add_number<size_t>(app, flag, count, 0, most_tokens,
                       fmt::format("{} (default: {})", meaning, count))
        ->each([&request](const std::string &) { request.counts_tokens = true; });
  };
  add_count("--prompt-tokens", request.tokens.prompt_tokens, "A language model's prompt");
  add_count("--new-tokens", request.tokens.new_tokens, "Tokens to decode one by one");
  add_count("--depth", request.tokens.depth, "Tokens that come before both");
  add_inference_options(app, request.load);
  add_model_to_run(app, request, "Print the result as JSON");
  app.footer(help::bench);
}

void describe(CLI::App &app, Tokenize &request) {
  add_path(app, "LLM", request.model, "A .gguf file, a Hugging Face folder or a tokenizer.json")
      ->required();
  auto *file = add_path(app, "--file", request.file, "The text, byte for byte");
  auto *text = app.add_option("--text", request.text, "The text itself")->excludes(file);
  app.add_flag("--no-special", request.specials_as_text, "Take special tokens for plain text");
  app.add_flag("--json", request.json, "Print the ids as a JSON array");
  app.parse_complete_callback([=] {
    if (file->empty() && text->empty())
      throw CLI::RequiredError{"--file or --text"};
  });
  app.footer(help::tokenize);
}

void add_generation_options(CLI::App &app, Generating &request) {
  nntr::GenerateOptions &options = request.options;
  app.add_option("--system", request.system, "The system message of a chat");
  add_number<size_t>(app, "--max-tokens", options.max_tokens, 0, SIZE_MAX,
                     "The most to generate (default: until the model stops)");
  add_number<float>(app, "--temperature", options.temperature, 0, 100,
                    "0 takes the likeliest token (default: the model's)");
  add_number<size_t>(app, "--top-k", options.top_k, 0, SIZE_MAX,
                     "Draw from the likeliest N; 0 is all");
  add_number<float>(app, "--top-p", options.top_p, 0, 1,
                    "Draw from the likeliest that add up to N");
  add_number<float>(app, "--min-p", options.min_p, 0, 1,
                    "Draw from those at least N times as likely as the best");
  add_number<float>(app, "--repetition-penalty", options.repetition_penalty, 0.01f, 100,
                    "Above 1, makes earlier tokens less likely");
  app.add_option("--stop", options.stop, "End before this text; repeatable")
      ->allow_extra_args(false);
  app.add_flag_callback(
      "--no-thinking", [&options] { options.thinking = false; },
      "Ask a reasoning model to answer at once");
  add_path(app, "--cache", options.cache_file, "Keep the work on the prompt or system message");
  add_inference_options(app, request.load);
}

void describe(CLI::App &app, Generate &request) {
  auto *prompt = app.add_option("--prompt", request.prompt, "The text to continue");
  add_path(app, "--file", request.file, "A file that holds the prompt")->excludes(prompt);
  app.add_flag("--chat", request.as_chat, "Put the prompt as a question, in the chat template");
  add_generation_options(app, request);
  add_model_to_run(app, request, "Print the result as JSON");
  app.footer(help::generate);
}

void describe(CLI::App &app, Chat &request) {
  add_generation_options(app, request);
  add_model_to_run(app, request, "Print a JSON line per answer");
  app.footer(help::chat);
}

void describe(CLI::App &app, Perplexity &request) {
  add_path(app, "--file", request.file, "The text to score")->required();
  add_inference_options(app, request.load);
  add_model_to_run(app, request, "Print the result as JSON");
  app.footer(help::perplexity);
}

void describe(CLI::App &app, Finetune &request) {
  nntr::FinetuneOptions &options = request.options;
  add_path(app, "--train", options.train, "Plain text or JSON Lines to learn from")->required();
  add_path(app, "--valid", options.valid, "Scored after each epoch, and at the end");
  add_path(app, "--out", options.out, "The adapter: a .gguf file or a PEFT folder")->required();
  app.add_flag("--resume", options.resume, "Go on from the state beside --out");
  add_number<size_t>(app, "--rank", options.rank, 1, 1024, "Of the adapter (default: 8)");
  add_number<float>(app, "--alpha", options.alpha, 1e-6f, 1e6f,
                    "Its scale is alpha / rank (default: twice the rank)");
  add_number<float>(app, "--dropout", options.dropout, 0, 0.99f,
                    "Of the adapter's input (default: 0)");
  app.add_option("--projections", options.projections,
                 "Some of q,k,v,o,gate,up,down (default: all)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LIST");
  add_adapter(app, request.load, "Start from an adapter");
  app.add_flag("--full", options.full, "Train all weights of a float model, and write it whole");
  add_number<size_t>(app, "--context", request.load.context, 1, most_tokens,
                     "Tokens in a row of a batch (default: 512)");
  add_number<size_t>(app, "--batch", options.batch_size, 1, most_chunk,
                     "Rows in a batch (default: 1)");
  add_number<size_t>(app, "--accumulate", options.accumulation_steps, 1, most_chunk,
                     "Batches in a step (default: 1)");
  auto *steps = add_number<size_t>(app, "--steps", options.steps, 1, SIZE_MAX,
                                   "The total; the data repeats as needed");
  add_number<size_t>(app, "--epochs", options.epochs, 1, most_tokens, "The total (default: 3)")
      ->excludes(steps);
  add_number<float>(app, "--learning-rate", options.learning_rate, 0, 1e6f,
                    "Adam's (default: 0.0005)");
  add_type(app, request.load.type, "Convert the weights at load");
  add_model_to_run(app, request, "Print a JSON line per step");
  app.footer(help::finetune);
}

void complete(Common &request) { find_model(request, {}); }
void complete(Eval &request) { find_model(request, {&request.data}); }
void complete(Predict &request) { find_model(request, {&request.data}); }

void complete(Train &request) {
  nntr::TrainOptions &options = request.options;
  find_model(request, {&options.train, &options.valid, &options.test});
  options.valid.label_column = options.test.label_column = options.train.label_column;
}

template <class Command>
void add_command(CLI::App &app, std::optional<Request> &chosen, const std::string &name,
                 const std::string &summary) {
  auto request = std::make_shared<Command>();
  CLI::App &subcommand = *app.add_subcommand(name, summary)->group("Commands");
  describe(subcommand, *request);
  subcommand.callback([request, &chosen] {
    complete(*request);
    chosen = *request;
  });
}

/// Shows MODEL without the brackets of an optional argument: `find_model` requires it.
class HelpFormatter final : public CLI::Formatter {
public:
  HelpFormatter() {
    column_width(26);
    label("SUBCOMMAND", "COMMAND");
  }

  std::string make_option_usage(const CLI::Option *option) const override {
    return option->get_name(true);
  }
  std::string make_option_opts(const CLI::Option *option) const override {
    return " " + option->get_type_name();
  }
};

} // namespace

std::optional<Request> parse_arguments(int argc, const char *const *argv) {
  CLI::App app{"Trains and runs neural networks on the CPU.", "nntr"};
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_version_flag("--version", fmt::format("nntr {}", nntr::version()));
  app.require_subcommand(1);

  std::optional<Request> chosen;
  add_command<Train>(app, chosen, "train", "Train a model, or go on training one");
  add_command<Eval>(app, chosen, "eval", "Score a model on labelled data");
  add_command<Predict>(app, chosen, "predict", "Give a model's output for each sample");
  add_command<Inspect>(app, chosen, "inspect", "Show a model's shapes, parameters and memory");
  add_command<Convert>(app, chosen, "convert", "Write a model in another format, or quantise it");
  add_command<Bench>(app, chosen, "bench", "Time a model's steps on random data");
  add_command<Tokenize>(app, chosen, "tokenize", "Turn text into a language model's token ids");
  add_command<Generate>(app, chosen, "generate", "Continue a text with a language model");
  add_command<Chat>(app, chosen, "chat", "Talk with a language model");
  add_command<Perplexity>(app, chosen, "perplexity", "Score a language model on a text");
  add_command<Finetune>(app, chosen, "finetune",
                        "Teach a language model your texts, as an adapter");
  app.footer(help::overview);

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion &version) {
    print_line(version.what());
  } catch (const CLI::CallForHelp &) {
    print(app.help());
  } catch (const CLI::ParseError &error) {
    if (const auto named = app.get_subcommands(); !named.empty())
      throw UsageError{fmt::format("{}; see nntr {} --help", error.what(), named[0]->get_name())};
    throw UsageError{fmt::format("{}; nntr --help lists the commands",
                                 argc > 1 ? fmt::format("\"{}\" is not a command", argv[1])
                                          : "no command given")};
  }
  return chosen;
}

} // namespace command
