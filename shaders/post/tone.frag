// The picture with its glow, tone-mapped, over the background.
#include "background.glsl"
#include "post/film.glsl"

uniform sampler2D picture;
uniform sampler2D glow;
uniform float sharp_gain;
uniform float glow_gain;
uniform vec2 glow_scale;

in vec2 spot;
out vec4 color;

float largest(vec3 channels) { return max(channels.r, max(channels.g, channels.b)); }

vec4 quantised(vec4 channels) { return steps_of(channels, gl_FragCoord.xxxx, gl_FragCoord.y) / 255.0; }

void main()
{
    vec4 sharp = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    vec3 light = min(sharp.rgb * sharp_gain, BRIGHTEST);
#if BLOOM
    light += textureLod(glow, gl_FragCoord.xy * glow_scale, 0.0).rgb * glow_gain;
#endif
    vec3 shown = tone(light, vec3(largest(light)));
    float cover = min(sharp.a, 1.0);
#if TRANSPARENT
    // Light has no opacity of its own, so it gets the least that carries it. Over black, this is the opaque picture.
    vec3 encoded = encode(shown);
    float alpha = max(cover, largest(encoded));
    color = alpha < 0.5 / 255.0 ? vec4(0.0) : quantised(vec4(encoded / alpha, alpha));
#else
    color = quantised(vec4(encode(shown + (1.0 - shown) * (1.0 - cover) * background(spot.y)), 1.0));
#endif
}
