// Lit spheres. A sphere's `place.w` is its radius in pixels, `shape.y` its `packed_shade`, and `shape.z` its `packed_sides`.
// `extra.xy` is its velocity on the screen.
#include "render/lighting.h"
#include "render/sprite.h"
#include "render/contacts.h"
#include "render/crowding.h"

kernel void crowd_spheres(DRAWABLE_PARAMETERS, Lens view, Crowd crowd, global uint *cells, Contacts contacts, global uint *table)
{
    const uint slot = get_global_id(0);
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return;
    const float3 position = particle.position + view.extrapolation * particle.velocity;
    const float size = solid_size(appearance_of(DRAWABLE, slot, particle));
    add_to_crowd(crowd, cells, position, size, particle.key);
    if (size > 0.5f * contacts.diameter)
        enter_sphere(contacts, table, position);
}

// Behind five diameters or more of packed spheres, one can't be seen, and OpenGL is spared most of a heap's pixels.
bool is_buried(Lens view, Crowd crowd, global const uint *cells, float3 place, float depth)
{
    const float3 to_eye = is_orthographic(view) ? -view.forward.xyz * (depth / crowd.cell) : cell_place(crowd, crowd.eye) - place;
    const float3 ray = unit_or(to_eye, to_eye);
    bool buried = dot3(to_eye, ray) > 16.0f;
    for (int step = 1; step <= 4 && buried; ++step)
        buried = crowding_at(crowd, cells, place + (float)step * ray) > 0.97f;
    return buried;
}

Sprite sphere_of(DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS, uint slot, Lens view, Crowd crowd, global const uint *cells, Contacts contacts,
                 global const uint *table)
{
    Particle particle;
    if (!load_particle(DRAWABLE, slot, &particle))
        return no_sprite();
    const float3 position = particle.position + view.extrapolation * particle.velocity, spot = on_screen(view, position);
    Appearance appearance = appearance_of(DRAWABLE, slot, particle);
    const float radius = pixel_radius(view, solid_size(appearance), spot.z);
    const Footprint rim = footprint_of(radius, true);
    const float3 place = cell_place(crowd, position);
    if (!in_view(view, spot, rim.radius) || is_buried(view, crowd, cells, place, spot.z))
        return no_sprite();
    const Contact contact = contact_at(contacts, table, view, crowd.to_lamp, position);
    float lamp = lamp_share(crowd, cells, place), sky = sky_share(crowd, cells, place);
    if (look.lit && lamp_shares)
        light_solid(LIGHTING, position, appearance.size, &lamp, &sky, &appearance.color);
    const float shade = packed_shade(contact.lamp * lamp, sky, particle.key);
    const Sprite sphere = {(float4)(spot, radius), (float4)(rim.radius, shade, packed_sides(contact.sides), rim.edge),
                           premultiplied((float4)(appearance.color.xyz, 1.0f), rim.gain, true),
                           (float4)(screen_velocity(view, position, particle.velocity), 0.0f, 0.0f)};
    return sphere;
}

kernel void pack_spheres(DRAWABLE_PARAMETERS, LIGHTING_PARAMETERS, Lens view, Crowd crowd, global const uint *cells, Contacts contacts,
                         global const uint *table, uint first, global Sprite *sprites)
{
    const uint slot = get_global_id(0);
    if (slot < look.slots)
        sprites[first + slot] = sphere_of(DRAWABLE, LIGHTING, slot, view, crowd, cells, contacts, table);
}
