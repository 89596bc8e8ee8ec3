// Shades the surface that kernels/render/liquid.cl found: what lies behind it, bent and tinted, under reflections.
#include "background.glsl"
#include "lens.glsl"
#include "lighting.glsl"
#include "particles/hiding.glsl"

uniform sampler2D surface; // the normal's x and y, the depth and the thickness, all times the tint's alpha
uniform sampler2D tints;
uniform sampler2D solids;
uniform vec2 surface_scale;
uniform vec2 surface_shift;
uniform float clarity; // the thickness, in metres, at which the liquid shows its own colour

in vec2 spot;
out vec4 color;

const float REFRACTION = 1.0 / 1.33;
const vec3 DAYLIGHT = vec3(0.62, 0.92, 1.1);

// A studio: a sky that is brightest low down, and two soft boxes, the lamp and one that faces it.
vec3 surroundings(vec3 ray)
{
    float height = dot(ray, to_sky);
    vec3 opposite = 2.0 * dot(to_lamp, to_sky) * to_sky - to_lamp;
    vec3 sky = mix(0.25 * GROUND, DAYLIGHT * (1.1 - 0.8 * height), smoothstep(-0.05, 0.25, height));
    return sky + LAMP * 40.0 * highlight(dot(ray, to_lamp), 90.0) + DAYLIGHT * 6.0 * smoothstep(0.88, 0.99, dot(ray, opposite));
}

vec4 behind(vec2 bent, float depth)
{
    vec4 seen = vec4(0.0);
#if SOLIDS
    // Something in front of the liquid must not show through it.
    bent = textureLod(solid_depths, bent, 0.0).r > depth ? bent : spot;
    seen = textureLod(solids, bent, 0.0);
#endif
#if !TRANSPARENT
    seen += vec4(background(clamp(bent.y, 0.0, 1.0)), 1.0) * (1.0 - seen.a);
#endif
    return seen;
}

void main()
{
    vec2 texel = gl_FragCoord.xy * surface_scale + surface_shift;
    vec4 tint = textureLod(tints, texel, 0.0);
    if (tint.a < 0.01)
        discard;
    vec4 found = textureLod(surface, texel, 0.0) / tint.a;
    float depth = found.z, thickness = found.w;
    if (unhidden(vec2(depth, 1e20)) == 0.0)
        discard;
    vec3 own = tint.rgb / tint.a;
    vec3 ray = normalize(vec3((gl_FragCoord.xy - half_size) / focal, 1.0));
    // x and y are across the ray, not the picture: seen from the side, a normal may point away from the camera's plane.
    vec3 right = normalize(vec3(ray.z, 0.0, -ray.x)), up = cross(ray, right);
    float facing = sqrt(max(1.0 - dot(found.xy, found.xy), 0.0));
    vec3 normal = found.x * right + found.y * up - facing * ray;

    vec2 bend = (refract(ray, normal, REFRACTION) - ray).xy * min(thickness, clarity) * focal / depth;
    vec4 through = behind(spot + 0.5 * bend / half_size, depth);
    float depths = thickness / clarity, peak = max(own.r, max(own.g, own.b));
    vec3 hue = own / max(peak, 1e-6);
    // Pale liquid is foam, which scatters within a much shorter way.
    float foam = min(min(own.r, min(own.g, own.b)), 1.0), murk = 1.0 - exp(-depths * (0.45 + 12.0 * foam * foam) - 0.7 * foam);
    vec3 scattered = own * pow(hue + 1e-4, vec3(0.12 * min(depths, 4.0))) * (0.55 * LAMP * diffuse(normal) + ambient(normal));
    vec3 body = mix(through.rgb * pow(hue + 1e-4, vec3(0.6 * depths)), scattered, murk);

    float mirror = fresnel(facing);
    vec3 light = mix(body, surroundings(reflect(ray, normal)), min(mirror, 0.6));
    color = vec4(light, mix(through.a, 1.0, max(murk, mirror))) * tint.a;
    gl_FragDepth = window_depth(depth);
}
