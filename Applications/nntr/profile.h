#pragma once

#include "commands.h"

namespace command {

struct LayerTimes {
  std::string name;
  std::map<std::string, double> by_phase; ///< seconds
  double total = 0;

  void add(const nntr::Profile::Item &item) {
    by_phase[item.phase] += item.seconds;
    total += item.seconds;
  }
};

/// The slowest comes first.
std::vector<LayerTimes> times_by_layer(const nntr::Profile &profile);

/// If the request asks for a profile, shows its table on stderr and writes its trace.
void report_profile(const nntr::Model &model, const Common &request);

} // namespace command
