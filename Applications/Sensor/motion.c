#include "motion.h"

#include <math.h>

const char *const activity_names[ACTIVITIES] = {"resting", "walking", "running", "shaking",
                                                "falling"};

static const double rate = 25, two_pi = 6.283185307179586;

static double between(double low, double high, unsigned long long *state) {
  *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
  return low + (high - low) * ldexp((double)(*state >> 11), -53);
}

void record(int activity, unsigned long long *state, float *window) {
  /* The strengths overlap, so it takes the rhythm to tell these apart. */
  static const double lowest_hertz[ACTIVITIES] = {0, 1.4, 2.6, 4.5, 0};
  const double hertz = lowest_hertz[activity] * between(1, 1.4, state);
  const double strength = hertz > 0 ? between(0.3, 0.9, state) : 0;
  const double phase = between(0, two_pi, state);
  const double tilt = between(0, 1, state), turn = between(0, two_pi, state);
  const double down[AXES] = {sin(tilt) * cos(turn), sin(tilt) * sin(turn), cos(tilt)};
  const int impact = (int)between(15, STEPS - 5, state);

  for (int step = 0; step < STEPS; ++step) {
    double force = 1 + strength * sin(two_pi * hertz * step / rate + phase);
    if (activity == FALLING && step <= impact && step > impact - 10)
      force = step == impact ? 3 : 0.1;
    for (int axis = 0; axis < AXES; ++axis)
      *window++ = (float)(force * down[axis] + between(-0.2, 0.2, state));
  }
}
