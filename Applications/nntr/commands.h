#pragma once

#include "nntr/model.h"

#include <variant>

namespace command {

/// What all the commands take.
struct Common {
  std::string model;
  nntr::LoadOptions load;
  /// Where `--profile` writes; empty for no profile.
  std::string trace;
  bool json = false;
};

struct Train : Common {
  nntr::TrainOptions options;
  /// Where `--report` writes; empty for none.
  std::string report;
};

struct Eval : Common {
  nntr::Data data;
  nntr::EvaluateOptions options;
};

struct Predict : Common {
  nntr::Data data;
  std::string out;
};

struct Inspect : Common {
  bool ini = false;
  bool dot = false;
};

struct Convert : Common {
  std::string out;

  nntr::SaveOptions options;
};

struct Bench : Common {
  nntr::BenchmarkOptions options;
  nntr::TokenBenchmarkOptions tokens;
  /// An option was given that only a language model takes.
  bool counts_tokens = false;
};

struct Tokenize : Common {
  /// Empty if `text` is given.
  std::string file;
  std::string text;
  bool specials_as_text = false;
};

/// What `generate` and `chat` take.
struct Generating : Common {
  nntr::GenerateOptions options;
  std::optional<std::string> system;
};

struct Generate : Generating {
  std::string prompt;
  std::string file; ///< if not empty, it holds the prompt
  bool as_chat = false;
};

struct Chat : Generating {};

struct Perplexity : Common {
  std::string file;
};

struct Finetune : Common {
  nntr::FinetuneOptions options;
};

using Request = std::variant<Train, Eval, Predict, Inspect, Convert, Bench, Generate, Chat,
                             Perplexity, Tokenize, Finetune>;

// Each returns the exit status. A failure is an exception.
int run(const Train &request);
int run(const Eval &request);
int run(const Predict &request);
int run(const Inspect &request);
int run(const Convert &request);
int run(const Bench &request);
int run(const Tokenize &request);
int run(const Generate &request);
int run(const Chat &request);
int run(const Perplexity &request);
int run(const Finetune &request);

} // namespace command
