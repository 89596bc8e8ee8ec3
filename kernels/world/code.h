// What surrounds the statements of a `code` force.
#include "world/forces.h"

// On some processors PoCL's compiler and its library disagree on how to pass 16 lanes, and the call kills the process.
// The compiler warns of just those calls, so that warning refuses the user's code.
#ifdef ON_POCL
#define REFUSE_WIDE_CALLS _Pragma("clang diagnostic push") _Pragma("clang diagnostic error \"-Wpsabi\"")
#define ALLOW_WIDE_CALLS _Pragma("clang diagnostic pop")
#else
#define REFUSE_WIDE_CALLS
#define ALLOW_WIDE_CALLS
#endif

// Where the user's formula has no value, it has no effect.
NetForce tamed_force_(float3 acceleration, float drag)
{
    const bool finite = all(isfinite(acceleration)) && isfinite(drag);
    return finite ? make_force(clamp(acceleration, -1e9f, 1e9f), clamp(drag, 0.0f, 1e9f)) : make_force((float3)(0.0f), 0.0f);
}

#define CODE_BEGIN(name, Parameters)                                              \
    REFUSE_WIDE_CALLS                                                             \
    NetForce force_##name(Parameters force_, Body body_, global const float *tables_) \
    {                                                                             \
        const float3 position = body_.position, velocity = body_.velocity;        \
        const float age = body_.age, time = body_.time, random = body_.random;    \
        float3 acceleration = 0.0f;                                               \
        float drag = 0.0f;                                                        \
        {

// A `return` among the user's statements leads to the label.
#define CODE_END                                                                  \
        }                                                                         \
    returned_:                                                                    \
        return tamed_force_(acceleration, drag);                                  \
    }                                                                             \
    ALLOW_WIDE_CALLS
