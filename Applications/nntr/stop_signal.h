#pragma once

namespace command {

/// From now on the first SIGINT or SIGTERM is only recorded, and a later one ends the process.
void catch_stop_signals();

/// The signal that was recorded, or 0.
int stop_signal();

} // namespace command
