// A ribbon is KNOTS sprites in a row: the particle itself, then the places where it was. Their `shape` is half the
// ribbon's width as a vector, whether it goes on to the next knot, and the profile's edge.
#include "render/sprite.h"

// The last knot slides towards the one before it as the first draws away, so that the length stays the same.
float3 knot_place(global const float *places, Past past, uint slot, Particle particle, int knot)
{
    if (knot <= 0)
        return particle.position;
    const size_t row = (size_t)slot * HISTORY_SAMPLES;
    const uint sample = past.newest + HISTORY_SAMPLES - (min(knot, KNOTS - 1) - 1);
    const float3 place = vload3(row + sample % HISTORY_SAMPLES, places);
    return knot < KNOTS - 1 ? place : mix(place, vload3(row + (sample + 1) % HISTORY_SAMPLES, places), past.phase);
}

Sprite knot_of(DRAWABLE_PARAMETERS, uint slot, int knot, Lens view, Style style, global const float *places, Past past)
{
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return no_sprite();
    particle.position += view.extrapolation * particle.velocity;
    const float3 spot = on_screen(view, knot_place(places, past, slot, particle, knot));
    if (!in_view(view, spot, LONGEST))
        return no_sprite();
    const float2 along = on_screen(view, knot_place(places, past, slot, particle, knot - 1)).xy -
                         on_screen(view, knot_place(places, past, slot, particle, knot + 1 + (knot == 0))).xy;
    const float2 across = unit_or((float3)(-along.y, along.x, 0.0f), (float3)(0.0f)).xy;

    const float left = knot == 0 ? 1.0f : saturate(1.0f - (knot - 1 + past.phase) / (KNOTS - 2));
    const Appearance appearance = appearance_of(DRAWABLE, slot, particle);
    const float radius = pixel_radius(view, appearance.size, spot.z) * (0.25f + 0.75f * left);
    // Never a tent, since a segment has one profile from end to end.
    const Footprint footprint = footprint_of(fmax(radius, style.disc ? 0.5f * SMALLEST_GLOW : SMALLEST_GLOW), style.disc);
    // Across a line, light thins out with the width, not with its square; and a glow's mean there is 16/35.
    const float gain = footprint.edge > 0.0f ? 1.0f : radius / footprint.radius * (style.disc ? 35.0f / 16.0f : 1.0f);
    const Sprite sprite = {(float4)(spot, hardness(look)), (float4)(across * footprint.radius, knot < KNOTS - 1, footprint.edge),
                           premultiplied(appearance.color, fmin(gain * past.gain, 1.0f) * left * left, style.covers)};
    return sprite;
}

kernel void pack_ribbons(DRAWABLE_PARAMETERS, Lens view, Style style, global const float *places, Past past, uint first,
                         global Sprite *knots)
{
    const uint index = get_global_id(0), slot = index / KNOTS;
    if (slot < look.slots)
        knots[first + index] = knot_of(DRAWABLE, slot, index % KNOTS, view, style, places, past);
}
