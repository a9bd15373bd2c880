#pragma once

namespace command {

/// Turns the signals that stand for a file's faults into failures with a message: SIGBUS, when a
/// mapped file has shrunk, and SIGXFSZ, when an output outgrows `ulimit -f`.
void explain_fault_signals();

/// From now on, writing to a closed pipe fails instead of ending the process, which has work to
/// save.
void survive_closed_pipes();

} // namespace command
