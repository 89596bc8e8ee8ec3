// Texture feedback: the next trail is the last one, faded, with the last frame's picture in place of what it lost.
#include "render/canvas.h"

kernel void feed_back(uint2 size, float kept, CANVAS_IN picture, CANVAS_IN last, CANVAS_OUT next)
{
    const uint index = get_global_id(0);
    if (index >= size.x * size.y)
        return;
    const int2 pixel = (int2)(index % size.x, index / size.x);
    const float4 fresh = fmin(read_canvas(picture, size.x, pixel.x, pixel.y), BRIGHTEST);
    const float4 trail = kept * read_canvas(last, size.x, pixel.x, pixel.y) + (1.0f - kept) * fresh;
    // Denormal numbers would slow a CPU down many times over.
    write_canvas(next, size.x, pixel.x, pixel.y, select(trail, (float4)(0.0f), trail < 1e-20f));
}
