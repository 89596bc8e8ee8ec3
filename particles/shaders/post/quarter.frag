// Bloom's first step: the exposed mean of 4 x 4 pixels, from four filtered taps.

uniform sampler2D source;
uniform vec2 texel;
uniform float exposure;

out vec4 color;

void main()
{
    vec2 middle = 4.0 * gl_FragCoord.xy * texel, across = vec2(texel.x, -texel.y);
    vec3 sum = textureLod(source, middle - texel, 0.0).rgb + textureLod(source, middle + texel, 0.0).rgb
             + textureLod(source, middle - across, 0.0).rgb + textureLod(source, middle + across, 0.0).rgb;
    color = vec4(min(0.25 * exposure * sum, BRIGHTEST), 0.0);
}
