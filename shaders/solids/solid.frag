// A matt surface with, unless it is a PLANE, a little sheen. A GLOSSY one mirrors the surroundings too.
// The largest colliders shade the others as rounded boxes would.
#include "lens.glsl"
#include "lighting.glsl"
#include "surface.glsl"
#include "particles/surroundings.glsl"

struct Blocker {
    mat3 turn;
    vec4 centre; // w is the radius of its rounding
    vec3 extent;
};

uniform Blocker blockers[BLOCKERS + 1]; // an array can't be empty
uniform vec4 blocking; // how far each of them shades this collider
uniform vec3 albedo;
uniform float gloss;
uniform bool holdout; // it only hides
uniform vec3 room; // half the size of a box that is seen from inside; 0 for other shapes
uniform vec3 extent;
uniform float slack; // how far under the drawn surface particles may come to rest

centroid in vec3 point;
centroid in vec3 outward;
centroid in vec3 local;
centroid in vec3 velocity;

layout(location = 0) out vec4 color;
layout(location = 1) out vec4 depth;
#if MATERIALS
layout(location = 2) out vec4 material; // this and the next are for `light_solids` in kernels/render/light_grid.cl
layout(location = 3) out vec4 seen_facing;
#endif

// `from` is in the blocker's own axes.
float distance_to(Blocker blocker, vec3 from)
{
    vec3 outside = abs(from) - blocker.extent;
    return length(max(outside, 0.0)) + min(max(outside.x, max(outside.y, outside.z)), 0.0) - blocker.centre.w;
}

// How far along a ray the middle of its way through the blocker's box lies.
float way_through(Blocker blocker, vec3 from, vec3 ray)
{
    vec3 pace = 1.0 / (ray + 1e-9), middle = -from * pace, span = (blocker.extent + blocker.centre.w) * abs(pace);
    vec3 entries = middle - span, exits = middle + span;
    return 0.5 * (max(max(entries.x, entries.y), max(entries.z, 0.0)) + min(exits.x, min(exits.y, exits.z)));
}

// The shares of the lamp's light, and of the sky's, that get past a blocker.
vec2 shade(Blocker blocker, vec3 normal)
{
    float size = 3.0 / dot(1.0 / (blocker.extent + blocker.centre.w), vec3(1.0)); // a harmonic mean, small for a slab
    vec3 from = (point + 0.05 * size * normal - blocker.centre.xyz) * blocker.turn, ray = to_lamp * blocker.turn;
    float way = max(blocker.centre.w > 0.0 ? -dot(from, ray) : way_through(blocker, from, ray), 0.0);
    float blur = 0.04 * size + 0.12 * way, gap = max(distance_to(blocker, from), 0.0) / size + 1.0;
    vec2 contact = 1.0 - vec2(0.4, 0.85) / (gap * gap * gap);
    return contact * vec2(smoothstep(-blur, blur, distance_to(blocker, from + way * ray)), 1.0);
}

// Light fails in a room's corners. A point's own wall is at no distance, so its part is divided out.
float openness()
{
    vec3 gaps = (room - abs(local)) / min(room.x, min(room.y, room.z));
    vec3 open = 1.0 - 0.5 / (1.0 + 3.0 * max(gaps, 0.0));
    return 2.4 * open.x * open.y * open.z;
}

vec3 seen_normal()
{
#if PLANE
    return outward;
#else
    vec3 face = normalize(cross(dFdx(point), dFdy(point)));
    face = faceforward(face, ray_to(point), face);
    vec3 normal = dot(outward, outward) > 1e-12 ? normalize(outward) : face;
    return faceforward(normal, -face, normal);
#endif
}

// The depth beyond which particles are hidden. One that rests on the surface must not be, though it lies up to a pixel
// away from where the surface is sampled, and up to `slack` under it.
float hiding_depth(vec3 normal)
{
    float facing = abs(dot(normal, ray_to(point))), rounding = 1e-5 * point.z;
#if PLANE // exactly, as kernels/render/floors.cl has it
    float slope = (abs(normal.x) + abs(normal.y)) * ray_to(point).z / (scale_at(point.z) * facing + 1e-20);
#else
    float slope = fwidth(point.z);
#endif
    return point.z + min(slope, 0.05 * point.z) + rounding + slack / max(facing, 0.3);
}

void main()
{
    vec3 normal = seen_normal();
    vec2 lit = vec2(PLANE == 0 && room.x > 0.0 ? openness() : 1.0);
    for (int index = 0; index < BLOCKERS; ++index)
        lit *= blocking[index] > 0.0 ? mix(vec2(1.0), shade(blockers[index], normal), blocking[index]) : vec2(1.0);
    float lamp = diffuse(normal) * lit.x;
    vec3 light = albedo * (0.8 * LAMP * lamp + ambient(normal) * lit.y);
#if GLOSSY
    vec3 mirror = mix(albedo, vec3(1.0), fresnel(-dot(normal, ray_to(point))));
    light = mix(light, min(mirror * surroundings(reflect(ray_to(point), normal)) * lit.y, BRIGHTEST), gloss);
    lamp *= 1.0 - gloss;
#endif
#if PLANE
    float square = dot(local, local) / (extent.x * extent.x), fade = max(1.0 - square, 0.0);
    color = vec4(light, 1.0) * (fade * fade / (1.0 + 14.0 * square));
#else
    vec3 to_eye = -ray_to(point);
    light += 0.05 * LAMP * lamp * highlight(dot(normal, normalize(to_lamp + to_eye)), 14.0);
    color = vec4(light + (0.08 + albedo) * SKY * (fresnel(dot(normal, to_eye)) - 0.03) * lit.y, 1.0);
#endif
    color = holdout ? vec4(0.0) : color;
    depth = vec4(hiding_depth(normal), 0.0, 0.0, 1.0);
    describe(screen_velocity(point, velocity), point.z, normal, color.a, color.a);
#if MATERIALS
    material = vec4(albedo * color.a, 0.8 * lamp);
    seen_facing = vec4(normal, 1.0);
#endif
}
