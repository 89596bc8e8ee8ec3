// Packing particles into a vertex buffer, and ordering them from far to near.
#include "render/sprite.h"

#define SMALLEST_PICTURE 1.05f // half its side in pixels; a smaller one is a speck of its mean colour

// The layer of the atlas to show, and as a fraction how much of the next.
float layer_of(Look look, Style style, Particle particle, float driven_frame)
{
    if (style.frames == 1)
        return style.first_layer;
    if (driven_frame != UNDRIVEN)
        return style.first_layer + saturate(driven_frame) * (style.frames - 1);
    if (look.flipbook_cycles == 0.0f)
        return style.first_layer + trait_bits(particle.key, TRAIT_FRAME) % style.frames;
    // The last frame stays, where it would otherwise fade into the first just as the particle dies.
    const float frames = look.flipbook_cycles * style.frames, played = fmin(particle.life * frames, ceil(frames) - 1.0f);
    return style.first_layer + fmod(played, (float)style.frames);
}

float2 heading_of(Look look, Particle particle, float extrapolation, float driven_turns)
{
    const float angle = mix(look.angle.x, look.angle.y, trait(particle.key, TRAIT_ANGLE));
    const float spin = mix(look.spin.x, look.spin.y, trait(particle.key, TRAIT_SPIN));
    const float turns = (angle + spin * (particle.age + extrapolation)) / 360.0f + driven_turns;
    const float turned = TAU * (turns - rint(turns));
    return (float2)(native_cos(turned), native_sin(turned));
}

// Half of the way, in pixels, from where the particle was `stretch` seconds ago.
float2 half_streak(Lens view, Particle particle, float3 spot, float stretch)
{
    if (stretch == 0.0f)
        return (float2)(0.0f);
    // Cut short where it would pass the camera.
    const float receding = dot3(view.forward.xyz, particle.velocity);
    const float time = receding > 0.0f ? fmin(stretch, 0.9f * spot.z / receding) : stretch;
    const float3 tail = on_screen(view, particle.position - time * particle.velocity);
    return clamp(0.5f * (spot.xy - tail.xy), -LONGEST, LONGEST);
}

Sprite sprite_of(DRAWABLE_PARAMETERS, uint slot, Lens view, Style style)
{
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return no_sprite();
    particle.position += view.extrapolation * particle.velocity;
    const Appearance appearance = appearance_of(DRAWABLE, slot, particle);
    const float3 spot = on_screen(view, particle.position);
    const float radius = pixel_radius(view, appearance.size, spot.z);
    const float2 streak = half_streak(view, particle, spot, ring ? fmin(look.stretch, particle.age) : look.stretch);
    const float stretch = sqrt(streak.x * streak.x + streak.y * streak.y);
    // A tent is exact only while it lies square to the pixels, so a very short streak doesn't turn it.
    const float shortest = style.frames && radius > SMALLEST_PICTURE ? 1e-6f : 0.2f;
    float2 heading = stretch > shortest ? streak / stretch : (float2)(1.0f, 0.0f);
    // A speck's `edge` names its picture, so a negative width marks it, and the width tells tent from glow.
    const bool speck = style.frames && radius < SMALLEST_PICTURE;
    const float roundness = speck ? sqrt(style.proportions.x * style.proportions.y * 8.0f / TAU) : 1.0f;
    const Footprint footprint = footprint_of(radius * roundness, style.disc || speck);
    const float edge = style.frames ? -layer_of(look, style, particle, driven ? driven_value(driven, slot, DRIVEN_FRAME) : UNDRIVEN) : footprint.edge;
    float2 sides = (float2)(footprint.radius);
    float gain = footprint.gain;
    if (style.frames && !speck) {
        const float2 wanted = radius * style.proportions;
        sides = fmax(wanted, 1.0f);
        gain = wanted.x * wanted.y / (sides.x * sides.y);
        if (look.stretch == 0.0f)
            heading = heading_of(look, particle, view.extrapolation, driven ? driven_value(driven, slot, DRIVEN_ANGLE) : 0.0f);
    }
    const float length = sides.x + stretch;
    const float3 middle = (float3)(spot.xy - streak, spot.z);
    const Sprite sprite = {(float4)(middle, hardness(look)),
                           (float4)(heading * length, (speck ? -sides.y : sides.y) / length, edge),
                           premultiplied(appearance.color, gain * sides.x / length, style.covers)};
    return in_view(view, middle, length + sides.y) && gain * appearance.color.w > 0.0f ? sprite : no_sprite();
}

// With `keys`, it also writes what the sort needs.
kernel void pack_sprites(DRAWABLE_PARAMETERS, Lens view, Style style, uint first, global Sprite *sprites, global uint *keys,
                         global uint *order)
{
    const uint slot = get_global_id(0);
    if (slot >= look.slots)
        return;
    const Sprite sprite = sprite_of(DRAWABLE, slot, view, style);
    sprites[first + slot] = sprite;
    if (keys) {
        // A positive float's bits rise with it. Sixteen octaves from the near plane fit the key.
        const uint bits = as_uint(clamp(sprite.place.z / view.near, 1.0f, 65535.0f)) - as_uint(1.0f);
        keys[first + slot] = ~bits >> (27 - KEY_BITS) & ((1u << KEY_BITS) - 1);
        order[first + slot] = first + slot;
    }
}

kernel void reorder_sprites(uint count, global const uint *order, global const Sprite *unsorted, global Sprite *sprites)
{
    const uint index = get_global_id(0);
    if (index < count)
        sprites[index] = unsorted[order[index]];
}
