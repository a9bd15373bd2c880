/* A made-up accelerometer: two seconds of three axes, in g, at 25 Hz. */
#ifndef MOTION_H
#define MOTION_H

enum { STEPS = 50, AXES = 3 };
enum { RESTING, WALKING, RUNNING, SHAKING, FALLING, ACTIVITIES };

extern const char *const activity_names[ACTIVITIES];

/* Writes STEPS * AXES values of a device held at a random angle. `state` is for random numbers. */
void record(int activity, unsigned long long *state, float *window);

#endif
