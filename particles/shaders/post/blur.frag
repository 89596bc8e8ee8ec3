// One step down or up bloom's pyramid: four filtered taps around this pixel's place in the source.

uniform sampler2D source;
uniform vec4 taps;    // the scale from this target's pixels to the source's coordinates, then the taps' reach
uniform vec2 weights; // of the source, and of what the target holds when blending

out vec4 color;

void main()
{
    vec2 middle = gl_FragCoord.xy * taps.xy, reach = taps.zw, across = vec2(reach.x, -reach.y);
    vec3 sum = textureLod(source, middle - reach, 0.0).rgb + textureLod(source, middle + reach, 0.0).rgb
             + textureLod(source, middle - across, 0.0).rgb + textureLod(source, middle + across, 0.0).rgb;
    color = vec4(0.25 * weights.x * sum, weights.y);
}
