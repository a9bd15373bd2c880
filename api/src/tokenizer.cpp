#include "nntr/tokenizer.h"

#include "nntrainer/formats/gguf.h"
#include "nntrainer/text/tokenizer.h"

#include <filesystem>

namespace nntr {
namespace {

using Engine = nntrainer::Tokenizer;

Engine open(const std::string &path) {
  if (std::filesystem::is_directory(path))
    return Engine::from_json(std::filesystem::path{path} / "tokenizer.json");
  if (nntrainer::extension_of(path) == ".json")
    return Engine::from_json(path);
  return Engine::from_gguf(nntrainer::GgufFile{path});
}

} // namespace

struct Tokenizer::State {
  Engine engine;
};

Tokenizer::Tokenizer(std::shared_ptr<const State> state) : state{std::move(state)} {}

Tokenizer Tokenizer::load(const std::string &path) {
  return Tokenizer{std::make_shared<const State>(State{open(path)})};
}

std::vector<int32_t> Tokenizer::encode(std::string_view text, Specials specials) const {
  return state->engine.encode(text, specials == Specials::Parsed ? Engine::Specials::Parsed
                                                                 : Engine::Specials::AsText);
}

std::string Tokenizer::decode(std::span<const int32_t> ids) const {
  return state->engine.decode(ids);
}

std::string_view Tokenizer::bytes_of(int32_t id) const { return state->engine.bytes_of(id); }

size_t Tokenizer::size() const { return state->engine.size(); }

} // namespace nntr
