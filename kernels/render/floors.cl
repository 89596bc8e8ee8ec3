// A drawn plane, as shaders/solids/solid.frag has it where nothing shades it.
#include "render/sprite.h"

#define NO_SOLID 1e30f

// Puts the plane wherever it is nearer than those before it, of which the `first` has none.
kernel void draw_floor(Lens view, Floor plane, uint first, global float4 *picture, global float *depths)
{
    const uint pixel = get_global_id(0), y = pixel / view.size.x, x = pixel - y * view.size.x;
    if (y >= view.size.y)
        return;
    // The pixel's ray is `start` + depth * `ray`, and either of the two changes by `step` from one pixel to the next.
    const float2 step = view.foreshortening / view.focal;
    const float2 offset = (float2)(x, y) + 0.5f - 0.5f * (float2)(view.size.x, view.size.y);
    const float3 start = (float3)(offset * step.y, 0.0f) - plane.centre, ray = (float3)(offset * step.x, 1.0f);
    const float descent = -dot3(ray, plane.normal), depth = dot3(start, plane.normal) / descent;
    const float3 point = start + ray * depth;
    const float u = dot3(point, plane.across), v = dot3(point, plane.along), square = u * u + v * v, fade = fmax(1.0f - square, 0.0f);
    const float slope = (step.x * depth + step.y) * (fabs(plane.normal.x) + fabs(plane.normal.y)) / descent;
    const float hiding = depth + fmin(slope, 0.05f * depth) + 1e-5f * depth;
    const bool seen = descent > 0.0f && depth > view.near && fabs(u) < 1.0f && fabs(v) < 1.0f;
    if (first || (seen && hiding < depths[pixel])) {
        picture[pixel] = seen ? (float4)(plane.light, 1.0f) * (fade * fade / (1.0f + 14.0f * square)) : (float4)(0.0f);
        depths[pixel] = seen ? hiding : NO_SOLID;
    }
}
