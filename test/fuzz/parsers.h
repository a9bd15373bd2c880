#pragma once

#include "test/fuzz/input.h"

namespace nntrainer {
class Model;
class Tokenizer;
} // namespace nntrainer

// Each reads its input as the product would, and uses what it has read. An Error is a refusal;
// anything else that it throws, and a crash, is a finding.
namespace nntrainer::fuzz {

void read_ini(const Input &input);
void read_gguf(const Input &input);
void read_safetensors(const Input &input);
void read_bin(const Input &input);
void read_onnx(const Input &input);

void read_idx(const Input &input);
void read_npy(const Input &input);
void read_csv(const Input &input);

void read_jsonl(const Input &input);
void read_tokenizer(const Input &input);
void read_template(const Input &input);

/// Plans the model, and if it is small, runs it and trains it for an epoch.
void exercise(Model &model);
/// Encodes and decodes a text with something of everything.
void exercise(const Tokenizer &tokenizer);

/// Adds the seeds that only our own writers can make to those of make_seeds.py.
void add_written_seeds(const std::string &folder);

} // namespace nntrainer::fuzz
