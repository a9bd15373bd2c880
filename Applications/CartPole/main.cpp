// Deep Q-learning on a cart-pole, with a loss of this program's own.

#include "cart_pole.h"

#include <nntr/extension.h>
#include <nntr/model.h>

#include <algorithm>
#include <cstdio>

namespace {

/// The Huber loss of one action's value. The label is that action, and the value that it should
/// have.
class ChosenActionLoss : public nntr::Loss {
public:
  nntr::Shape label_shape(const nntr::Shape &) const override { return {2}; }

  double measure(std::span<const float> values, std::span<const float> label,
                 std::span<float> gradient) const override {
    const size_t action = label[0] > 0;
    const float error = values[action] - label[1];
    gradient[action] = std::clamp(error, -1.f, 1.f);
    return gradient[action] * (error - gradient[action] / 2);
  }
};

struct Transition {
  CartPole before;
  int action;
  CartPole after;
};

class Agent {
public:
  Agent(const char *ini, uint64_t seed)
      : model{nntr::Model::load(ini, {.threads = 1, .seed = seed})}, random(seed) {}

  /// Plays on, taking a random action with that probability.
  void explore(int steps, double probability) {
    while (steps-- > 0) {
      if (world.has_ended())
        world = CartPole{random};
      const CartPole before = world;
      const int action = std::bernoulli_distribution{probability}(random)
                             ? static_cast<int>(random() % 2)
                             : best_action(world);
      world.push(action);
      memory.push_back({before, action, world});
    }
  }

  /// All targets come from the weights as they are now, which so serve as the target network.
  void learn(size_t samples) {
    constexpr float discount = 0.99f;
    std::vector<const Transition *> drawn;
    std::vector<float> states, next_states, labels;
    while (drawn.size() < samples) {
      const Transition &t = *drawn.emplace_back(&memory[random() % memory.size()]);
      states.insert(states.end(), t.before.state.begin(), t.before.state.end());
      next_states.insert(next_states.end(), t.after.state.begin(), t.after.state.end());
    }
    const std::vector<float> values = model.predict({.arrays = {next_states}});
    for (size_t i = 0; i < samples; ++i) {
      const float future =
          drawn[i]->after.has_failed() ? 0 : std::max(values[2 * i], values[2 * i + 1]);
      labels.insert(labels.end(), {static_cast<float>(drawn[i]->action), 1 + discount * future});
    }
    model.train({.train = {.arrays = {states, labels}}, .epochs = ++rounds});
  }

  /// The mean length of new episodes, without random actions.
  double score(int episodes) {
    double steps = 0;
    for (int episode = 0; episode < episodes; ++episode)
      for (CartPole trial{random}; !trial.has_ended(); ++steps)
        trial.push(best_action(trial));
    return steps / episodes;
  }

  nntr::Model model;

private:
  int best_action(const CartPole &now) {
    const std::vector<float> values = model.predict({.arrays = {now.state}});
    return values[1] > values[0];
  }

  std::mt19937 random;
  CartPole world{random};
  std::vector<Transition> memory;
  size_t rounds = 0;
};

} // namespace

int main(int argc, char **argv) try {
  if (argc < 3 || argc > 4) {
    std::fprintf(stderr, "usage: %s MODEL.ini OUT.gguf [SEED]\n", argv[0]);
    return 2;
  }
  nntr::register_loss("cartpole.chosen_action",
                      [](nntr::Properties &) { return std::make_unique<ChosenActionLoss>(); });
  Agent agent{argv[1], argc > 3 ? std::stoul(argv[3]) : 0};

  constexpr int steps_in_a_round = 256, most_rounds = 400;
  agent.explore(1000, 1);
  for (int round = 1; round <= most_rounds; ++round) {
    agent.explore(steps_in_a_round, std::max(0.04, 1 - round / 30.));
    agent.learn(8192);
    if (round % 5 != 0)
      continue;
    const double score = agent.score(10);
    std::fprintf(stderr, "round %d: the pole stays up for %.0f steps\n", round, score);
    if (score == CartPole::longest_episode)
      break;
  }
  agent.model.save(argv[2]);
  std::printf("mean of 100 new episodes: %.1f steps, of at most %d\n", agent.score(100),
              CartPole::longest_episode);
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
