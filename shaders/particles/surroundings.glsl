// The light from far away, along a ray in view space. It needs lighting.glsl.

uniform sampler2D surroundings_map; // octahedral, with the zenith in the middle
uniform mat3 to_map;
uniform float surroundings_strength;
uniform vec3 glare; // the part of the lamp that isn't in the map

const float GLARE_SHARPNESS = 400.0;

vec3 surroundings(vec3 ray)
{
    vec3 corner = to_map * ray;
    corner /= abs(corner.x) + abs(corner.y) + abs(corner.z);
    vec2 place = corner.xz + max(-corner.y, 0.0) * (2.0 * step(0.0, corner.xz) - 1.0);
    // `highlight` covers 2 pi / sharpness steradians, and the lamp's colour is its light over pi.
    vec3 lamp = glare * (0.5 * GLARE_SHARPNESS * highlight(min(dot(ray, to_lamp), 1.0), GLARE_SHARPNESS));
    return surroundings_strength * (textureLod(surroundings_map, 0.5 + 0.5 * place, 0.0).rgb + lamp);
}
