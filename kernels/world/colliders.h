// Three functions for each kind of collider, whose parameters scene/colliders.py declares:
//   COLLIDER: where does a ball that moves from `start` to `end` first touch it?
//   NEAREST: which way and how far is its surface from a point?
//   STRIDE: how far may a ball slide along a tangent before it has to look at the surface again?
#include "basis.h"
#include "world/tables.h"

enum Response { RESPONSE_BOUNCE, RESPONSE_STICK, RESPONSE_KILL };

typedef struct {
    float3 point;  // where the ball's centre is when it touches; for one that starts in the solid, the way out
    float3 normal; // away from the solid
    float share;   // of the way from start to end; MISS if it never touches
    float bounce, friction;
    int response;
    int collider; // its number
} Hit;

typedef struct {
    float3 normal;  // away from the solid
    float distance; // negative in the solid
} Nearest;

#define MISS 2.0f
#define FLAT INFINITY
#define NO_COLLIDER (-1)
#define NEAREST(kind, Parameters) Nearest nearest_##kind(Parameters collider, bool container, float3 point, global const float *tables)
#define STRIDE(kind, Parameters) float stride_##kind(Parameters collider)
#define COLLIDER(kind, Parameters) \
    Hit hit_##kind(Parameters collider, bool container, float3 start, float3 end, float radius, global const float *tables)

Hit make_hit(float share, float3 point, float3 normal)
{
    const Hit hit = {point, normal, share, 0.0f, 0.0f, RESPONSE_BOUNCE, NO_COLLIDER};
    return hit;
}

Hit no_hit(void) { return make_hit(MISS, (float3)(0.0f), (float3)(0, 1, 0)); }

Hit with_material(Hit hit, int collider, float bounce, float friction, int response)
{
    const Hit whole = {hit.point, hit.normal, hit.share, bounce, friction, response, collider};
    return whole;
}

// From the way out of a closed shape and the signed distance to it.
Nearest make_nearest(float3 outward, float distance, bool container)
{
    const Nearest nearest = {container ? -outward : outward, container ? -distance : distance};
    return nearest;
}

float largest(float3 of) { return fmax(of.x, fmax(of.y, of.z)); }
float smallest(float3 of) { return fmin(of.x, fmin(of.y, of.z)); }

// By how much rounding may misplace the surface of a collider with this centre and extent.
float blur_of(float3 centre, float extent) { return 4e-7f * (largest(fabs(centre)) + extent); }

// Whether a ball that starts `depth` inside a surface is in truth on it, and moving away: as one born there may be.
bool takes_off(float depth, float blur, float3 path, float3 normal) { return depth < 8.0f * blur && dot3(path, normal) > 0.0f; }

// Against a plane, given the heights above it at both ends.
Hit cross_plane(float3 start, float3 end, float start_height, float end_height, float3 normal)
{
    if (end_height >= 0.0f)
        return no_hit();
    if (start_height <= 0.0f)
        return make_hit(0.0f, start - normal * start_height, normal);
    const float share = start_height / (start_height - end_height);
    return make_hit(share, start + (end - start) * share, normal);
}

COLLIDER(plane, Plane)
{
    return cross_plane(start, end, dot3(start - collider.position, collider.normal) - radius,
                       dot3(end - collider.position, collider.normal) - radius, collider.normal);
}

NEAREST(plane, Plane) { return make_nearest(collider.normal, dot3(point - collider.position, collider.normal), false); }

STRIDE(plane, Plane) { return FLAT; }

COLLIDER(sphere, Sphere)
{
    const float side = container ? -1.0f : 1.0f;
    const float reach = fmax(collider.radius + side * radius, 0.0f);
    const float3 from = start - collider.position, to = end - collider.position, path = end - start;
    if (container && dot3(to, to) <= reach * reach)
        return no_hit();
    const float blur = blur_of(collider.position, reach);
    float share = 0.0f;
    if (side * (dot3(from, from) - reach * reach) > 0.0f) {
        // Measured from the path's closest point to the centre, which keeps its digits on a long path.
        const float span = fmax(dot3(path, path), 1e-30f), closest = -dot3(from, path) / span;
        const float3 miss = from + path * closest;
        const float square = (reach * reach - dot3(miss, miss)) / span;
        share = closest - side * sqrt(fmax(square, 0.0f));
        if (!container && (square < 0.0f || closest <= 0.0f || share > 1.0f))
            return no_hit();
    } else if (!container && takes_off(reach - length3(from), blur, path, from)) {
        return no_hit();
    }
    const float3 outward = unit_or(from + path * saturate(share), (float3)(0, 1, 0));
    return make_hit(saturate(share), collider.position + outward * fmax(reach + side * blur, 0.0f), outward * side);
}

NEAREST(sphere, Sphere)
{
    const float3 offset = point - collider.position;
    const float blur = blur_of(collider.position, collider.radius);
    return make_nearest(unit_or(offset, (float3)(0, 1, 0)), length3(offset) - collider.radius + (container ? blur : -blur), container);
}

STRIDE(sphere, Sphere) { return 0.15f * collider.radius; }

float3 unit_axis(float3 of, float value) { return of.x == value ? (float3)(1, 0, 0) : of.y == value ? (float3)(0, 1, 0) : (float3)(0, 0, 1); }

// These two work in the frame of a box from -half_size to half_size.
Hit leave_box(float3 from, float3 to, float3 half_size)
{
    const int3 outside = fabs(to) > half_size;
    if (!any(outside))
        return no_hit();
    const float3 wall = copysign(half_size, to);
    const float3 room = fmax((wall - from) * sign(to), 0.0f);
    const float3 shares = select((float3)(MISS), room / fmax(fabs(to - from), fmax(room, 1e-30f)), outside);
    const float share = smallest(shares);
    return make_hit(share, clamp(from + (to - from) * share, -half_size, half_size), -unit_axis(shares, share) * sign(to));
}

Hit enter_box(float3 from, float3 to, float3 half_size, float blur)
{
    const float3 gaps = fabs(from) - half_size;
    if (largest(gaps) <= 0.0f) {
        const float3 normal = copysign(unit_axis(gaps, largest(gaps)), from);
        return takes_off(-largest(gaps), blur, to - from, normal) ? no_hit() : make_hit(0.0f, from - normal * largest(gaps), normal);
    }
    const float3 path = to - from;
    const float3 slowness = 1.0f / copysign(fmax(fabs(path), 1e-20f), path), wall = copysign(half_size, path);
    const float3 entries = (-wall - from) * slowness, exits = (wall - from) * slowness;
    const float share = largest(entries);
    if (share < 0.0f || share > fmin(smallest(exits), 1.0f))
        return no_hit();
    return make_hit(share, from + path * share, -copysign(unit_axis(entries, share), path));
}

// `enter_box` for a ball, which rolls over an edge. Along a line the distance to a box is convex, so Newton's method
// closes in on the first touch from before it. It sets out from `sharp`, the hit on the box that is larger by the radius.
Hit round_edges(Hit sharp, float3 from, float3 to, float3 half_size, float radius, float blur)
{
    const float3 path = to - from;
    float share = sharp.share == MISS ? 0.0f : sharp.share;
    const float3 gaps = fabs(from + path * share) - half_size;
    if ((gaps.x > 0.0f) + (gaps.y > 0.0f) + (gaps.z > 0.0f) < 2 || largest(gaps) > 1.001f * radius)
        return sharp;
    for (int newton = 0;; newton++) {
        const float3 place = from + path * share, offset = place - clamp(place, -half_size, half_size);
        const float3 normal = unit_or(offset, sharp.normal);
        const float gap = length3(offset) - radius, closing = -dot3(path, normal);
        if (closing <= 0.0f && gap > -8.0f * blur)
            return no_hit();
        if (gap <= blur || newton == 4)
            return make_hit(share, place - normal * gap, normal);
        share += gap / closing;
        if (share > 1.0f)
            return no_hit();
    }
}

COLLIDER(box, Box)
{
    const float3 from = to_local(collider.rotation, start - collider.position);
    const float3 to = to_local(collider.rotation, end - collider.position);
    const float blur = blur_of(collider.position, largest(collider.size));
    Hit hit = container ? leave_box(from, to, fmax(0.5f * collider.size - radius, 0.0f))
                        : enter_box(from, to, 0.5f * collider.size + radius, blur);
#ifdef SOLID_BALLS // the other solvers' radii are only margins
    if (!container)
        hit = round_edges(hit, from, to, 0.5f * collider.size, radius, blur);
#endif
    const float3 point = collider.position + to_world(collider.rotation, hit.point + hit.normal * blur);
    return make_hit(hit.share, point, to_world(collider.rotation, hit.normal));
}

// To the plane of the nearest face, which keeps the edges as sharp as the sweep has them.
NEAREST(box, Box)
{
    const float3 place = to_local(collider.rotation, point - collider.position), gaps = fabs(place) - 0.5f * collider.size;
    return make_nearest(to_world(collider.rotation, copysign(unit_axis(gaps, largest(gaps)), place)), largest(gaps), container);
}

STRIDE(box, Box) { return FLAT; }

// The way out of a mesh, and in w the signed distance to it, in the file's frame. Beyond the lattice it is a lower bound.
float4 mesh_distance(Lattice lattice, float3 point, global const float *tables)
{
    const float3 place = lattice_place(lattice, point);
    const float4 sample = lattice_sample(tables, lattice_corner(lattice, place, 1), 0);
    const float3 beyond = (place - clamp(place, (float3)(0.0f), convert_float3(lattice.last))) / lattice.density;
    const float square = dot3(beyond, beyond);
    return square > 0.0f ? (float4)(beyond, sqrt(square + sample.w * sample.w)) : sample;
}

// Sphere tracing (Hart, 1996), in steps of at least half a cell.
COLLIDER(mesh, Mesh)
{
    const float side = container ? -1.0f : 1.0f, shrink = 1.0f / collider.scale;
    const float3 from = to_local(collider.rotation, start - collider.position) * shrink;
    const float3 path = to_local(collider.rotation, end - start) * shrink;
    const float span = fmax(length3(path), 1e-20f), shortest = 0.5f / collider.lattice.density.x;
    float share = 0.0f;
    for (int march = 0; march < 48; march++) {
        const float4 sample = mesh_distance(collider.lattice, from + path * share, tables) * side;
        const float gap = sample.w - radius * shrink;
        // The field's surface is within a fraction of a cell of the mesh's own.
        if (gap < 0.0f && !(march == 0 && takes_off(-gap, 0.1f * shortest, path, sample.xyz))) {
            const float3 normal = to_world(collider.rotation, unit_or(sample.xyz, (float3)(0, 1, 0)));
            return make_hit(share, start + (end - start) * share - normal * (gap * collider.scale), normal);
        }
        if (share >= 1.0f || gap > span * (1.0f - share) + shortest)
            break;
        share = fmin(share + fmax(gap, shortest) / span, 1.0f);
    }
    return no_hit();
}

NEAREST(mesh, Mesh)
{
    const float3 place = to_local(collider.rotation, point - collider.position) * (1.0f / collider.scale);
    const float4 sample = mesh_distance(collider.lattice, place, tables);
    return make_nearest(to_world(collider.rotation, unit_or(sample.xyz, (float3)(0, 1, 0))), sample.w * collider.scale, container);
}

STRIDE(mesh, Mesh) { return 2.0f * collider.scale / collider.lattice.density.x; }
