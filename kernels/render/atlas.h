// Sampling the sprites' pictures. Each layer is followed by its mip levels; texels are premultiplied, in 16-bit shares.

#define ATLAS_PARAMETERS global const ushort4 *atlas, uint atlas_side
#define ATLAS atlas, atlas_side

typedef struct {
    global const ushort4 *texels;
    int side;
} Mip;

Mip mip_of(ATLAS_PARAMETERS, uint layer, uint level)
{
    const uint side = max(atlas_side >> level, 1u), all = 4 * atlas_side * atlas_side;
    const Mip mip = {atlas + layer * (all / 3) + (all - 4 * side * side) / 3, side};
    return mip;
}

float4 mip_texel(Mip mip, int index)
{
    const ushort4 texel = mip.texels[index];
    return (float4)(texel.x, texel.y, texel.z, texel.w);
}

// `s` and `t` run from 0 to 1.
float4 sample_mip(Mip mip, float s, float t)
{
    const float last = mip.side - 1, x = clamp(s * mip.side - 0.5f, 0.0f, last), y = clamp(t * mip.side - 0.5f, 0.0f, last);
    const int column = x, row = y, index = row * mip.side + column, right = x < last, up = y < last ? mip.side : 0;
    const float4 first = mip_texel(mip, index), third = mip_texel(mip, index + up);
    const float4 below = first + (mip_texel(mip, index + right) - first) * (x - column);
    const float4 above = third + (mip_texel(mip, index + up + right) - third) * (x - column);
    return (below + (above - below) * (y - row)) * (1.0f / 65535.0f);
}

float4 sample_frames(ATLAS_PARAMETERS, float layer, uint level, float s, float t)
{
    const float next = layer - floor(layer);
    const float4 picture = sample_mip(mip_of(ATLAS, (uint)layer, level), s, t);
    return next > 0.0f ? picture + (sample_mip(mip_of(ATLAS, (uint)layer + 1, level), s, t) - picture) * next : picture;
}

// `frame` is the layer and the mip level, each with a fraction. A CPU takes the nearest level, at half the cost.
float4 sample_atlas(ATLAS_PARAMETERS, float2 frame, float s, float t)
{
#if ON_CPU
    return sample_frames(ATLAS, frame.x, (uint)(frame.y + 0.5f), s, t);
#else
    const float coarser = frame.y - floor(frame.y);
    const float4 picture = sample_frames(ATLAS, frame.x, (uint)frame.y, s, t);
    return coarser > 0.0f ? picture + (sample_frames(ATLAS, frame.x, (uint)frame.y + 1, s, t) - picture) * coarser : picture;
#endif
}
