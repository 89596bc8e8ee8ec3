// What keeps a step finite, in time and in value, when a scene's settings are extreme.
#include "maths.h"

// A million particles in one cell would take the device away for minutes. So of a range of candidates longer than
// `most`, only every so-manyth is looked at. Whoever gets more than 1 from this must report it.
uint crowd_stride(uint2 range, uint most)
{
    const uint length = range.y - range.x;
    return length <= most ? 1 : (length - 1) / most + 1;
}

// `vector`, shortened to `most` if it is longer. One that isn't finite becomes 0.
float3 at_most(float3 vector, float most)
{
    const float square = dot3(vector, vector);
    if (square <= most * most)
        return vector;
    return square < INFINITY ? vector * (most * inverse_root(square)) : (float3)(0.0f);
}
