// One step of `confetti`, and its splat. particles/bench/baselines/compute_shader.py puts the defines in front.

layout(local_size_x = 256) in;
layout(std430, binding = 0) restrict buffer Places { vec4 places[]; };    // and in w the age
layout(std430, binding = 1) restrict buffer Motions { uvec4 motions[]; }; // the velocity's bits, and a seed
#if WIDE
layout(std430, binding = 2) restrict buffer Sums { uint64_t sums[]; };
#else
layout(std430, binding = 2) restrict buffer Sums { uint sums[]; };
#endif
layout(std430, binding = 3) restrict readonly buffer Palette { vec4 palette[]; };

uniform vec4 right, up, forward, lens, phases0, phases1, phases2;
uniform uint frame;

uint hash(uint x)
{
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

float random(inout uint stream) { return float(hash(stream += 0x9e3779b9u) >> 8) / 16777216.0; }

vec3 in_ball(inout uint stream)
{
    float height = 2.0 * random(stream) - 1.0, angle = 6.2831853 * random(stream), radius = pow(random(stream), 1.0 / 3.0);
    return radius * vec3(sqrt(1.0 - height * height) * vec2(cos(angle), sin(angle)), height);
}

// One of a seed's bytes, from 0 to 1.
float trait(uint seed, int which) { return (float(bitfieldExtract(seed, 8 * which, 8)) + 0.5) / 256.0; }

void main()
{
    uint index = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * 256u + gl_LocalInvocationID.x;
    if (index >= COUNT)
        return;
    vec4 place = places[index];
    uvec4 motion = motions[index];
    vec3 velocity = uintBitsToFloat(motion.xyz);
    uint seed = motion.w;
    if (frame == 0u || place.w >= 3.0 + 3.0 * trait(seed, 0)) {
        uint stream = seed = hash(index + hash(frame));
        vec3 offset = in_ball(stream);
        place = vec4(vec3(0.0, 1.5, 0.0) + 0.8 * offset, 0.0);
        velocity = 0.6 * normalize(offset + 1e-9) + 0.3 * in_ball(stream);
        if (frame == 0u) // it waits as long as one in a steady stream has left to live
            place.w = -random(stream) * sqrt(9.0 + 27.0 * random(stream));
    }
    place.w += DT;
    if (place.w > 0.0) {
        vec3 push = vec3(0.0, -0.6, 0.0);
#define WAVE(vector, phase, flow) push += flow * sin(dot(vector, place.xyz) + phase);
        WAVES
        velocity = (velocity + push * DT) / (1.0 + DT);
        place.xyz += velocity * DT;
        if (place.y < 0.0)
            place.y *= -0.5, velocity.y *= -0.5;
    }
    places[index] = place;
    motions[index] = uvec4(floatBitsToUint(velocity), seed);

    vec4 point = vec4(place.xyz, 1.0);
    float depth = dot(forward, point), scale = lens.x / depth;
    uvec2 pixel = uvec2(ivec2(floor(vec2(dot(right, point), dot(up, point)) * scale + lens.zw)));
    if (place.w <= 0.0 || depth <= lens.y || any(greaterThanEqual(pixel, SIZE)))
        return;
    float diameter = DIAMETER * scale * (1.0 - 0.5 * trait(seed, 1));
    float alpha = max(1.0 - abs(2.0 * place.w / (3.0 + 3.0 * trait(seed, 0)) - 1.0), 0.0);
    uvec3 units = uvec3(palette[seed >> 24].rgb * (UNITS * 0.3926991 * alpha * diameter * diameter) + trait(seed, 2));
    uint cell = pixel.y * SIZE.x + pixel.x;
#if WIDE
    atomicAdd(sums[cell], uint64_t(units.r) | uint64_t(units.g) << 21 | uint64_t(units.b) << 42);
#else
    for (uint channel = 0u; channel < 3u; channel++)
        atomicAdd(sums[3u * cell + channel], units[channel]);
#endif
}
