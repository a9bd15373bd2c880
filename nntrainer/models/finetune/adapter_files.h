#pragma once

#include "nntrainer/models/finetune/adapter.h"

// An adapter is a GGUF file as llama.cpp has it, or a folder as PEFT has it.
namespace nntrainer {

/// Throws, naming the tensor, if it is for another model.
Adapter read_adapter(const std::string &path, const Pretrained &base);

/// A path that does not end in `.gguf` is a folder.
void write_adapter(const std::string &path, const Adapter &adapter, const Pretrained &base);

} // namespace nntrainer
