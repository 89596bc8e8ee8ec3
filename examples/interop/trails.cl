constant sampler_t NEAREST = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// Fades the last frame and adds a lamp that moves along a figure of eight.
kernel void trail(read_only image2d_t last, write_only image2d_t next, float time)
{
    const int2 texel = (int2)(get_global_id(0), get_global_id(1));
    const float2 place = 2 * convert_float2(texel) / get_global_size(0) - 1;
    const float2 offset = place - (float2)(0.75f * cos(4 * time), 0.45f * sin(8 * time));
    const float glow = exp(-250 * dot(offset, offset));
    write_imagef(next, texel, 0.97f * read_imagef(last, NEAREST, texel) + glow * (float4)(0.9f, 0.4f, 0.15f, 1));
}
