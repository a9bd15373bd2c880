#pragma once

#include <array>
#include <cmath>
#include <random>

/// A pole that is hinged on a cart, with the constants of Barto, Sutton and Anderson's problem.
struct CartPole {
  static constexpr int longest_episode = 500;

  explicit CartPole(std::mt19937 &random) {
    for (float &value : state)
      value = std::uniform_real_distribution<float>{-0.05f, 0.05f}(random);
  }

  /// For 20 ms: 0 is to the left, and 1 to the right.
  void push(int action) {
    constexpr float gravity = 9.8f, pole_mass = 0.1f, mass = 1.1f, half_pole = 0.5f, tick = 0.02f;
    auto &[place, speed, angle, spin] = state;
    const float sine = std::sin(angle), cosine = std::cos(angle);
    const float thrust =
        ((action ? 10.f : -10.f) + pole_mass * half_pole * spin * spin * sine) / mass;
    const float spin_change = (gravity * sine - cosine * thrust) /
                              (half_pole * (4.f / 3 - pole_mass * cosine * cosine / mass));
    place += tick * speed;
    speed += tick * (thrust - pole_mass * half_pole * spin_change * cosine / mass);
    angle += tick * spin;
    spin += tick * spin_change;
    ++steps;
  }

  /// The cart is off its track, or the pole leans by more than 12 degrees.
  bool has_failed() const { return std::abs(state[0]) > 2.4f || std::abs(state[2]) > 0.2094f; }
  bool has_ended() const { return has_failed() || steps == longest_episode; }

  std::array<float, 4> state;
  int steps = 0;
};
