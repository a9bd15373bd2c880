#include "nntrainer/formats/onnx/terms/network.h"

#include <cmath>
#include <limits>

namespace nntrainer::onnx {

Integers Term::sample_dims() const {
  return batch ? with(dims, batch->axis, dims[batch->axis] / network->batch) : dims;
}

Outlet Network::add(Draft draft, const Sizes &output) {
  if (element_count(output) == 0)
    fail("only constants may be empty");
  if (drafts.size() == most_drafts)
    fail("the model needs more than {} layers", most_drafts);

  size_t layer = drafts.size();
  if (draft.weights.empty() && draft.type != "input" && draft.type != "dropout") {
    std::string meaning = draft.type;
    for (const Outlet &input : draft.inputs)
      meaning += fmt::format(" {}({})", input.layer, input.output);
    for (const Setting &setting : draft.settings)
      meaning += fmt::format(" {}={}", setting.key, setting.value);
    layer = by_meaning.try_emplace(std::move(meaning), layer).first->second;
  }
  if (layer == drafts.size())
    drafts.push_back(std::move(draft));
  return {layer, output};
}

void Network::spend(int64_t values) {
  if (values > allowance)
    fail("constants may take {} values to compute, and {} for each value in the file; this "
         "model's take more",
         free_folding, folding_per_value);
  allowance -= values;
}

std::string listed(const Integers &numbers) {
  std::string text;
  for (const int64_t number : numbers)
    text += fmt::format("{}{}", text.empty() ? "" : ",", number);
  return text;
}

std::string number_text(double number) {
  if (!(std::abs(number) <= std::numeric_limits<float>::max()))
    fail("{} is not a finite number", number);
  return fmt::format("{}", static_cast<float>(number));
}

std::string sizes_text(const Sizes &sizes) {
  return fmt::format("{}:{}:{}", sizes[0], sizes[1], sizes[2]);
}

} // namespace nntrainer::onnx
