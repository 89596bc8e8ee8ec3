// Packing particles into the list of sprites, and ordering that from far to near.
#include "render/billboard.h"
#include "render/sprite_list.h"

kernel void pack_sprites(DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS, Lens view, Style style, LIST_PARAMETERS)
{
    const uint slot = get_global_id(0);
    if (slot >= look.slots)
        return;
    Particle particle;
    Sprite sprite = no_sprite();
    if (load_particle(DRAWABLE, slot, &particle)) {
        sprite = sprite_of(DRAWABLE, LIGHTING, slot, particle, view, style);
        if (style.describes)
            sprite = described(sprite, style, screen_velocity(view, particle.position, particle.velocity));
    }
    put_sprite(LIST, view, slot, sprite);
}

kernel void reorder_sprites(uint count, global const uint *order, global const Sprite *unsorted, global Sprite *sprites)
{
    const uint index = get_global_id(0);
    if (index < count)
        sprites[index] = unsorted[order[index]];
}
