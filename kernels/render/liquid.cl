// A liquid's surface, found in screen space (after van der Laan, Green and Sainz, 2009): the nearest depth of the
// particles' spheres, smoothed. Thickness, colour and velocity are summed on a coarser grid, in integers, so that order
// is no matter.
#include "render/canvas.h"
#include "render/depths.h"
#include "render/sprite.h"

#define SWELL 1.45f       // spheres are drawn larger, so that packed ones leave no gaps
#define WIDEST 48.0f      // pixels; bounds one work-item's loop
#define SKIN 2.5f         // diameters under the surface, within which a particle colours it
#define UNITS 256.0f      // of the sums, for one particle
#define COLOR_RANGE 16.0f // the brightest colour that the sums hold
#define BLEED 2           // texels from a wet one, within which enlarging the surface may show it
#define TAPS (ON_CPU ? 3 : 8)
#define FASTEST 16.0f     // times `grid.brisk_speed`: the most that the sums hold
#define STREAK 0.02f      // seconds of its motion by which a ball is drawn out, so that spray joins up into threads
#define MOST_STRETCH 1.6f
#define OUTLINE_TAPS 16   // opposite pairs
#define OUTLINE_REACH 1.1f // diameters
#define OUTLINE 0.56f     // the share of wet taps at the liquid's edge
#define STEP 2.5f         // diameters of depth that part one body of liquid from another behind it

enum Sum { SUM_VOLUME, SUM_WEIGHT, SUM_COLOR, SUM_VELOCITY = SUM_COLOR + 3, SUMS = SUM_VELOCITY + 3 };

typedef struct {
    float3 spot;
    float3 velocity; // in view space
    Appearance appearance;
} Drop;

bool load_drop(DRAWABLE_PARAMETERS, uint slot, Lens view, Drop *drop)
{
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return false;
    drop->spot = on_screen(view, particle.position + view.extrapolation * particle.velocity);
    drop->velocity = in_view_axes(view, particle.velocity);
    drop->appearance = appearance_of(DRAWABLE, slot, particle);
    drop->appearance.size *= sqrt(drop->appearance.color.w);
    return in_view(view, drop->spot, WIDEST) && drop->appearance.size > 0.0f;
}

typedef struct {
    float3 spot;
    float size;   // in metres
    float scale;  // 1 over the square of its half width in pixels
    float2 along; // the direction in which it is stretched, times its eccentricity
    int2 low, high;
} Ball;

Ball ball_of(Lens view, Drop drop)
{
    const float size = SWELL * drop.appearance.size, radius = clamp(pixel_radius(view, size, drop.spot.z), 0.75f, WIDEST);
    const float3 motion = (float3)(drop.velocity.xy, 0.0f);
    const float2 heading = unit_or(motion, (float3)(0.0f)).xy;
    const float stretch = fmin(1.0f + STREAK * length3(motion) / size, MOST_STRETCH);
    const float width = radius * (1.3f - 0.3f * stretch), length = radius * stretch;
    const float2 reach = sqrt(width * width + (length * length - width * width) * heading * heading);
    const Ball ball = {drop.spot,
                       size,
                       1.0f / (width * width),
                       heading * sqrt(fmax(1.0f - width * width / (length * length), 0.0f)),
                       max(convert_int2(ceil(drop.spot.xy - reach - 0.5f)), 0),
                       min(convert_int2(floor(drop.spot.xy + reach - 0.5f)), convert_int2(view.size) - 1)};
    return ball;
}

// The depth of a ball's near side in a run of pixels; INFINITY beside it.
Run front_of(Lens view, Ball ball, int2 pixel)
{
    const Run across = (float)pixel.x + LANES + 0.5f - ball.spot.x;
    const float up = (float)pixel.y + 0.5f - ball.spot.y;
    const Run along = across * ball.along.x + up * ball.along.y;
    const Run inside = 1.0f - (across * across + up * up - along * along) * ball.scale;
    return inside > 0.0f ? fmax(ball.spot.z - 0.5f * ball.size * sqrt(inside), view.near) : INFINITY;
}

#if ON_CPU
// A CPU's atomics take one pixel at a time. So each of a few work-items goes through all drops, in rows of its own.
kernel void liquid_front(DRAWABLE_PARAMETERS, Lens view, global float *depths)
{
    const int own = get_global_id(0), workers = get_global_size(0);
    Drop drop;
    for (uint slot = 0; slot < look.slots; ++slot) {
        if (!load_drop(DRAWABLE, slot, view, &drop))
            continue;
        const Ball ball = ball_of(view, drop);
        for (int y = ball.low.y + (own + workers - ball.low.y % workers) % workers; y <= ball.high.y; y += workers)
            for (int2 pixel = (int2)(ball.low.x, y); pixel.x <= ball.high.x; pixel.x += RUN) {
                const Run front = front_of(view, ball, pixel), depth = run_at(depths, view.size, pixel);
                write_run(depths, view.size, pixel, front < depth ? front : depth);
            }
    }
}
#else
// Positive floats order as their bits do. A liquid is sorted along z, and taking the near end first spares most atomics.
kernel void liquid_front(DRAWABLE_PARAMETERS, Lens view, global float *depths)
{
    Drop drop;
    const uint item = get_global_id(0);
    if (!load_drop(DRAWABLE, view.forward.z < 0.0f ? look.slots - 1 - item : item, view, &drop))
        return;
    const Ball ball = ball_of(view, drop);
    for (int y = ball.low.y; y <= ball.high.y; ++y)
        for (int x = ball.low.x; x <= ball.high.x; ++x) {
            const float depth = depths[y * view.size.x + x]; // most drops are hidden, and a read costs less, even a stale one
            const float front = depth > ball.spot.z - 0.5f * ball.size ? front_of(view, ball, (int2)(x, y)) : INFINITY;
            if (front < depth)
                atomic_min((global uint *)depths + y * view.size.x + x, as_uint(front));
        }
}
#endif

// `grid.cell` is in pixels, and the grid has a margin of two cells.
kernel void liquid_sums(DRAWABLE_PARAMETERS, Lens view, Grid grid, global const float *depths, global uint *sums)
{
    Drop drop;
    if (!load_drop(DRAWABLE, get_global_id(0), view, &drop) || !in_view(view, drop.spot, grid.cell))
        return;
    const int2 pixel = clamp(convert_int2(drop.spot.xy), (int2)(0), convert_int2(view.size) - 1);
    const float buried = (drop.spot.z - depths[pixel.y * view.size.x + pixel.x]) / (SKIN * grid.diameter);
    const float share = fmin(drop.appearance.size / grid.diameter, 4.0f), weight = saturate(1.5f - buried);
    const float3 color = fmin(drop.appearance.color.xyz, COLOR_RANGE) * weight * COLOR_RANGE;
    const float3 velocity = clamp(drop.velocity / grid.brisk_speed, -FASTEST, FASTEST) * weight * COLOR_RANGE;
    const float2 place = drop.spot.xy / grid.cell + 2.0f, corner = floor(place), part = place - corner;
    for (int index = 0; index < 4; ++index) {
        const int2 side = (int2)(index & 1, index >> 1);
        const float amount = UNITS * (side.x ? part.x : 1.0f - part.x) * (side.y ? part.y : 1.0f - part.y);
        global uint *cell = sums + SUMS * (((int)corner.y + side.y) * grid.columns + (int)corner.x + side.x);
        atomic_add(cell + SUM_VOLUME, (uint)(amount * share * share * share + 0.5f));
        if (weight > 0.0f) {
            atomic_add(cell + SUM_WEIGHT, (uint)(amount * weight * COLOR_RANGE + 0.5f));
            atomic_add(cell + SUM_COLOR, (uint)(amount * color.x + 0.5f));
            atomic_add(cell + SUM_COLOR + 1, (uint)(amount * color.y + 0.5f));
            atomic_add(cell + SUM_COLOR + 2, (uint)(amount * color.z + 0.5f));
            atomic_add(cell + SUM_VELOCITY, (uint)(int)(amount * velocity.x));
            atomic_add(cell + SUM_VELOCITY + 1, (uint)(int)(amount * velocity.y));
            atomic_add(cell + SUM_VELOCITY + 2, (uint)(int)(amount * velocity.z));
        }
    }
}

// The share of the taps in a disc that are inside a shape. A drop that is smaller than the disc would vanish by that
// measure, so its middle counts as inside too: there, the taps that are inside come in opposite pairs.
Run insideness(Run taps, Run pairs) { return fmax(taps / (2 * OUTLINE_TAPS), (2.0f * pairs + 1.0f) / (taps + 1.0f)); }

Run one_if_under(Run depth, Run limit) { return depth < limit ? (Run)(1.0f) : (Run)(0.0f); }

// Wears away the bumps that single balls make in outlines, and leaves a lone ball a small drop. A contour of `wetness`
// is the outline against what is dry. Where an outline lies over more liquid, the pixels outside it take that one's depth.
kernel void liquid_outline(Lens view, Grid grid, global const float *depths, global float *worn, global float *wetness)
{
    const uint index = get_global_id(0), columns = (view.size.x + RUN - 1) / RUN;
    if (index >= columns * view.size.y)
        return;
    const int2 pixel = (int2)(index % columns * RUN, index / columns);
    const Run depth = run_at(depths, view.size, pixel), limit = depth + STEP * grid.diameter;
    const float nearest = nearest_in(depth);
    Run wet = 0.0f, wet_pairs = 0.0f, own = 0.0f, own_pairs = 0.0f, behind_depths = 0.0f;
    if (nearest < INFINITY) {
        const float reach = fmin(OUTLINE_REACH * grid.diameter * scale_at(view, nearest), 1.5f * WIDEST);
        float2 arm = (float2)(reach, 0.0f);
        for (int tap = 0; tap < OUTLINE_TAPS; ++tap) {
            const int2 offset = rounded(arm * sqrt((tap + 0.5f) / OUTLINE_TAPS));
            const Run a = clamped_run_at(depths, view.size, pixel + offset), b = clamped_run_at(depths, view.size, pixel - offset);
            const Run a_wet = one_if_under(a, INFINITY), b_wet = one_if_under(b, INFINITY);
            const Run a_own = one_if_under(a, limit), b_own = one_if_under(b, limit);
            wet += a_wet + b_wet;
            wet_pairs += a_wet * b_wet;
            own += a_own + b_own;
            own_pairs += a_own * b_own;
            behind_depths += (a_wet > a_own ? a : 0.0f) + (b_wet > b_own ? b : 0.0f);
            arm = (float2)(0.3624f * arm.x - 0.9320f * arm.y, 0.9320f * arm.x + 0.3624f * arm.y); // half the golden angle
        }
    }
    const Run behind = wet - own;
    write_run(worn, view.size, pixel, behind > 0.5f * OUTLINE_TAPS && insideness(own, own_pairs) < OUTLINE ? behind_depths / behind : depth);
    write_run(wetness, view.size, pixel, one_if_under(depth, INFINITY) * insideness(wet, wet_pairs));
}

// Blurs along a line. Taps count in opposite pairs, by how nearly straight the surface runs between them: so a slope
// stays a slope however steep, and a drop in front of the liquid doesn't melt into it. Each work-item takes one run.
kernel void liquid_smooth(Lens view, Grid grid, float2 direction, global const float *depths, global float *smoothed)
{
    const uint index = get_global_id(0), columns = (view.size.x + RUN - 1) / RUN;
    if (index >= columns * view.size.y)
        return;
    const int2 pixel = (int2)(index % columns * RUN, index / columns);
    const Run depth = run_at(depths, view.size, pixel);
    const float nearest = nearest_in(depth);
    Run change = 0.0f, total = 1.0f;
    if (nearest < INFINITY) {
        const float stride = clamp(grid.diameter * scale_at(view, nearest), 1.0f, 2.0f * WIDEST) / TAPS;
        const float strictness = 1.0f / (12.0f * grid.diameter);
        for (int tap = 1; tap <= TAPS; ++tap) {
            const int2 offset = rounded(direction * (stride * tap));
            const Run bend = run_at(depths, view.size, pixel + offset) + run_at(depths, view.size, pixel - offset) - 2.0f * depth;
            const float near = 1.0f - tap * tap / ((TAPS + 1.0f) * (TAPS + 1.0f));
            const Run straight = 1.0f - fabs(bend) * strictness, weight = near * near * straight * straight * straight;
            change += straight > 0.0f ? weight * bend : 0.0f;
            total += straight > 0.0f ? 2.0f * weight : 0.0f;
        }
    }
    write_run(smoothed, view.size, pixel, depth + change / total);
}

// The change of depth from one pixel to the next, taken on the gentler side where the other is an edge.
float slope_at(global const float *depths, uint2 size, int2 pixel, int2 step, float depth, float edge)
{
    const float ahead = depth_at(depths, size, pixel + step) - depth, behind = depth - depth_at(depths, size, pixel - step);
    if (fabs(ahead - behind) < edge)
        return 0.5f * (ahead + behind);
    const float gentler = fabs(ahead) < fabs(behind) ? ahead : behind;
    return isfinite(gentler) ? gentler : 0.0f;
}

// The wetness around a pixel, less that of the outline, and its change towards the right and the top for each pixel.
float3 outline_at(global const float *wetness, uint2 size, int2 pixel, int step)
{
    const float middle = wetness[pixel.y * size.x + pixel.x];
    if (middle == 1.0f)
        return (float3)(1.0f - OUTLINE, 0.0f, 0.0f);
    float3 sum = 0.0f;
    for (int y = -1; y <= 1; ++y)
        for (int x = -1; x <= 1; ++x) {
            // Dry pixels have none of their own, but lie just outside the balls.
            const float wet = fmax(clamped_at(wetness, size, pixel + step * (int2)(x, y)), OUTLINE - 0.25f);
            sum += (2 - x * x) * (2 - y * y) * wet * (float3)(1.0f / 16.0f, x / 8.0f, y / 8.0f);
        }
    return (float3)(fmax(sum.x, middle - 0.3f) - OUTLINE, sum.yz / (float)step);
}

typedef struct {
    float3 mean; // over the particles near the surface
    float near;  // their number in a cell
    float all;   // the number of all particles in it
} Summed;

// The mean is of the three sums from `first` on. Cells are blended by a quadratic B-spline.
Summed sums_at(global const uint *sums, Grid grid, float2 spot, enum Sum first)
{
    const float2 place = spot / grid.cell + 2.0f, nearest = floor(place + 0.5f), part = place - nearest;
    const float2 weights[3] = {0.5f * (0.5f - part) * (0.5f - part), 0.75f - part * part, 0.5f * (0.5f + part) * (0.5f + part)};
    float4 total = 0.0f;
    float weight = 1e-6f;
    for (int y = 0; y < 3; ++y)
        for (int x = 0; x < 3; ++x) {
            global const int *cell = (global const int *)sums + SUMS * (((int)nearest.y + y - 1) * grid.columns + (int)nearest.x + x - 1);
            const float share = weights[x].x * weights[y].y;
            total += share * convert_float4((int4)(cell[first], cell[first + 1], cell[first + 2], cell[SUM_VOLUME]));
            weight += share * cell[SUM_WEIGHT];
        }
    const Summed summed = {total.xyz / weight, weight / (UNITS * COLOR_RANGE), total.w / UNITS};
    return summed;
}

// The normal's two parts that lie across the ray.
float2 normal_at(Lens view, Grid grid, global const float *depths, int2 pixel, float depth)
{
    const float2 tangent = view.foreshortening.x * (convert_float2(pixel) + 0.5f - 0.5f * convert_float2(view.size)) / view.focal;
    const float2 slope = scale_at(view, depth) * (float2)(slope_at(depths, view.size, pixel, (int2)(1, 0), depth, grid.diameter),
                                                          slope_at(depths, view.size, pixel, (int2)(0, 1), depth, grid.diameter));
    const float3 ray = unit_or((float3)(tangent, 1.0f), (float3)(0, 0, 1));
    const float3 normal = unit_or((float3)(slope, -1.0f - slope.x * tangent.x - slope.y * tangent.y), -ray);
    const float3 right = unit_or((float3)(ray.z, 0.0f, -ray.x), (float3)(1, 0, 0));
    return (float2)(dot3(normal, right), dot3(normal, cross(ray, right)));
}

kernel void liquid_surface(Lens view, Grid grid, global const float *depths, global const float *wetness, global const uint *sums,
                           CANVAS_OUT surface, CANVAS_OUT tints)
{
    const uint index = get_global_id(0);
    if (index >= view.size.x * view.size.y)
        return;
    const int2 pixel = (int2)(index % view.size.x, index / view.size.x);
    const float depth = depths[index];
    float4 found = 0.0f, tint = 0.0f;
    if (depth < INFINITY) {
        const float diameter = grid.diameter * scale_at(view, depth), across = diameter / grid.cell; // in pixels, and in cells
        const Summed summed = sums_at(sums, grid, convert_float2(pixel) + 0.5f, SUM_COLOR);
        const float3 outline = outline_at(wetness, view.size, pixel, 1 + (int)fmin(0.08f * diameter, 4.0f));
        const float steepness = length3((float3)(outline.yz, 1e-6f)), inside = outline.x / steepness; // pixels
        // The surface turns away at its outline, as a drop's does.
        const float rim = saturate(1.0f - inside / (0.3f * diameter + 0.5f)), cover = saturate(0.5f + inside);
        const float2 normal = mix(normal_at(view, grid, depths, pixel, depth), -0.97f * outline.yz / steepness, rim * rim);
        found = cover * (float4)(normal, depth, grid.diameter * (0.3f + summed.all * across * across));
        tint = cover * (float4)(summed.mean, 1.0f);
    }
    write_canvas(surface, view.size.x, pixel.x, pixel.y, found);
    write_canvas(tints, view.size.x, pixel.x, pixel.y, tint);
}

// The velocity near the surface, and how broken the surface is, in a picture whose texels are `reduction` pixels wide.
// Under a whole surface, the skin is full of particles. Under spray it is nearly empty, though more lie further back.
kernel void liquid_flows(Lens view, Grid grid, uint2 size, float reduction, global const float *depths, global const uint *sums,
                         CANVAS_OUT flows)
{
    const uint x = get_global_id(0) % size.x, y = get_global_id(0) / size.x;
    if (y >= size.y)
        return;
    const float2 spot = fmin(((float2)(x, y) + 0.5f) * reduction, convert_float2(view.size));
    const Summed summed = sums_at(sums, grid, spot, SUM_VELOCITY);
    const float across = grid.diameter * scale_at(view, fmin(clamped_at(depths, view.size, convert_int2(spot)), 1e20f)) / grid.cell;
    const float skin = summed.near * across * across, all = summed.all * across * across; // layers of particles
    const float broken = saturate((3.2f - skin) / 1.4f) * saturate(0.5f * (all - 1.3f * skin));
    write_canvas(flows, size.x, x, y, (float4)(grid.brisk_speed * summed.mean, broken));
}

// For each band of rows, the rectangle of texels outside which no liquid shows: its left, bottom, right and top.
kernel void liquid_spans(Lens view, int rows, global const float *depths, global Sprite *spans)
{
    const int width = view.size.x, height = view.size.y, bottom = rows * (int)get_global_id(0);
    if (bottom >= height)
        return;
    int left = width, right = 0;
    for (int y = max(bottom - BLEED, 0); y < min(bottom + rows + BLEED, height); ++y) {
        for (int x = 0; x < left; ++x)
            if (depths[y * width + x] < INFINITY)
                left = x;
        for (int x = width; x > max(left, right); --x)
            if (depths[y * width + x - 1] < INFINITY)
                right = x;
    }
    spans[get_global_id(0)].place = left < right ? (float4)(left - BLEED, bottom, right + BLEED, bottom + rows) : (float4)(0.0f);
}
