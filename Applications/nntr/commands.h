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
  /// Empty to keep the types of the weights.
  std::string type;
  nntr::SaveOptions options;
};

struct Bench : Common {
  nntr::BenchmarkOptions options;
};

struct Tokenize : Common {
  /// Empty if `text` is given.
  std::string file;
  std::string text;
  bool specials_as_text = false;
};

using Request = std::variant<Train, Eval, Predict, Inspect, Convert, Bench, Tokenize>;

// Each returns the exit status. A failure is an exception.
int run(const Train &request);
int run(const Eval &request);
int run(const Predict &request);
int run(const Inspect &request);
int run(const Convert &request);
int run(const Bench &request);
int run(const Tokenize &request);

} // namespace command
