// Solid particles shade each other through a coarse grid of how crowded space is. Without that, a heap of small ones
// would look flat. It needs render/sprite.h.

#define FULL 4096.0f // a cell that is packed solid; sums are integers, so that their order is no matter
#define LAMP_STEPS 7

float3 cell_place(Crowd crowd, float3 point) { return (point - crowd.corner) / crowd.cell; }

bool in_crowd(Crowd crowd, float3 place)
{
    const float last = crowd.side - 1;
    return place.x >= 0.0f && place.y >= 0.0f && place.z >= 0.0f && place.x < last && place.y < last && place.z < last;
}

// One of the eight cells around a place, and its trilinear weight.
int cell_around(Crowd crowd, float3 place, int which, float *weight)
{
    const int x = (int)place.x + (which & 1), y = (int)place.y + (which >> 1 & 1), z = (int)place.z + (which >> 2);
    *weight = (1.0f - fabs(place.x - x)) * (1.0f - fabs(place.y - y)) * (1.0f - fabs(place.z - z));
    return (z * crowd.side + y) * crowd.side + x;
}

// From 0 for empty space to 1 for solid.
float crowding_at(Crowd crowd, global const uint *cells, float3 place)
{
    if (!in_crowd(crowd, place))
        return 0.0f;
    float sum = 0.0f, weight;
    for (int which = 0; which < 8; ++which) {
        const int cell = cell_around(crowd, place, which, &weight);
        sum += weight * cells[cell];
    }
    return saturate(sum / FULL);
}

// A solid fades by shrinking.
float solid_size(Appearance appearance) { return appearance.size * sqrt(appearance.color.w); }

// A particle counts as a cube whose side is `side` metres.
void add_to_crowd(Crowd crowd, global uint *cells, float3 position, float side, uint key)
{
    const float3 place = cell_place(crowd, position);
    if (!in_crowd(crowd, place))
        return;
    const float size = fmin(side / crowd.cell, 1.0f);
    const float dither = trait(key, TRAIT_SPOT);
    for (int which = 0; which < 8; ++which) {
        float weight;
        const int cell = cell_around(crowd, place, which, &weight);
        atomic_add(cells + cell, (uint)(FULL * size * size * size * weight + dither));
    }
}

// The steps lengthen, so near neighbours give a heap its form and far ones cast its shadow.
float lamp_share(Crowd crowd, global const uint *cells, float3 place)
{
    float way = 1.2f, share = 1.0f;
    for (int step = 0; step < LAMP_STEPS; ++step, way *= 1.55f)
        share *= 1.0f - 0.6f * crowding_at(crowd, cells, place + way * crowd.to_lamp);
    return share;
}

float sky_share(Crowd crowd, global const uint *cells, float3 place)
{
    float hidden = crowding_at(crowd, cells, place + (float3)(0.0f, 3.5f, 0.0f));
    for (int which = 0; which < 4; ++which)
        hidden += crowding_at(crowd, cells, place + (float3)(which & 1 ? 1.3f : -1.3f, 1.0f, which & 2 ? 1.3f : -1.3f));
    return 1.0f - 0.15f * hidden;
}

// A particle's shares of the lamp and the sky, and a random number of its own, as shaders/particles/shade.glsl takes them.
float packed_shade(float lamp, float sky, uint key)
{
    return (float)((uint)(255.0f * lamp + 0.5f) | (uint)(255.0f * sky + 0.5f) << 8 | (trait_bits(key, TRAIT_FRAME) & 255) << 16);
}
