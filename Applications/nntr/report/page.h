#pragma once

#include "report/record.h"

namespace command::report {

/// A whole HTML page, which has no scripts and loads nothing.
std::string page(const Record &record);

// Its larger parts. Each is empty where it does not apply.
std::string confusion_card(const Record &record);
std::string layers_card(const Record &record);
std::string memory_card(const Record &record);

} // namespace command::report
