#pragma once

#include <string>
#include <vector>

/// What someone says to their home, and the JSON that its hub takes for that.
struct Request {
  std::string text, command;
};

/// All that a small grammar makes, each once, in an order that is random but always the same.
std::vector<Request> make_requests();
