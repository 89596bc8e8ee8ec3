// The layers that kernels draw into. Any of them may be missing.
#include "light.h"

#define LAYER_PARAMETERS uint2 size, global Light *light, global uint *carries, global const float4 *blended
#define LAYERS size, light, carries, blended

// The particles' premultiplied light in a pixel. It leaves the splat's sums at zero for the next frame.
float4 take_particles(LAYER_PARAMETERS, uint pixel)
{
    const float4 splatted = (float4)(light ? take_pixel(light, carries, pixel) : (float3)(0.0f), 0.0f);
    return blended ? fmin(splatted + blended[pixel], BRIGHTEST) : splatted;
}
