// One instance for each Sprite of kernels/render/sprite.h.
#include "lens.glsl"
#include "particles/profile.glsl"

uniform float atlas_side;

in vec4 place;
in vec4 shape;
in vec4 light;

out vec2 corner;
flat out vec4 tint;
flat out vec2 depth;
flat out float edge;
flat out vec3 frame; // the layer, the share of the next one, and the mip level

void main()
{
    corner = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
    vec2 along = shape.xy, across = abs(shape.z) * vec2(-along.y, along.x);
    gl_Position = flat_position(place.xy + corner.x * along + corner.y * across, place.z);
    tint = light;
    depth = place.zw;
    edge = shape.w;
#if TEXTURES
    bool speck = shape.z < 0.0;
    float layer = max(-shape.w, 0.0), narrowest = 2.0 * length(along) * min(shape.z, 1.0);
    frame = vec3(floor(layer), fract(layer), speck || layer == 0.0 ? 16.0 : log2(atlas_side / max(narrowest, 1.0)));
    edge = !speck ? edge : length(across) < 1.5 ? TENT : 0.0;
#endif
}
