#pragma once

#include "nntrainer/layers/layer.h"
#include "nntrainer/layers/registry.h"

namespace nntrainer {

/// L has `type`, `summary`, `Options`, `properties`, and a constructor from its options.
template <class L> LayerType layer_type() {
  using Options = typename L::Options;
  return {.name = L::type,
          .summary = L::summary,
          .create = [](SectionReader &reader) -> std::unique_ptr<Layer> {
            auto options = reader.read<Options>(L::properties);
            reader.finish(L::type);
            if constexpr (std::is_constructible_v<L, Options>)
              return std::make_unique<L>(std::move(options));
            else
              return std::make_unique<L>();
          },
          .properties = [] { return describe<Options>(L::properties); }};
}

/// The base of a layer without properties of its own.
class PlainLayer : public Layer {
public:
  struct Options {};
  static constexpr std::tuple<> properties{};
};

} // namespace nntrainer
