// The picture with its glow, tone-mapped, over the background. The #defines are those of `PixelFormat` in render/post.py.
#define Channels vec3
#include "background.glsl"
#include "common/film.glsl"
#include "post/level.glsl"

uniform sampler2D picture;
uniform sampler2D glow;
uniform float exposure;
uniform float bloom;
uniform vec2 border; // in pixels: the width that is left clear, and that at which the picture is whole

in vec2 spot;
out vec4 color;

const float ALPHA_STEPS = float((1 << BITS) - 1);

vec3 largest(vec3 channels) { return vec3(max(channels.r, max(channels.g, channels.b))); }

vec3 quantised(vec3 linear)
{
#if BITS == 8
    return steps_of(encode(linear), gl_FragCoord.xxx, gl_FragCoord.yyy) / 255.0;
#else
    return mix(12.92 * linear, 1.055 * pow(max(linear, 0.003), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
#endif
}

// How much of the picture and of its glow is left near the edges. Both are squared, so that they look even in sRGB.
// The glow reaches further than the effect, and fades out in an ellipse, since a square of haze would show in a game.
vec2 within_border()
{
    vec2 size = vec2(textureSize(picture, 0));
    vec2 sides = smoothstep(border.x, border.y, min(gl_FragCoord.xy, size - gl_FragCoord.xy));
    float outwards = length((gl_FragCoord.xy - 0.5 * size) / (0.5 * size - border.x));
    vec2 shares = vec2(sides.x * sides.y, 1.0 - smoothstep(0.35, 1.0, outwards));
    return shares * shares;
}

void main()
{
    vec4 sharp = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    vec4 spread = BLOOM == 1 ? tap(glow, 0.25 * gl_FragCoord.xy + MARGIN + 0.5) : vec4(0.0);
#if BORDER
    vec2 left = within_border();
    sharp *= left.x;
    spread *= left.y;
#endif
    vec3 light = with_glow(sharp.rgb, spread.rgb, spread.aaa, exposure, bloom, FILMIC == 1);
    vec3 shown = tone(light, largest(light), FILMIC == 1), peak = largest(shown);
    float alpha = opacity_of(sharp.aaa, peak).r, cover = min(sharp.a, 1.0);
#if LINEAR && TRANSPARENT
    color = vec4(light, cover);
#elif LINEAR
    color = vec4(light + (1.0 - cover) * background(spot.y), 1.0);
#elif PREMULTIPLIED
    color = vec4(quantised(shown), floor(ALPHA_STEPS * cover + 0.5) / ALPHA_STEPS);
#elif TRANSPARENT
    // Faint light would lose its digits in a rounded alpha, so that is rounded up, and the colour makes up for it.
    alpha = peak.r > 1.001 * sharp.a ? ceil(ALPHA_STEPS * alpha) / ALPHA_STEPS : alpha;
    bool clear = max(sharp.a, encode(peak).r) < 0.5 / ALPHA_STEPS;
    color = clear ? vec4(0.0) : vec4(quantised(shown / alpha), floor(ALPHA_STEPS * alpha + 0.5) / ALPHA_STEPS);
#else
    color = vec4(quantised(shown + (1.0 - alpha) * background(spot.y)), 1.0);
#endif
}
