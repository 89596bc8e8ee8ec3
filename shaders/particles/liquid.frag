// Shades the surface that kernels/render/liquid.cl found: what lies behind it, bent and tinted, under reflections and foam.
#include "background.glsl"
#include "lens.glsl"
#include "lighting.glsl"
#include "particles/hiding.glsl"
#include "surface.glsl"
#include "particles/surroundings.glsl"

uniform sampler2D surface; // the normal's x and y, the depth and the thickness, all times the tint's alpha
uniform sampler2D tints;
uniform sampler2D flows; // the velocity near the surface, in view space, and how broken the surface is
uniform sampler2D solids;
uniform sampler2D others;       // with OTHERS, the particles that lie behind the surface
uniform sampler2D other_depths; // and if it is 2, the depth buffer of the solid ones
uniform float solids_share;     // 0 if `others` has the colliders under it already
uniform sampler3D detail; // see particles/render/liquid_detail.py
uniform vec2 surface_scale;
uniform vec2 surface_shift;
uniform vec2 flow_scale;
uniform mat4x3 passing; // from a point in view space to the velocity that the camera's motion gives it
uniform float clarity; // the thickness, in metres, at which the liquid shows its own colour

uniform mat3 to_detail; // turns view space to the detail's axes
uniform vec3 detail_origin;
uniform float detail_size; // the side of its block, in metres
uniform float flow_period; // seconds for which a copy of the detail is carried along
uniform float flow_phase;  // the time in those periods, from 0 to 1
uniform float brisk_speed; // at which ripples are half grown

in vec2 spot;
layout(location = 0) out vec4 color;

const float REFRACTION = 1.0 / 1.33;
const float RIPPLE_SLOPE = 0.55;

// The flow carries two copies along, and each starts again while the other shows (Max and Becker, 1995).
// The result is from -0.5 to 0.5.
vec4 detail_at(vec3 point, vec3 velocity)
{
    vec3 place = to_detail * point / detail_size + detail_origin, way = to_detail * velocity * (flow_period / detail_size);
    // Places start again at different times, or the whole surface would pulse.
    float first = fract(flow_phase + 0.4 * (place.x + place.y + place.z)) - 0.5, second = fract(first + 1.0) - 0.5;
    vec2 weights = normalize(0.5 - abs(vec2(first, second)));
    return weights.x * (textureLod(detail, place - first * way, 0.0) - 0.5) +
           weights.y * (textureLod(detail, place - second * way + 0.37, 0.0) - 0.5);
}

// The depth of the nearest solid thing, other than the liquid.
float depth_behind(vec2 place)
{
    float depth = 1e30;
#if SOLIDS
    depth = textureLod(solid_depths, place, 0.0).r;
#endif
#if OTHERS == 2
    float window = textureLod(other_depths, place, 0.0).r;
    depth = window < 1.0 ? min(depth, view_depth(window)) : depth;
#endif
    return depth;
}

// `far` is the light that comes along the bent ray, and `astray` how much of it takes the background's place.
vec4 behind(vec2 bent, float depth, vec3 far, float astray, float focusing)
{
    vec4 seen = vec4(0.0);
    // Something in front of the liquid must not show through it.
    bent = depth_behind(bent) > depth ? bent : spot;
#if OTHERS
    seen = textureLod(others, bent, 0.0);
#endif
#if SOLIDS
    seen += textureLod(solids, bent, 0.0) * (solids_share * (1.0 - seen.a));
#endif
    seen.rgb *= focusing;
    seen += vec4(far, 1.0) * (astray * (1.0 - seen.a));
#if !TRANSPARENT
    seen += vec4(background(clamp(bent.y, 0.0, 1.0)), 1.0) * (1.0 - seen.a);
#endif
    return seen;
}

// Foam grows from the bubbles' walls inwards. The result is its cover, and how bright it is. `blur` is from 0 to 1.
vec2 foam_at(float amount, float wall, float blur)
{
    float above = wall + 1.2 * sqrt(amount) + 0.35 * amount * amount * amount - 0.72, edge = 0.3 + blur;
    float relief = 0.45 * (1.0 - blur) * (1.0 - smoothstep(0.92, 1.0, amount)); // pure white is milk, with no bubbles
    return vec2(smoothstep(-edge, edge, above) * smoothstep(0.03, 0.45, amount), 1.0 + relief * wall);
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
    thickness = clamp(depth_behind(spot) - depth, 0.0, thickness);
    vec3 point = point_at(gl_FragCoord.xy, depth), ray = ray_to(point);
    // x and y are across the ray, not the picture: seen from the side, a normal may point away from the camera's plane.
    vec3 right = normalize(vec3(ray.z, 0.0, -ray.x)), up = cross(ray, right);
    vec3 smooth_normal = found.x * right + found.y * up - sqrt(max(1.0 - dot(found.xy, found.xy), 0.0)) * ray;

    vec4 flow = textureLod(flows, texel * flow_scale, 0.0);
    float speed = length(flow.xyz), blur = clamp(1.3 - detail_size * scale_at(depth) / 40.0, 0.0, 1.0);
    float stirred = speed / (speed + brisk_speed) * (1.0 - blur);
    // Any faster, and shear would tear the detail to threads.
    vec4 fine = detail_at(point, flow.xyz / (1.0 + 0.08 * speed / brisk_speed));
    vec3 slope = fine.xyz * to_detail;
    vec3 normal = normalize(smooth_normal + RIPPLE_SLOPE * stirred * (slope - dot(slope, smooth_normal) * smooth_normal));
    float facing = max(-dot(normal, ray), 0.0);

    // The pale part of the colour is foam, and the rest is the liquid's own.
    vec3 given = tint.rgb / tint.a;
    float pale = min(min(given.r, min(given.g, given.b)), 1.0);
    vec3 own = given - 0.5 * pale * (1.0 - pale), hue = own / max(max(own.r, max(own.g, own.b)), 1e-6) + 1e-4;
    // Fast spray is white too. The ripples gather thin foam into patches.
    float frothing = max(pale, 0.75 * flow.w * smoothstep(1.5, 6.0, speed / brisk_speed));
    vec2 foam = foam_at(clamp(frothing * (1.0 + 2.5 * fine.z * (1.0 - frothing) * (1.0 - blur)), 0.0, 1.0), fine.w, blur);

    vec3 turn = refract(ray, normal, REFRACTION) - ray;
    vec2 bend = turn.xy * min(thickness, clarity) * scale_at(depth);
    float depths = thickness / clarity;
    // Ripples gather the lamp's light into a net of lines on what lies under them.
    float net = max(1.0 - 5.0 * abs(fine.x + fine.y) - 1.5 * abs(fine.z), 0.0);
    float focusing = 1.0 + stirred * min(3.0 * depths, 1.0) * (1.6 * net * net - 0.3);
    // A ray turns as much again where it leaves, as it does in a drop.
    vec3 far = surroundings(normalize(ray + 2.0 * turn));
    vec4 through = behind(spot + 0.5 * bend / half_size, depth, far, min(0.15 + 1.5 * length(turn), 0.8), focusing);

    // Light that enters a thin crest from behind scatters out of its front, so the lamp reaches all round.
    vec3 shining = LAMP * (0.2 + 0.35 * diffuse(normal)) + 0.8 * ambient(normal);
    float murk = 1.0 - exp(-depths * (0.3 + 6.0 * pale * pale) - 0.5 * pale);
    vec3 scattered = own * pow(hue, vec3(0.3 * min(depths, 4.0))) * shining / (1.0 + 0.35 * (1.0 - pale) * min(depths, 5.0));
    vec3 body = mix(through.rgb * pow(hue, vec3(0.8 * depths + 0.05)), scattered, murk);

    float mirror = min(fresnel(facing), 0.6) * (1.0 - 0.7 * foam.x);
    vec3 froth = mix(given, vec3(max(given.r, max(given.g, given.b))), 0.85 - 0.85 * smoothstep(0.6, 1.0, pale));
    body = mix(body, froth * foam.y * (LAMP * (0.3 + 0.7 * diffuse(normal)) + 1.3 * ambient(normal)), foam.x);
    vec3 light = min(mix(body, surroundings(reflect(ray, normal)), mirror), BRIGHTEST);
    color = vec4(light, mix(through.a, 1.0, max(max(murk, mirror), foam.x))) * tint.a;
#if OTHERS
    // What lies behind is in the liquid's colour now, so this replaces it, with blending off.
    color += texelFetch(others, ivec2(gl_FragCoord.xy), 0) * (1.0 - tint.a);
#endif
    describe(screen_velocity(point, flow.xyz + passing * vec4(point, 1.0)), depth, normal, tint.a, tint.a);
    gl_FragDepth = window_depth(depth);
}
