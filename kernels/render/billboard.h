// The sprite that shows a particle, whichever way it is then drawn.
#include "render/lighting.h"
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
    return style.first_layer + played - style.frames * floor(played / style.frames);
}

float2 heading_of(Look look, Style style, Particle particle, float extrapolation, float driven_turns)
{
    const float share = trait(particle.key, TRAIT_ANGLE);
    const float angle = style.any_way_up ? 360.0f * share : look.angle.x + (look.angle.y - look.angle.x) * share;
    const float spin = look.spin.x + (look.spin.y - look.spin.x) * trait(particle.key, TRAIT_SPIN);
    const float turns = (angle + spin * (particle.age + extrapolation)) / 360.0f + driven_turns;
    const float turned = TAU * (turns - floor(turns + 0.5f));
    return (float2)(native_cos(turned), native_sin(turned));
}

// Half of the way, in pixels, from where the particle was `time` seconds ago and the camera when its shutter opened.
float2 half_streak(Lens view, Particle particle, float time)
{
    if (time == 0.0f && view.shutter == 0.0f)
        return (float2)(0.0f);
    const float3 head = in_view_space(view, particle.position);
    const float3 way = in_view_axes(view, particle.velocity) * time +
                       passing_velocity(view, particle.position) * view.shutter;
    const float share = way.z > 0.9f * head.z ? 0.9f * head.z / way.z : 1.0f; // cut short where it would pass the camera
    return clamp(0.5f * (pixel_of(view, head) - pixel_of(view, head - share * way)), -LONGEST, LONGEST);
}

float brightness_of(float3 light) { return light.x + light.y + light.z + 1e-9f; }

// Lights a colour. It returns how much brighter the sprite gets for each pixel towards the lamp, which rounds a puff.
float light_sprite(LIGHTING_PARAMETERS, Particle particle, float size, float radius, float4 *color)
{
    const float3 middle = light_on_dust(LIGHTING, particle.position);
    color->xyz *= middle;
    if (radius < 4.0f)
        return 0.0f;
    const float3 aside = grid.lamp_side * (0.35f * size);
    const float rise = brightness_of(light_on_dust(LIGHTING, particle.position + aside)) -
                       brightness_of(light_on_dust(LIGHTING, particle.position - aside));
    return rise / (1.4f * radius * brightness_of(middle));
}

Sprite sprite_of(DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS, uint slot, Particle particle, Lens view, Style style)
{
    particle.position += view.extrapolation * particle.velocity;
    Appearance appearance = appearance_of(DRAWABLE, slot, particle);
    const float3 spot = on_screen(view, particle.position);
    const float radius = pixel_radius(view, appearance.size, spot.z), time = look.stretch + view.shutter;
    const float2 streak = half_streak(view, particle, ring ? fmin(time, particle.age) : time);
    float stretch = sqrt(streak.x * streak.x + streak.y * streak.y), blur = blur_radius(view, spot.z);
    // A picture must not turn to follow its motion just because the shutter is open, so that blurs it evenly.
    const bool upright = style.frames && look.stretch == 0.0f;
    const float smear = upright ? sqrt(blur * blur + 0.4f * stretch * stretch) : blur;
    const bool pictured = style.frames && radius >= SMALLEST_PICTURE && smear < 0.5f * radius;
    // A tent is exact only while it lies square to the pixels, so a very short streak doesn't turn it.
    float2 heading = stretch > (pictured ? 1e-6f : 0.2f) ? streak / stretch : (float2)(1.0f, 0.0f), sides;
    float4 extra = (float4)(0.0f, MEAN_LEVEL, 0.0f, 0.0f);
    float gain, edge = PICTURE;
    if (style.frames)
        extra.x = layer_of(look, style, particle, driven ? driven_value(driven, slot, DRIVEN_FRAME) : UNDRIVEN);
    if (pictured) {
        const float2 wanted = radius * style.proportions, drawn = fmax(wanted, 1.0f);
        gain = wanted.x * wanted.y / (drawn.x * drawn.y);
        extra.y = fmax(native_log2(style.atlas_side * fmax(1.0f, fmin(1.2f * smear, 0.28f * radius)) / (2.0f * fmin(drawn.x, drawn.y))), 0.0f);
        extra.z = smear / (radius + smear);
        sides = drawn / (1.0f - extra.z);
        if (upright) {
            heading = heading_of(look, style, particle, view.extrapolation, driven ? driven_value(driven, slot, DRIVEN_ANGLE) : 0.0f);
            stretch = 0.0f;
        }
    } else {
        const float roundness = style.frames ? sqrt(style.proportions.x * style.proportions.y * 8.0f / TAU) : 1.0f;
        const Footprint footprint = blurred_footprint(radius * roundness, style.disc || style.frames, blur);
        sides = (float2)(footprint.radius), gain = footprint.gain, edge = footprint.edge;
    }
    const float length = sides.x + stretch;
    const float3 middle = (float3)(spot.xy - streak, spot.z);
    if (!(in_view(view, middle, length + sides.y) && gain * appearance.color.w > 0.0f))
        return no_sprite();
    if (look.lit && lamp_shares)
        extra.w = light_sprite(LIGHTING, particle, appearance.size, radius, &appearance.color) * fmin(radius / length, 1.0f);
    const Sprite sprite = {(float4)(middle, hardness(look)), (float4)(heading * length, sides.y / length, edge),
                           premultiplied(appearance.color, gain * sides.x / length, style.covers), extra};
    return sprite;
}
