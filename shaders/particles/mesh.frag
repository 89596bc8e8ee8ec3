// A matt surface with a little sheen, lit on whichever side shows.
#include "lens.glsl"
#include "lighting.glsl"
#include "particles/hiding.glsl"
#include "surface.glsl"

in vec3 point;
in vec3 outward; // 0 where the faces are flat
in vec3 albedo;
flat in vec2 velocity;
flat in vec2 shares;

layout(location = 0) out vec4 color;

void main()
{
    // In pixels, or the cross product of a tiny mesh's steps would vanish.
    float scale = scale_at(point.z);
    vec3 ray = ray_to(point), face = cross(scale * dFdx(point), scale * dFdy(point));
    if (unhidden(vec2(point.z, 1e20)) == 0.0)
        discard;
    face = dot(face, face) > 1e-12 ? faceforward(face, ray, face) : -ray;
    vec3 normal = normalize(dot(outward, outward) > 1e-12 ? faceforward(outward, -face, outward) : face);
    float lamp = shares.x * diffuse(normal), sheen = 0.25 * highlight(dot(normal, normalize(to_lamp - ray + 1e-6)), 20.0);
    color = vec4(min(albedo * (LAMP * lamp * (1.0 + sheen) + shares.y * ambient(normal)), BRIGHTEST), 1.0);
    describe(velocity, point.z, normal, 1.0, 1.0);
}
