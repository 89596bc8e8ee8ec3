// A tint is three square roots of linear light, in ten bits each.

#define TINT_SCALE 1023

uint tint_of_levels(uint3 roots) { return roots.x | roots.y << 10 | roots.z << 20; }

uint3 tint_levels(uint tint) { return (uint3)(tint & TINT_SCALE, tint >> 10 & TINT_SCALE, tint >> 20); }

uint pack_tint(float3 color) { return tint_of_levels(convert_uint3(sqrt(clamp(color, 0.0f, 1.0f)) * TINT_SCALE + 0.5f)); }

float3 unpack_tint(uint tint)
{
    const float3 roots = convert_float3(tint_levels(tint)) * (1.0f / TINT_SCALE);
    return roots * roots;
}
