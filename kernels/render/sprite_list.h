// The list that all of a frame's sprites and ribbons are packed into. With `keys`, it will be sorted.
#include "render/sprite.h"

#define LIST_PARAMETERS global const float *depths, uint first, global Sprite *sprites, global uint *keys, global uint *order
#define LIST depths, first, sprites, keys, order

// For shaders/surface.glsl, a sprite's colour gives way to its velocity, and to its weight among all that a pixel shows.
Sprite described(Sprite sprite, Style style, float2 velocity)
{
    sprite.light.xyz = (float3)(velocity, style.covers ? sprite.light.w : fmax(sprite.light.x, fmax(sprite.light.y, sprite.light.z)));
    return sprite;
}

void put_sprite(LIST_PARAMETERS, Lens view, uint index, Sprite sprite)
{
    sprites[first + index] = clear_of_solids(sprite, view, depths);
    if (keys) {
        // A positive float's bits rise with it. Sixteen octaves from the near plane fit the key, far ones first.
        const uint bits = as_uint(clamp(sprite.place.z / view.near, 1.0f, 65535.0f)) - as_uint(1.0f);
        keys[first + index] = ~bits >> (27 - KEY_BITS) & ((1u << KEY_BITS) - 1);
        order[first + index] = first + index;
    }
}
