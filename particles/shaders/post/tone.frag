// From linear light to sRGB. docs/rendering.md has the formulas.
#include "background.glsl"

uniform sampler2D picture;
uniform sampler2D glow;
uniform float sharp_gain;
uniform float glow_gain;
uniform vec2 glow_scale;

in vec2 spot;
out vec4 color;

float largest(vec3 channels) { return max(channels.r, max(channels.g, channels.b)); }

// As in film, strong light of one colour spills into the other layers, so that it ends in white.
vec3 tone(vec3 light)
{
    float peak = largest(light);
    light += 0.06 * peak * peak / (peak + 4.0);
    return light * inversesqrt(1.0 + light * light);
}

// Within a tenth of an 8-bit step of the sRGB curve, at half the cost of its power.
vec3 encode(vec3 linear)
{
    vec3 root = sqrt(linear), fourth = sqrt(root);
    vec3 curve = 0.8337531 * root + 0.2981086 * fourth - 0.0553173 * linear - 0.0769038;
    return min(12.92 * linear, max(curve, 0.04045));
}

// Dithers by Roberts's R2 sequence, by well under half a step, so that a colour that 8 bits hold exactly is left alone.
// It rounds too, since OpenGL lets a driver round to either neighbour.
vec4 quantised(vec4 channels)
{
    float threshold = 0.11 + 0.78 * fract(dot(gl_FragCoord.xy, vec2(0.75487767, 0.56984029)));
    return floor(255.0 * channels + threshold) / 255.0;
}

void main()
{
    vec4 sharp = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    vec3 light = min(sharp.rgb * sharp_gain, BRIGHTEST);
#if BLOOM
    light += textureLod(glow, gl_FragCoord.xy * glow_scale, 0.0).rgb * glow_gain;
#endif
    vec3 shown = tone(light);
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
