#pragma once

namespace command {

/// From now on the first SIGINT or SIGTERM is only recorded, and a later one ends the process.
void catch_stop_signals();

/// Signals end the process again. One that was recorded stays so until the next `catch`.
void release_stop_signals();

/// The signal that was recorded, or 0.
int stop_signal();

/// What a shell reports for a process that this signal ended, or 0 if there was none.
int stop_status();

} // namespace command
