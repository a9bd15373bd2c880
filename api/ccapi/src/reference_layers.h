#pragma once

#include "model.h"

namespace ccapi {

/// The arguments of Model::addWithReferenceLayers.
struct CopyRequest {
  std::string scope;
  ml::train::PropertyList inputs, starts, ends;
  ml::train::ReferenceLayersType type;
  ml::train::PropertyList properties;
};

/// New layers, in which every connection is spelled out.
std::vector<std::shared_ptr<ml::train::Layer>>
copy_layers(const std::vector<std::shared_ptr<ml::train::Layer>> &reference,
            const CopyRequest &request);

} // namespace ccapi
