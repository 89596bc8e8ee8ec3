// One instance for each particle, as kernels/render/meshes.cl packed it.
#include "lens.glsl"
#include "particles/shade.glsl"

uniform mat3 to_view;  // from the world's axes
uniform float variety; // the share by which each copy may be thinner in x and y, and darker

in vec3 position; // the mesh's longest extent is 1
in vec3 normal;
in vec3 paint;

in vec4 place;
in vec4 shape;
in vec4 light;
in vec4 extra;

out vec3 point;
out vec3 outward;
out vec3 albedo;
flat out vec2 velocity;
flat out vec2 shares; // of the lamp and the sky

vec3 turned(vec3 vector) { return to_view * (vector + 2.0 * cross(shape.xyz, cross(shape.xyz, vector) + shape.w * vector)); }

void main()
{
    vec3 shade = unpacked_shade(light.w), own = 1.0 - variety * fract(shade.z * vec3(1.0, 13.7, 59.3));
    point = point_at(place.xy, place.z) + place.w * turned(position * vec3(own.xy, 1.0));
    outward = turned(normal);
    albedo = light.rgb * paint * own.z / (1.0 - 0.5 * variety);
    shares = shade.xy;
    velocity = extra.xy;
    gl_Position = place.w > 0.0 ? clip_position(point) : vec4(2.0, 2.0, 2.0, 1.0);
}
