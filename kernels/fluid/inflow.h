// Poured particles keep their velocity for the first few spacings of their way, as if they were still in the pipe.
// So they push other liquid aside like a piston, and none is born into a place that is taken.
// `inflow` has the spacings that each has left to go. It is null in a scene without emitters.
#include "maths.h"

#define PIPE_LENGTH 2.0f     // spacings
#define SLOWEST_INFLOW 1e-3f // spacings in a sub-step: one that a solid has stopped is let go too

bool flows_in(global const float *inflow, uint self) { return inflow && inflow[self] > 0.0f; }

// For the newborns, from the slot `first` on. `elapsed` is the time since the step's start, to which `age` refers.
kernel void fluid_begin_inflow(Liquid liquid, uint first, float elapsed, global const float4 *velocity, global const float *age,
                               global float *inflow)
{
    const uint self = first + get_global_id(0);
    if (self < liquid.count)
        inflow[self] = PIPE_LENGTH - length3(velocity[self].xyz) * (age[self] + elapsed) / liquid.spacing;
}
