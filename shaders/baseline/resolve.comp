// From the sums of update.comp, over the floor, to 8-bit sRGB. It leaves the sums at zero.

layout(local_size_x = 32, local_size_y = 8) in;
#if WIDE
layout(std430, binding = 2) restrict buffer Sums { uint64_t sums[]; };
#else
layout(std430, binding = 2) restrict buffer Sums { uint sums[]; };
#endif
layout(rgba8, binding = 0) writeonly uniform image2D screen;

uniform vec4 lens, centre, normal, across, along, light;

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, SIZE)))
        return;
    uint cell = pixel.y * SIZE.x + pixel.x;
#if WIDE
    uvec3 units = uvec3(uint(sums[cell]), uint(sums[cell] >> 21), uint(sums[cell] >> 42)) & 0x1fffffu;
    sums[cell] = uint64_t(0);
#else
    uvec3 units = uvec3(sums[3u * cell], sums[3u * cell + 1u], sums[3u * cell + 2u]);
    sums[3u * cell] = sums[3u * cell + 1u] = sums[3u * cell + 2u] = 0u;
#endif
    vec3 ray = vec3((vec2(pixel) + 0.5 - lens.zw) / lens.x, 1.0);
    float depth = dot(centre.xyz, normal.xyz) / dot(ray, normal.xyz);
    vec3 point = ray * depth - centre.xyz;
    vec2 local = vec2(dot(point, across.xyz), dot(point, along.xyz));
    float square = dot(local, local), fade = depth > 0.0 ? max(1.0 - square, 0.0) : 0.0, cover = fade * fade / (1.0 + 14.0 * square);
    vec3 color = vec3(units) / UNITS + light.rgb * cover;
    float peak = max(color.r, max(color.g, color.b));
    color += 0.06 * peak * peak / (peak + 4.0);
    color = color * inversesqrt(1.0 + color * color) + BACKGROUND * (1.0 - cover);
    imageStore(screen, ivec2(pixel), vec4(min(12.92 * color, max(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, 0.04045)), 1.0));
}
