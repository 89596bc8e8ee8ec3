// Packing particles into the list of sprites, and ordering that from far to near.
#include "render/billboard.h"
#include "render/sprite_list.h"

kernel void pack_sprites(DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS, Lens view, Style style, LIST_PARAMETERS)
{
    const uint slot = get_global_id(0);
    if (slot >= look.slots)
        return;
    Particle particle;
    const bool alive = load_particle(DRAWABLE, slot, &particle);
    put_sprite(LIST, view, slot, alive ? sprite_of(DRAWABLE, LIGHTING, slot, particle, view, style) : no_sprite());
}

kernel void reorder_sprites(uint count, global const uint *order, global const Sprite *unsorted, global Sprite *sprites)
{
    const uint index = get_global_id(0);
    if (index < count)
        sprites[index] = unsorted[order[index]];
}
