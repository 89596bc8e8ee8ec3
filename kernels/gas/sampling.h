// Sharp interpolation for advection, in one pass and 14 loads.
//
// Trilinear interpolation errs by its second differences along the three axes. Taking those from the lines through the
// nearest sample makes it Lagrange's cubic along each axis, and of second order overall. The result is kept within the
// eight samples around it, so that no new extremes arise (as in Selle et al., 2008).
#include "gas/fields.h"

typedef struct {
    int nearest;
    int3 before, next, after; // the ways from the nearest sample to the others on its line, towards the place
    float3 share;             // of the way to the next: at most a half
} Stencil;

// Among samples at whole numbers from 0 to `last`, which lie `stride` apart in memory.
Stencil stencil_at(float3 place, int3 last, int3 stride)
{
    place = fmin(fmax(place, 0.0f), convert_float3(last));
    const int3 cell = convert_int3(place + 0.5f);
    const float3 offset = place - convert_float3(cell);
    const int3 way = (int3)(offset.x > 0.0f || !cell.x ? 1 : -1, offset.y > 0.0f || !cell.y ? 1 : -1, offset.z > 0.0f || !cell.z ? 1 : -1);
    const int3 own = cell * stride;
    const Stencil stencil = {own.x + own.y + own.z, clamp(cell - way, (int3)(0), last) * stride - own, way * stride,
                             clamp(cell + 2 * way, (int3)(0), last) * stride - own, fabs(offset)};
    return stencil;
}

#define LOAD_CORNERS(Type, LOAD)                                                                                     \
    const int3 to = stencil.next;                                                                                    \
    const Type own = LOAD(0), x = LOAD(to.x), y = LOAD(to.y), xy = LOAD(to.x + to.y), z = LOAD(to.z);                \
    const Type xz = LOAD(to.x + to.z), yz = LOAD(to.y + to.z), xyz = LOAD(to.x + to.y + to.z)
#define OF_CORNERS(F) F(F(F(own, x), F(y, xy)), F(F(z, xz), F(yz, xyz)))

#define TRILINEAR(Type)                                                                                              \
    const float3 t = stencil.share;                                                                                  \
    const Type a = LERP(own, x, t.x), b = LERP(y, xy, t.x), c = LERP(z, xz, t.x), d = LERP(yz, xyz, t.x);            \
    const Type front = LERP(a, b, t.y), back = LERP(c, d, t.y), linear = LERP(front, back, t.z)

#define LOAD_LINES(Type, LOAD)                                                                                       \
    const Type before_x = LOAD(stencil.before.x), before_y = LOAD(stencil.before.y), before_z = LOAD(stencil.before.z); \
    const Type after_x = LOAD(stencil.after.x), after_y = LOAD(stencil.after.y), after_z = LOAD(stencil.after.z);    \
    const float3 bend = t * (t - 1.0f) * (1.0f / 6.0f), near = bend * (2.0f - t), far = bend * (1.0f + t)
#define CUBIC_PART(axis) (near.axis * (before_##axis - 2.0f * own + axis) + far.axis * (own - 2.0f * axis + after_##axis))
#define LIMITED_CUBIC clamp(linear + CUBIC_PART(x) + CUBIC_PART(y) + CUBIC_PART(z), OF_CORNERS(LESSER), OF_CORNERS(GREATER))

#if ON_CPU // where passing over a NaN takes two more instructions, and the fields hold none
#define ORDERED(Type)                                                                  \
    __attribute__((overloadable)) Type lesser(Type a, Type b) { return a < b ? a : b; } \
    __attribute__((overloadable)) Type greater(Type a, Type b) { return a > b ? a : b; }
ORDERED(float)
ORDERED(float4)
#define LESSER lesser
#define GREATER greater
#else
#define LESSER fmin
#define GREATER fmax
#endif

// One component of the velocity. Its faces lie at whole numbers of `place`.
float sample_faces(GasBox box, global const float *faces, int axis, float3 place)
{
    const Stencil stencil = stencil_at(place, box.size - 1 + axis_step(axis), (int3)(1, box.pitch, box.pitch * (box.size.y + 1)));
    global const float *plane = faces + (size_t)axis * box.plane;
#define LOAD(way) plane[stencil.nearest + (way)]
    LOAD_CORNERS(float, LOAD);
    TRILINEAR(float);
    LOAD_LINES(float, LOAD);
#undef LOAD
    return LIMITED_CUBIC;
}

// The scalars or the tint. Solid cells don't count, or colliders would soak up the smoke.
float4 sample_carried(GasBox box, global const Quad *field, float3 place)
{
    const Stencil stencil = stencil_at(place, box.size - 1, (int3)(1, box.size.x, box.size.x * box.size.y));
#define BITS(way) field[stencil.nearest + (way)]
#define LOAD(way) unpack_quad(BITS(way))
#define EITHER(a, b) ((a) | (b))
    {
        LOAD_CORNERS(Quad, BITS);
        const Quad any_bits = OF_CORNERS(EITHER);
        if (!(any_bits.x | any_bits.y))
            return 0.0f;
    }
    LOAD_CORNERS(float4, LOAD);
    TRILINEAR(float4);
    if (OF_CORNERS(LESSER).w < 0.0f) {
        const float3 s = 1.0f - t;
#define SOLID(corner) fmax(-corner.w, 0.0f)
#define SOLID_ALONG_X(first, second) (SOLID(first) * s.x + SOLID(second) * t.x)
        const float solid = (SOLID_ALONG_X(own, x) * s.y + SOLID_ALONG_X(y, xy) * t.y) * s.z + (SOLID_ALONG_X(z, xz) * s.y + SOLID_ALONG_X(yz, xyz) * t.y) * t.z;
        return solid < 0.99f ? (linear - solid * IN_SOLID) * reciprocal(1.0f - solid) : (float4)(0.0f);
    }
    LOAD_LINES(float4, LOAD);
#undef LOAD
    return LIMITED_CUBIC;
}

// How much of what comes from a place is the box's own gas: beyond an open wall the air is clear and still.
float share_inside(GasBox box, float3 place)
{
    const float3 beyond = fmax(-place * open_below(box), (place - convert_float3(box.size - 1)) * open_above(box));
    return saturate(1.0f - fmax(beyond.x, fmax(beyond.y, beyond.z)));
}
