#include "nntrainer/models/language/logits.h"

#include "nntrainer/data/token_rows.h"
#include "nntrainer/formats/npy.h"

namespace nntrainer {
namespace {

TokenRows read_sequences(const Decoder &decoder, const DataSource &source) {
  if (source.paths.size() + source.arrays.size() != 1)
    fail("a language model takes one file or array of token ids");
  TokenRows sequences = source.paths.empty()
                            ? token_row(source.arrays[0], decoder.files.vocabulary)
                            : read_token_rows(source.paths[0], decoder.files.vocabulary);
  for (const auto &row : sequences.rows)
    if (row.size() > decoder.context())
      fail("a sequence has {} tokens, but the context holds {}", row.size(), decoder.context());
  return sequences;
}

} // namespace

void predict_logits(Decoder &decoder, const DataSource &source,
                    FunctionRef<void(size_t, size_t, std::span<const float>)> on_sequence) {
  const TokenRows sequences = read_sequences(decoder, source);
  std::vector<float> all;
  for (size_t number = 0; const auto &row : sequences.rows) {
    all.clear();
    decoder.rewind(0);
    decoder.append(row, 0, [&](size_t, const Tensor &logits) {
      all.insert(all.end(), logits.values().begin(), logits.values().end());
    });
    on_sequence(number++, sequences.rows.size(), all);
  }
}

void predict_logits_to_npy(Decoder &decoder, const DataSource &source, const std::string &path) {
  const auto [rows, is_flat] = read_sequences(decoder, source);
  const size_t length = rows[0].size(), vocabulary = decoder.files.vocabulary;
  for (const auto &row : rows)
    if (row.size() != length)
      fail("{}: an array needs sequences of one length, not {} and {}", path, length, row.size());

  NpyWriter file{path,
                 is_flat ? Shape{length, vocabulary} : Shape{rows.size(), length, vocabulary}};
  for (const auto &row : rows) {
    decoder.rewind(0);
    decoder.append(row, 0, [&](size_t, const Tensor &logits) { file.append(logits.values()); });
  }
  file.commit();
}

} // namespace nntrainer
