// The widest spread in each tile.
#include "post/spread.glsl"

out vec4 color;

void main()
{
    ivec2 corner = ivec2(gl_FragCoord.xy) * tile, end = min(corner + tile, textureSize(motion, 0));
    color = vec4(0.0);
    for (int y = corner.y; y < end.y; y++)
        for (int x = corner.x; x < end.x; x++)
            color.xyz = wider(color.xyz, spread_at(ivec2(x, y)).xyz);
}
