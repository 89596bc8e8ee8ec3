// Smooth noise with three independent lanes, for turbulence and patchy emitters.
#include "gas/cells.h"
#include "random.h"

// From -1 to 1. It repeats after NOISE_PERIOD cells, so that its drift can wrap.
float3 corner_vector(int x, int y, int z)
{
    const uint mask = NOISE_PERIOD - 1, bits = hash((x & mask) + NOISE_PERIOD * ((y & mask) + NOISE_PERIOD * (z & mask)) + GOLDEN_STEP);
    return convert_float3((int3)(bits & 1023, bits >> 10 & 1023, bits >> 20 & 1023)) * (2.0f / 1023.0f) - 1.0f;
}

float3 vector_octave(float3 place)
{
    const float3 corner = floor(place), within = place - corner, share = within * within * (3.0f - 2.0f * within);
    const int3 cell = convert_int3(clamp(corner, -1e9f, 1e9f));
    float3 sum = 0.0f;
#pragma unroll
    for (int row = 0; row < 4; row++) {
        const int y = cell.y + (row & 1), z = cell.z + (row >> 1);
        const float3 left = corner_vector(cell.x, y, z), right = corner_vector(cell.x + 1, y, z);
        sum += LERP(left, right, share.x) * ((row & 1 ? share.y : 1.0f - share.y) * (row >> 1 ? share.z : 1.0f - share.z));
    }
    return sum;
}

// Two octaves, askew to each other and to the axes, which drift apart. Each lane's root mean square is about a half.
float3 vector_noise(float3 place, float drift)
{
    const float3 coarse = (2.0f * place + 2.0f * place.yzx - place.zxy) * (1.0f / 3.0f);
    const float3 fine = (2.0f * coarse + 2.0f * coarse.yzx - coarse.zxy) * 0.85f;
    return 1.1f * vector_octave(coarse + (float3)(0.37f + drift, 0.11f, 0.73f)) + 0.8f * vector_octave(fine - (float3)(drift, drift, 0.0f));
}
