// A picture of depths, bottom row first, which is INFINITY where there is nothing and beyond its edges.
//
// A run is RUN pixels of a row that one work-item treats alike: one on a GPU, and on a CPU what its vector unit takes.

float depth_at(global const float *depths, uint2 size, int2 pixel)
{
    return (uint)pixel.x < size.x && (uint)pixel.y < size.y ? depths[pixel.y * size.x + pixel.x] : INFINITY;
}

// As if the picture's edges went on.
float clamped_at(global const float *depths, uint2 size, int2 pixel)
{
    return depths[clamp(pixel.y, 0, (int)size.y - 1) * size.x + clamp(pixel.x, 0, (int)size.x - 1)];
}

// To the nearest pixel, alike in opposite directions.
int2 rounded(float2 offset)
{
    return (int2)((int)(offset.x + (offset.x < 0.0f ? -0.5f : 0.5f)), (int)(offset.y + (offset.y < 0.0f ? -0.5f : 0.5f)));
}

#if ON_CPU
#define RUN 8
#define LANES (Run)(0, 1, 2, 3, 4, 5, 6, 7)
typedef float8 Run;
typedef struct {
    float lanes[RUN];
} Unaligned;

Run run_at(global const float *depths, uint2 size, int2 pixel)
{
    if (pixel.x >= 0 && pixel.x + RUN <= size.x && (uint)pixel.y < size.y) {
        global const float *row = depths + pixel.y * size.x + pixel.x;
        return (Run)(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7]);
    }
    Run run;
    for (int lane = 0; lane < RUN; ++lane)
        ((float *)&run)[lane] = depth_at(depths, size, pixel + (int2)(lane, 0));
    return run;
}

Run clamped_run_at(global const float *depths, uint2 size, int2 pixel)
{
    if (pixel.x >= 0 && pixel.x + RUN <= size.x && (uint)pixel.y < size.y)
        return run_at(depths, size, pixel);
    Run run;
    for (int lane = 0; lane < RUN; ++lane)
        ((float *)&run)[lane] = clamped_at(depths, size, pixel + (int2)(lane, 0));
    return run;
}

void write_run(global float *depths, uint2 size, int2 pixel, Run run)
{
    global float *row = depths + pixel.y * size.x + pixel.x;
    if (pixel.x + RUN <= size.x)
        *(global Unaligned *)row = *(Unaligned *)&run;
    else
        for (int lane = 0; pixel.x + lane < size.x; ++lane)
            row[lane] = ((float *)&run)[lane];
}

float nearest_in(Run run)
{
    const float4 four = run.lo < run.hi ? run.lo : run.hi;
    return fmin(fmin(four.x, four.y), fmin(four.z, four.w));
}
#else
#define RUN 1
#define LANES 0.0f
typedef float Run;

Run run_at(global const float *depths, uint2 size, int2 pixel) { return depth_at(depths, size, pixel); }
Run clamped_run_at(global const float *depths, uint2 size, int2 pixel) { return clamped_at(depths, size, pixel); }
void write_run(global float *depths, uint2 size, int2 pixel, Run run) { depths[pixel.y * size.x + pixel.x] = run; }
float nearest_in(Run run) { return run; }
#endif
