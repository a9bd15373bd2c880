#include "requests.h"

#include <fmt/format.h>

#include <random>

namespace {

struct Device {
  const char *word, *name;
  const char *starts, *stops; ///< the verbs
};

constexpr Device devices[] = {{"light", "light", "turn on", "turn off"},
                              {"lamp", "light", "switch on", "switch off"},
                              {"fan", "fan", "start", "stop"},
                              {"heating", "heater", "put on", "shut off"},
                              {"radiator", "heater", "turn on", "turn off"},
                              {"blinds", "blind", "open", "close"},
                              {"radio", "speaker", "switch on", "silence"},
                              {"music", "speaker", "play", "stop"}};
constexpr const char *rooms[] = {"kitchen", "bedroom", "office", "garage", "hall", "attic"};
constexpr const char *manners[] = {"{}", "please {}", "could you {}?", "{} now",
                                   "I want you to {}"};
constexpr int levels[] = {15, 20, 35, 50, 60, 85};

void add_requests(std::vector<Request> &requests, const Device &device, const char *room,
                  const char *manner) {
  const auto add = [&](const std::string &wish, const std::string &action) {
    requests.push_back({fmt::format(fmt::runtime(manner), wish),
                        fmt::format(R"({{"to":"{}/{}",{}}})", room, device.name, action)});
  };
  for (const std::string &thing : {fmt::format("the {} {}", room, device.word),
                                   fmt::format("the {} in the {}", device.word, room)}) {
    add(fmt::format("{} {}", device.starts, thing), R"("power":true)");
    add(fmt::format("{} {}", device.stops, thing), R"("power":false)");
    const int level = levels[requests.size() % 11 % std::size(levels)];
    add(fmt::format("set {} to {} percent", thing, level), fmt::format(R"("level":{})", level));
  }
}

} // namespace

std::vector<Request> make_requests() {
  std::vector<Request> requests;
  for (const Device &device : devices)
    for (const char *room : rooms)
      for (const char *manner : manners)
        add_requests(requests, device, room, manner);

  // std::shuffle would give another order with another library.
  std::mt19937 random{1};
  for (size_t left = requests.size(); left > 1; --left)
    std::swap(requests[left - 1], requests[random() % left]);
  return requests;
}
