// The veil of shaders/common/veil.glsl in one buffer: a plane each of light, nearer depths and farther depths, and then
// the colliders' depths. A kernel that is built with VEILED gets it in place of those.
#include "render/glsl.h"
#include "common/veil.glsl"

global const float *hiding_depths_of(global const float *veil, uint2 size) { return veil + (size_t)12 * size.x * size.y; }

// As premultiplied light.
float4 gas_before(global const float *veil, uint2 size, uint pixel, float depth)
{
    global const float4 *planes = (global const float4 *)veil + pixel;
    const float4 gas = *planes;
    if (depth == INFINITY)
        return gas;
    return gas.w > 0.0f ? gas * share_before(depth, gas.w, planes[size.x * size.y], planes[2 * size.x * size.y]) : (float4)(0.0f);
}
