// A ribbon joins SEGMENTS + 1 knots: the particle itself, then the places where it was. Each segment is a sprite of its
// own, so that it is sorted with all the others.
#include "render/lighting.h"
#include "render/sprite_list.h"

// The last knot slides towards the one before it as the first draws away, so that the length stays the same.
float3 knot_place(global const float *places, Past past, uint slot, Particle particle, int knot)
{
    if (knot <= 0)
        return particle.position;
    const size_t row = (size_t)slot * HISTORY_SAMPLES;
    const uint sample = past.newest + HISTORY_SAMPLES - (min(knot, SEGMENTS) - 1);
    const float3 place = vload3(row + sample % HISTORY_SAMPLES, places);
    return knot < SEGMENTS ? place : place + (vload3(row + (sample + 1) % HISTORY_SAMPLES, places) - place) * past.phase;
}

// The share of the ribbon that lies beyond a knot; always a little under 1, as it is stored as a fraction.
float share_left(Past past, int knot) { return 0.999f * (knot == 0 ? 1.0f : saturate(1.0f - (knot - 1 + past.phase) / (SEGMENTS - 1))); }

float2 direction_of(float2 way) { return unit_or((float3)(way, 0.0f), (float3)(0.0f)).xy; }

// How far along a segment its end moves for each pixel across, so that it halves the angle to the next segment.
float slant(float2 own, float2 other)
{
    const float2 both = own + other;
    return clamp((both.x * own.y - both.y * own.x) / fmax(both.x * own.x + both.y * own.y, 1e-6f), -1.0f, 1.0f);
}

Sprite segment_of(DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS, uint slot, int knot, Lens view, Style style, global const float *places, Past past)
{
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return no_sprite();
    particle.position += view.extrapolation * particle.velocity;
    const float3 place = knot_place(places, past, slot, particle, knot);
    const float3 start = on_screen(view, place), end = on_screen(view, knot_place(places, past, slot, particle, knot + 1));
    const float2 way = end.xy - start.xy;
    const float half_length = 0.5f * sqrt(way.x * way.x + way.y * way.y), depth = 0.5f * (start.z + end.z);
    if (!(in_view(view, start, LONGEST) && in_view(view, end, LONGEST) && half_length > 1e-3f))
        return no_sprite();
    const float2 along = way * (0.5f / half_length);
    const float2 before = start.xy - on_screen(view, knot_place(places, past, slot, particle, knot - 1)).xy;
    const float2 after = on_screen(view, knot_place(places, past, slot, particle, knot + 2)).xy - end.xy;
    const float2 slants = (float2)(slant(along, direction_of(before)), slant(along, direction_of(after)));

    Appearance appearance = appearance_of(DRAWABLE, slot, particle);
    if (look.lit && lamp_shares)
        appearance.color.xyz *= light_on_dust(LIGHTING, place);
    const float left = share_left(past, knot), blur = blur_radius(view, depth);
    const float radius = pixel_radius(view, appearance.size, start.z) * (0.25f + 0.75f * left);
    // Never a tent, since a segment has one profile from end to end.
    const float wide = fmax(sqrt(radius * radius + 2.0f * blur * blur), style.disc ? 0.5f * SMALLEST_GLOW : SMALLEST_GLOW);
    Footprint footprint = {wide, PICTURE, 1.0f};
    if (!style.frames)
        footprint = footprint_of(wide, style.disc);
    // Across a line, light thins out with the width, not with its square; and a glow's mean there is 16/35.
    const float gain = footprint.edge == 0.0f ? radius / footprint.radius * (style.disc ? 35.0f / 16.0f : 1.0f) : radius / wide;
    const float width = footprint.radius, length = half_length + width * fmax(fabs(slants.x), fabs(slants.y));
    const float level = style.frames ? floor(fmax(native_log2(style.atlas_side * fmax(1.0f, blur) / (2.0f * width)), 0.0f)) : 0.0f;
    const Sprite sprite = {(float4)(start.xy + 0.5f * way, depth, hardness(look)), (float4)(along * length, -width / length, footprint.edge),
                           premultiplied(appearance.color, fmin(gain * past.gain, style.covers ? 1.0f : STRONGEST), style.covers),
                           (float4)(style.first_layer + left, level + share_left(past, knot + 1), slants * (width / length))};
    return style.describes ? described(sprite, style, screen_velocity(view, place, (float3)(0.0f))) : sprite;
}

kernel void pack_ribbons(DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS, Lens view, Style style, global const float *places, Past past, LIST_PARAMETERS)
{
    const uint index = get_global_id(0), slot = index / SEGMENTS;
    if (slot < look.slots)
        put_sprite(LIST, view, index, segment_of(DRAWABLE, LIGHTING, slot, index % SEGMENTS, view, style, places, past));
}
