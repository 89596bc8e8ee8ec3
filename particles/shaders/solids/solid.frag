// A matt surface with a little sheen. The largest colliders shade the others as rounded boxes would.
#include "lighting.glsl"

struct Blocker {
    mat3 turn;
    vec4 centre; // w is the radius of its rounding
    vec3 extent;
};

uniform Blocker blockers[MOST_BLOCKERS];
uniform int blocker_count;
uniform int own_blocker;
uniform vec3 albedo;
uniform vec3 room; // half the size of a box that is seen from inside; 0 for other shapes
uniform vec4 pool; // the middle of a plane's lit part, and 1 over its radius; 0 for other shapes

centroid in vec3 point;
centroid in vec3 outward;
centroid in vec3 local;

layout(location = 0) out vec4 color;
layout(location = 1) out vec4 depth;

float distance_to(Blocker blocker, vec3 from)
{
    vec3 outside = abs((from - blocker.centre.xyz) * blocker.turn) - blocker.extent;
    return length(max(outside, 0.0)) + min(max(outside.x, max(outside.y, outside.z)), 0.0) - blocker.centre.w;
}

// The shares of the lamp's light, and of the sky's, that get past a blocker.
vec2 shade(Blocker blocker, vec3 normal)
{
    float size = 3.0 / dot(1.0 / (blocker.extent + blocker.centre.w), vec3(1.0)); // a harmonic mean, small for a slab
    float way = max(dot(blocker.centre.xyz - point, to_lamp), 0.0), blur = 0.05 * size + 0.16 * way;
    float miss = min(distance_to(blocker, point + way * to_lamp), distance_to(blocker, point + 0.5 * way * to_lamp));
    float gap = max(distance_to(blocker, point + 0.05 * size * normal), 0.0) / size + 1.0;
    return vec2(smoothstep(-blur, blur, miss), 1.0 - 0.85 / (gap * gap * gap));
}

// Light fails in a room's corners. A point's own wall is at no distance, so its part is divided out.
float openness()
{
    vec3 gaps = (room - abs(local)) / min(room.x, min(room.y, room.z));
    vec3 open = 1.0 - 0.5 / (1.0 + 3.0 * max(gaps, 0.0));
    return 2.4 * open.x * open.y * open.z;
}

void main()
{
    vec3 to_eye = -normalize(point), face = normalize(cross(dFdx(point), dFdy(point)));
    face = faceforward(face, point, face);
    vec3 normal = dot(outward, outward) > 1e-12 ? normalize(outward) : face;
    normal = faceforward(normal, -face, normal);

    vec2 lit = vec2(room.x > 0.0 ? openness() : 1.0);
    for (int index = 0; index < blocker_count; ++index)
        if (index != own_blocker)
            lit *= shade(blockers[index], normal);

    float sheen = highlight(dot(normal, normalize(to_lamp + to_eye)), 14.0), lamp = diffuse(normal) * lit.x;
    vec3 light = albedo * (0.8 * LAMP * lamp + ambient(normal) * lit.y) + 0.05 * LAMP * sheen * lamp;
    float cover = 1.0;
    if (pool.w > 0.0) {
        vec3 away = (point - pool.xyz) * pool.w;
        float square = dot(away, away), fade = max(1.0 - square, 0.0);
        cover = fade * fade / (1.0 + 14.0 * square);
    } else {
        light += 0.3 * SKY * (fresnel(dot(normal, to_eye)) - 0.03) * lit.y;
    }
    color = vec4(light, 1.0) * cover;
    depth = vec4(point.z, 0.0, 0.0, 1.0);
}
