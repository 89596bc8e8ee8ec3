// From the kernels' layers to a texture, for OpenGL's passes.
#include "render/canvas.h"
#include "render/layers.h"

kernel void resolve(LAYER_PARAMETERS, CANVAS_OUT canvas)
{
    const uint pixel = get_global_id(0), y = pixel / size.x, x = pixel - y * size.x;
    if (y < size.y)
        write_canvas(canvas, size.x, x, y, take_particles(LAYERS, pixel));
}
