// Takes the place of language models in a build without them.

#include "api/src/state.h"
#include "nntr/tokenizer.h"
#include "nntrainer/base/absent.h"
#include "nntrainer/models/language/logits.h"
#include "nntrainer/models/language/own_model.h"

namespace {

template <class Result = void> [[noreturn]] Result refuse(std::string_view place = {}) {
  nntrainer::fail_without("llm", place, "language models", "use a full build");
}

} // namespace

namespace nntr {

Generation Model::generate(std::string_view, const GenerateOptions &) { refuse(); }
Generation Model::chat(std::span<const Message>, const GenerateOptions &) { refuse(); }
Perplexity Model::perplexity(std::string_view, const PerplexityOptions &) { refuse(); }
TokenRates Model::benchmark_tokens(const TokenBenchmarkOptions &) { refuse(); }
FinetuneReport Model::finetune(const FinetuneOptions &) { refuse(); }
void Model::use_adapter(const std::string &path) { refuse(path); }
void Model::save_adapter(const std::string &path) { refuse(path); }

Tokenizer Tokenizer::load(const std::string &path) { refuse(path); }
std::vector<int32_t> Tokenizer::encode(std::string_view, Specials) const { refuse(); }
std::string Tokenizer::decode(std::span<const int32_t>) const { refuse(); }
std::string_view Tokenizer::bytes_of(int32_t) const { refuse(); }
size_t Tokenizer::size() const { refuse(); }

} // namespace nntr

// What the API's other sources name. Nothing gets past the first two.
namespace nntrainer {

// NOLINTBEGIN(performance-unnecessary-value-param): the real ones keep their arguments.
Pretrained open_pretrained(const std::string &path, const Warn &) { refuse(path); }
Pretrained as_language_model(Model &) { refuse(); }

void quantize_weights(Pretrained &, DataType, const Warn &) { refuse(); }
std::vector<WrittenWeight> write_pretrained(Cpu &, const Pretrained &, const std::string &,
                                            const Warn &) {
  refuse();
}

Pretrained with_adapter(Pretrained, const Adapter &) { refuse(); }
Pretrained merged(Pretrained, const Adapter &, DataType) { refuse(); }
double norm_of(Cpu &, const Adapter &) { refuse(); }

Decoder::Decoder(Pretrained, Environment, const DecoderOptions &)
    : files{}, options{}, model{refuse<Model>()} {}
void Decoder::check_memory() const { refuse(); }
void Decoder::share_matrices_of(const Decoder &) { refuse(); }

using OnSequence = FunctionRef<void(size_t, size_t, std::span<const float>)>;
void predict_logits(Decoder &, const DataSource &, OnSequence) { refuse(); }
void predict_logits_to_npy(Decoder &, const DataSource &, const std::string &) { refuse(); }
// NOLINTEND(performance-unnecessary-value-param)

} // namespace nntrainer
