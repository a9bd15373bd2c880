#include "arguments.h"
#include "console.h"
#include "fault_signals.h"

namespace {

constexpr int failure = 1;
constexpr int bad_usage = 2;

int report(const std::string &message, int status) {
  command::note("nntr: " + message);
  return status;
}

} // namespace

int main(int argc, char **argv) {
  using namespace command;
  hold_standard_streams();
  explain_fault_signals();
  try {
    int status = 0;
    if (const auto request = parse_arguments(argc, argv))
      status = std::visit([](const auto &chosen) { return run(chosen); }, *request);
    flush_results();
    return status;
  } catch (const UsageError &error) {
    return report(error.what(), bad_usage);
  } catch (const std::bad_alloc &) {
    return report("out of memory; nntr inspect shows what the model needs", failure);
  } catch (const std::exception &error) {
    return report(error.what(), failure);
  }
}
