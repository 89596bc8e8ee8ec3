// The picture with its glow, tone-mapped, over the background.
#define Channels vec3
#include "background.glsl"
#include "common/film.glsl"
#include "post/level.glsl"

uniform sampler2D picture;
uniform sampler2D glow;
uniform float exposure;
uniform float bloom;

in vec2 spot;
out vec4 color;

vec3 largest(vec3 channels) { return vec3(max(channels.r, max(channels.g, channels.b))); }

vec3 quantised(vec3 linear) { return steps_of(encode(linear), gl_FragCoord.xxx, gl_FragCoord.yyy) / 255.0; }

void main()
{
    vec4 sharp = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    vec4 spread = BLOOM == 1 ? tap(glow, 0.25 * gl_FragCoord.xy + MARGIN + 0.5) : vec4(0.0);
    vec3 light = with_glow(sharp.rgb, spread.rgb, spread.aaa, exposure, bloom, FILMIC == 1);
    vec3 shown = tone(light, largest(light), FILMIC == 1), peak = largest(shown);
    float alpha = opacity_of(sharp.aaa, peak).r;
#if TRANSPARENT
    // Faint light would lose its digits in a rounded alpha, so that is rounded up, and the colour makes up for it.
    alpha = peak.r > 1.001 * sharp.a ? ceil(255.0 * alpha) / 255.0 : alpha;
    bool clear = max(sharp.a, encode(peak).r) < 0.5 / 255.0;
    color = clear ? vec4(0.0) : vec4(quantised(shown / alpha), floor(255.0 * alpha + 0.5) / 255.0);
#else
    color = vec4(quantised(shown + (1.0 - alpha) * background(spot.y)), 1.0);
#endif
}
