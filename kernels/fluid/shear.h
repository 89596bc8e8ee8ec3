// Takes the false shear stress out of the pressure.
//
// Particles under a pressure p jam like a weak solid, whose shear modulus of about 0.05 p makes small waves run fast.
// The stress that a particle really exerts is λ M, with M = Σ (xᵢ − xⱼ) ⊗ ∇W, where a liquid's would be λ I. So the
// deviatoric part of λ M is applied again with the opposite sign. That is a kernel gradient correction which conserves
// momentum. Being smoothed, it leaves alone the short-range forces that keep the particles evenly spaced.
#include "fluid/neighbours.h"
#include "fluid/solids.h"

#define CANCELLED 0.7f // of the shear stress. What is left lets still water lock into place and come to rest.

typedef struct {
    float3 diagonal; // xx, yy, zz
    float3 off;      // yz, zx, xy
} Symmetric;

float3 transformed(Symmetric matrix, float3 vector)
{
    return matrix.diagonal * vector + matrix.off.zxy * vector.yzx + matrix.off.yzx * vector.zxy;
}

// Each word holds the top halves of two floats, so that a neighbour's stress takes one load.
uint4 pack_stress(Symmetric stress)
{
    return (uint4)(((as_uint3(stress.diagonal) + 0x8000u) & 0xffff0000u) | (as_uint3(stress.off) + 0x8000u) >> 16, 0);
}

#define DIAGONAL(words) as_float4(as_uint4(words) & 0xffff0000u)
#define OFF_DIAGONAL(words) as_float4(as_uint4(words) << 16)

// The stress to add, from a particle's M and its Σ −∇W. Where the kernel is cut off, M is lopsided for good reasons:
// so it fades at a free surface, and there is none in a corner or across a wall.
Symmetric counter_stress(Symmetric moments, float3 gradient, Solids solids, float lambda)
{
    const float3 normal = unit_or(solids.away, (float3)(0.0f)), outward = gradient + 0.5f * solids.away;
    const float across = dot3(transformed(moments, normal), normal);
    const float along = 0.5f * (dot3(moments.diagonal, (float3)(1.0f)) - across);
    const float lacking = (along - across) * saturate(solids.density * (4.0f / LAYER_WEIGHT));
    const float3 diagonal = moments.diagonal + normal * normal * lacking;
    const float inside = saturate(1.0f - 2.0f * dot3(outward, outward)) * saturate(1.0f - solids.corner * (4.0f / LAYER_WEIGHT));
    const float scale = -CANCELLED * lambda * inside;
    const Symmetric stress = {(diagonal - dot3(diagonal, (float3)(1.0f / 3.0f))) * scale,
                              (moments.off + normal.yzx * normal.zxy * lacking) * scale};
    return stress;
}

// Adds Sⱼ · −∇W for four neighbours to `sums`, but for `slope_of`.
Sums add_traction(Sums sums, Vectors4 packed, Pairs pair)
{
    const float4 yz = OFF_DIAGONAL(packed.x), zx = OFF_DIAGONAL(packed.y), xy = OFF_DIAGONAL(packed.z);
    sums = plus_scaled(sums, DIAGONAL(packed.x), xy, zx, pair.x * pair.cube);
    sums = plus_scaled(sums, xy, DIAGONAL(packed.y), yz, pair.y * pair.cube);
    return plus_scaled(sums, zx, yz, DIAGONAL(packed.z), pair.z * pair.cube);
}
