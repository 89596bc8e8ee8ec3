// What the vertex buffers hold. Kernels do the projecting, since many GPUs run vertex shaders far more slowly.
#include "drawable.h"

// A glow of this radius in pixels, the first zero of its Fourier transform, has the same sum wherever it lies.
#define SMALLEST_GLOW 1.76f
#define SMALLEST_DISC 1.2f
#define TENT 0.5f        // the `edge` that stands for a tent over 2 x 2 pixels
#define DISC_EDGE 1.5f   // pixels over which a disc's edge fades
#define STRONGEST 1e20f  // any number of these still add up to a finite float
#define LONGEST 65536.0f // pixels; rasterisers lose precision beyond

typedef struct {
    float4 place; // pixel x and y, depth, and 1 over the softness
    float4 shape; // half its length as a vector, its width over its length, and its profile's edge
    float4 light; // premultiplied, at the profile's peak
    float4 extra;
} Sprite;

// A round sprite that pixels can sample evenly.
typedef struct {
    float radius;
    float edge; // as shaders/particles/profile.glsl takes it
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

// Pixel x and y from the picture's bottom left, and depth.
float3 on_screen(Lens view, float3 point)
{
    const float depth = dot3(view.forward.xyz, point) + view.forward.w;
    const float2 across = (float2)(dot3(view.right.xyz, point) + view.right.w, dot3(view.up.xyz, point) + view.up.w);
    return (float3)(0.5f * convert_float2(view.size) + across * scale_at(view, depth), depth);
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

float4 premultiplied(float4 color, float gain, bool covers)
{
    const float alpha = color.w * gain;
    return (float4)(fmin(color.xyz * alpha, STRONGEST), covers ? alpha : 0.0f);
}

float hardness(Look look) { return 1.0f / fmax(look.softness, 1e-20f); }
