// The outputs of surface.glsl for the particles, the gas and the colliders, merged into the means that each pixel shows.

uniform sampler2D motions, facings;
uniform sampler2D gas; // its motions, and above them its facings
uniform sampler2D solid_motions, solid_facings;

layout(location = 0) out vec4 data;   // the motion, the depth and the weight
layout(location = 1) out vec4 normal;

const float FAINTEST = 1e-6; // weight; a pixel with less shows nothing

vec4 over(vec4 nearer, vec4 farther) { return nearer + farther * (1.0 - nearer.a); }

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 motion = texelFetch(motions, pixel, 0), facing = texelFetch(facings, pixel, 0);
#if GAS
    // Whichever is nearer on average goes over the other.
    vec4 gas_motion = texelFetch(gas, pixel, 0), gas_facing = texelFetch(gas, pixel + ivec2(0, textureSize(motions, 0).y), 0);
    bool gas_first = gas_motion.z * facing.z < motion.z * gas_facing.z;
    motion = gas_first ? over(gas_motion, motion) : over(motion, gas_motion);
    facing = gas_first ? over(gas_facing, facing) : over(facing, gas_facing);
#endif
#if SOLIDS
    motion = over(motion, texelFetch(solid_motions, pixel, 0));
    facing = over(facing, texelFetch(solid_facings, pixel, 0));
#endif
    float weight = max(facing.z, FAINTEST);
    vec2 tilt = facing.xy / weight;
    data = vec4(motion.xy / weight, facing.z > FAINTEST ? motion.z / weight : uintBitsToFloat(0x7f800000u), facing.z);
    normal = vec4(tilt, sqrt(max(1.0 - dot(tilt, tilt), 0.0)), 0.0);
}
