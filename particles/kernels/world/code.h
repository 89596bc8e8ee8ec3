// What surrounds the statements of a `code` force.
#include "world/forces.h"

#define CODE_BEGIN(name, Parameters)                                              \
    Push force_##name(Parameters force_, Body body_, global const float *tables_) \
    {                                                                             \
        const float3 position = body_.position, velocity = body_.velocity;        \
        const float age = body_.age, time = body_.time, random = body_.random;    \
        float3 acceleration = 0.0f;                                               \
        float drag = 0.0f;

// Where the user's formula has no value, it has no effect.
#define CODE_END                                                                  \
        const bool finite = all(isfinite(acceleration)) && isfinite(drag);        \
        return finite ? make_push(clamp(acceleration, -1e9f, 1e9f), clamp(drag, 0.0f, 1e9f)) : make_push((float3)(0.0f), 0.0f); \
    }
