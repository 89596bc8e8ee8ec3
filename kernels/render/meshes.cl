// Where each copy of a mesh stands. Its `place.w` is its size in metres, `shape` its turn in the world as a quaternion,
// `light.w` its `packed_shade`, and `extra.xy` its velocity on the screen.
#include "render/lighting.h"
#include "render/sprite.h"
#include "render/crowding.h"
#include "render/tumble.h"

#define BULK 0.7f         // the side of a cube that shades as much as a mesh, in the mesh's sizes
#define REACH 1.5f        // sizes from its middle within which it shows, even at the edge of a wide view

kernel void crowd_meshes(DRAWABLE_PARAMETERS, Lens view, Crowd crowd, global uint *cells)
{
    const uint slot = get_global_id(0);
    Particle particle;
    if (load_particle(DRAWABLE, slot, &particle))
        add_to_crowd(crowd, cells, particle.position + view.extrapolation * particle.velocity,
                     BULK * solid_size(appearance_of(DRAWABLE, slot, particle)), particle.key);
}

Sprite mesh_of(DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS, uint slot, Lens view, Crowd crowd, global const uint *cells, Tumble tumble)
{
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return no_sprite();
    const float3 position = particle.position + view.extrapolation * particle.velocity, spot = on_screen(view, position);
    Appearance appearance = appearance_of(DRAWABLE, slot, particle);
    const float size = solid_size(appearance);
    if (!in_view(view, spot, pixel_radius(view, 2.0f * REACH * size, spot.z)))
        return no_sprite();
    const float3 place = cell_place(crowd, position);
    float lamp = lamp_share(crowd, cells, place), sky = sky_share(crowd, cells, place);
    if (look.lit && lamp_shares)
        light_solid(LIGHTING, position, size, &lamp, &sky, &appearance.color);
    const float shade = packed_shade(lamp, sky, particle.key);
    const Sprite mesh = {(float4)(spot, size), mesh_turn(DRAWABLE, slot, particle, tumble, view.extrapolation),
                         (float4)(fmin(appearance.color.xyz, STRONGEST), shade), (float4)(screen_velocity(view, position, particle.velocity), 0.0f, 0.0f)};
    return mesh;
}

kernel void pack_meshes(DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS, Lens view, Crowd crowd, global const uint *cells, Tumble tumble, uint first,
                        global Sprite *sprites)
{
    const uint slot = get_global_id(0);
    if (slot < look.slots)
        sprites[first + slot] = mesh_of(DRAWABLE, LIGHTING, slot, view, crowd, cells, tumble);
}
