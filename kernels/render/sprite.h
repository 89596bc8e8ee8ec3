// What the sprite buffers hold. Kernels do the projecting, since many GPUs run vertex shaders far more slowly.
#include "drawable.h"

// A glow of this radius in pixels, the first zero of its Fourier transform, has the same sum wherever it lies.
#define SMALLEST_GLOW 1.76f
#define SMALLEST_DISC 1.2f
#define TENT 0.5f
#define PICTURE -1.0f
#define MEAN_LEVEL 16.0f // the mip level that has a picture's mean colour
#define DISC_EDGE 1.5f   // pixels over which a disc's edge fades
#define STRONGEST 1e20f  // any number of these still add up to a finite float
#define LONGEST 65536.0f // pixels; rasterisers lose precision beyond

typedef struct {
    float4 place; // pixel x and y, depth, and 1 over the softness
    float4 shape; // half its length as a vector, its width over its length, and its profile's edge
    float4 light; // premultiplied, at the profile's peak
    float4 extra; // its layer of the atlas (0: none), mip level, the share of its sides that is blur, and its side light
} Sprite;
// A ribbon's segment has a negative width. The fractions of its layer and mip level are the shares of the ribbon that are
// left at its two ends, and the other two numbers of `extra` those ends' slants.

// A round sprite that pixels can sample evenly.
typedef struct {
    float radius;
    float edge; // as shaders/common/coverage.glsl takes it
    float gain; // keeps the total light
} Footprint;

Sprite no_sprite(void)
{
    const Sprite nothing = {(float4)(0.0f), (float4)(0.0f), (float4)(0.0f), (float4)(0.0f)};
    return nothing;
}

bool is_orthographic(Lens view) { return view.foreshortening.x == 0.0f; }

// Pixels for each metre.
float scale_at(Lens view, float depth) { return view.focal / (view.foreshortening.x * fmax(depth, view.near) + view.foreshortening.y); }

// The coordinates that three rows give a point, or with a `w` of 0, a direction.
float3 transformed(float4 x, float4 y, float4 z, float3 point, float w)
{
    return (float3)(dot3(x.xyz, point) + x.w * w, dot3(y.xyz, point) + y.w * w, dot3(z.xyz, point) + z.w * w);
}

float3 in_view_space(Lens view, float3 point) { return transformed(view.right, view.up, view.forward, point, 1.0f); }

// A direction or a velocity, from the world's axes to right, up and forward.
float3 in_view_axes(Lens view, float3 vector) { return transformed(view.right, view.up, view.forward, vector, 0.0f); }

float2 pixel_of(Lens view, float3 seen) { return 0.5f * (float2)(view.size.x, view.size.y) + seen.xy * scale_at(view, seen.z); }

// Pixel x and y from the picture's bottom left, and depth.
float3 on_screen(Lens view, float3 point)
{
    const float3 seen = in_view_space(view, point);
    return (float3)(pixel_of(view, seen), seen.z);
}

// The velocity in view space that the camera's own motion gives a point.
float3 passing_velocity(Lens view, float3 point) { return transformed(view.right_rate, view.up_rate, view.forward_rate, point, 1.0f); }

// In pixels a second.
float2 screen_velocity(Lens view, float3 point, float3 velocity)
{
    const float3 seen = in_view_space(view, point);
    const float3 moving = in_view_axes(view, velocity) + passing_velocity(view, point);
    return (moving.xy - seen.xy * (view.foreshortening.x * moving.z / fmax(seen.z, view.near))) * scale_at(view, seen.z);
}

// The radius, in pixels, of the disc over which the lens spreads a point.
float blur_radius(Lens view, float depth)
{
    return fmin(0.5f * view.aperture * fabs(depth - view.focus) / view.focus * scale_at(view, depth), view.widest_blur);
}

// False for NaN too.
bool in_view(Lens view, float3 spot, float reach)
{
    return spot.z > view.near && spot.z < INFINITY && spot.x > -reach && spot.y > -reach &&
           spot.x < view.size.x + reach && spot.y < view.size.y + reach;
}

float pixel_radius(Lens view, float size, float depth) { return fmin(0.5f * size * scale_at(view, depth), LONGEST); }

// A glow's mean is 1/4, so a small disc becomes a glow of twice its radius. What one pixel can hold becomes a tent,
// whose sum is constant too, and which costs a third as many fragments.
Footprint footprint_of(float radius, bool disc)
{
    Footprint footprint;
    if (disc && radius > SMALLEST_DISC) {
        // The fading edge adds to the area, so it lies a little inside the radius.
        footprint.radius = sqrt(radius * radius - DISC_EDGE * DISC_EDGE / 12.0f) + 0.5f * DISC_EDGE;
        footprint.edge = footprint.radius / DISC_EDGE;
        footprint.gain = 1.0f;
        return footprint;
    }
    const float wanted = disc ? 2.0f * radius : radius;
    const float pixels = TAU / 8.0f * wanted * wanted;
    const bool tent = pixels <= 1.0f;
    footprint.radius = tent ? 1.0f : fmax(wanted, SMALLEST_GLOW);
    footprint.edge = tent ? TENT : 0.0f;
    footprint.gain = tent ? pixels : wanted * wanted / (footprint.radius * footprint.radius);
    return footprint;
}

// The footprint of a glow or a disc that the lens spreads by `blur` pixels. The light's sum stays the same.
Footprint blurred_footprint(float radius, bool disc, float blur)
{
    const float solid = disc ? radius : 0.6325f * radius; // the disc whose light is as widely spread
    const float middle = fmax(solid, blur), fade = fmax(2.0f * fmin(solid, blur), DISC_EDGE);
    const float light = radius * radius * (disc ? 1.0f : 0.25f);
    if (blur > 0.05f && middle > SMALLEST_DISC && (disc || blur > solid)) {
        const float outer = middle + 0.5f * fade;
        const Footprint bokeh = {outer, fmax(outer / fade, 1.001f), light / (middle * middle + fade * fade / 12.0f)};
        return bokeh;
    }
    const float square = radius * radius + blur * blur * (disc ? 1.0f : 2.5f);
    Footprint footprint = footprint_of(sqrt(square), disc);
    footprint.gain *= radius * radius / fmax(square, 1e-30f);
    return footprint;
}

// A particle in plain sight keeps all of its bokeh, although the floor that it lies on is nearer in some of those pixels.
// So for hiding it counts as nearer, by as much as a floor can be that is seen from 5 degrees above.
Sprite clear_of_solids(Sprite sprite, Lens view, global const float *depths)
{
    if (!depths || view.aperture == 0.0f || !in_view(view, sprite.place.xyz, LONGEST))
        return sprite;
    const uint x = clamp(sprite.place.x, 0.0f, view.size.x - 1.0f), y = clamp(sprite.place.y, 0.0f, view.size.y - 1.0f);
    const float depth = sprite.place.z, clearance = depths[y * view.size.x + x] - depth;
    const float wanted = 12.0f * blur_radius(view, depth) / scale_at(view, depth);
    if (clearance > 0.0f && clearance < wanted)
        sprite.place.z = fmax(depth + clearance - wanted, 1.001f * view.near);
    return sprite;
}

// The half-sides of the upright rectangle around a sprite.
float2 reach_of(Sprite sprite) { return fabs(sprite.shape.xy) + fabs(sprite.shape.z * sprite.shape.yx); }

float4 premultiplied(float4 color, float gain, bool covers)
{
    const float alpha = color.w * gain;
    return (float4)(fmin(color.xyz * alpha, STRONGEST), covers ? alpha : 0.0f);
}

float hardness(Look look) { return 1.0f / fmax(look.softness, 1e-20f); }
