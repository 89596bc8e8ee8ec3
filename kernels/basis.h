// Rotations. A program that includes this declares the struct Basis: where the local x, y and z axes point.
#include "maths.h"

float3 to_world(Basis basis, float3 local_vector)
{
    return basis.x * local_vector.x + basis.y * local_vector.y + basis.z * local_vector.z;
}

float3 to_local(Basis basis, float3 vector)
{
    return (float3)(dot3(basis.x, vector), dot3(basis.y, vector), dot3(basis.z, vector));
}
