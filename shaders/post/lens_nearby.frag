// The widest spread that can reach each tile.
#include "post/spread.glsl"

uniform sampler2D reaches;

out vec4 color;

void main()
{
    int most = int(3.0 * widest) / tile + 1;
    ivec2 own = ivec2(gl_FragCoord.xy), low = max(own - most, 0), high = min(own + most, textureSize(reaches, 0) - 1);
    color = vec4(0.0);
    for (int y = low.y; y <= high.y; y++)
        for (int x = low.x; x <= high.x; x++) {
            vec3 reach = texelFetch(reaches, ivec2(x, y), 0).xyz;
            float gap = length(vec2(max(abs(ivec2(x, y) - own) - 1, 0) * tile));
            color.xyz = gap < reach.z + length(reach.xy) ? wider(color.xyz, reach) : color.xyz;
        }
}
