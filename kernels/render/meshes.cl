// Where each copy of a mesh stands. Its `place.w` is its size in metres, `shape` its turn in the world as a quaternion,
// `light.w` its `packed_shade`, and `extra.xy` its velocity on the screen.
#include "render/lighting.h"
#include "render/sprite.h"
#include "render/crowding.h"

#define BULK 0.7f         // the side of a cube that shades as much as a mesh, in the mesh's sizes
#define REACH 1.5f        // sizes from its middle within which it shows, even at the edge of a wide view
#define TUMBLE_WAY 6.0f   // metres that a piece of 1 m travels in a turn; the way goes with the root of the size

float4 turn_about(float3 axis, float turns)
{
    const float half_angle = 0.5f * TAU * (turns - rint(turns));
    return (float4)(axis * native_sin(half_angle), native_cos(half_angle));
}

// First `b`, then `a`.
float4 both_turns(float4 a, float4 b) { return (float4)(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot3(a.xyz, b.xyz)); }

// In turns. Under gravity, a piece that hardly moves lies on something, so its spin is taken back.
float spun(Look look, Tumble tumble, Particle particle, float seconds)
{
    const float turns = mix(look.spin.x, look.spin.y, trait(particle.key, TRAIT_SPIN)) * seconds / 360.0f;
    const float moving = tumble.rest_speed > 0.0f ? saturate(2.0f * length3(particle.velocity) / tumble.rest_speed - 1.0f) : 1.0f;
    return (turns - rint(turns)) * moving;
}

// With no spin, the turn follows from the place, as a wheel's does. So a piece tumbles as fast as it flies, and lies still at rest.
float4 tumbling(Look look, float3 position, uint key, float turns)
{
    uint stream = trait_bits(key, TRAIT_ANGLE);
    const float3 axis = next_in_cap(&stream, 2.0f), other = next_in_cap(&stream, 2.0f);
    const float2 start = (float2)(trait(key, TRAIT_SPOT), trait(key, TRAIT_HOLD));
    const bool spins = look.spin.x != 0.0f || look.spin.y != 0.0f;
    const float3 travel = spins ? (float3)(0.0f) : position / (TUMBLE_WAY * sqrt(look.size + 1e-9f));
    return both_turns(turn_about(axis, start.x + turns + dot3(travel, other)), turn_about(other, start.y + dot3(travel, axis)));
}

// The mesh's +z points along the velocity and its +y upwards, and then it rolls.
float4 facing(float3 velocity, float roll)
{
    const float3 heading = unit_or(velocity, (float3)(0, 0, 1));
    const float level = sqrt(heading.x * heading.x + heading.z * heading.z);
    const float4 yaw = turn_about((float3)(0, 1, 0), level > 1e-6f ? atan2(heading.x, heading.z) / TAU : 0.0f);
    return both_turns(both_turns(yaw, turn_about((float3)(-1, 0, 0), atan2(heading.y, level) / TAU)), turn_about((float3)(0, 0, 1), roll));
}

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
    const float turns = mix(look.angle.x, look.angle.y, trait(particle.key, TRAIT_ANGLE)) / 360.0f +
                        spun(look, tumble, particle, ring ? particle.age + view.extrapolation : tumble.time) +
                        (driven ? driven_value(driven, slot, DRIVEN_ANGLE) : 0.0f);
    const float3 place = cell_place(crowd, position);
    float lamp = lamp_share(crowd, cells, place), sky = sky_share(crowd, cells, place);
    if (look.lit && lamp_shares)
        light_solid(LIGHTING, position, size, &lamp, &sky, &appearance.color);
    const float shade = packed_shade(lamp, sky, particle.key);
    const Sprite mesh = {(float4)(spot, size), tumble.faces_forward ? facing(particle.velocity, turns) : tumbling(look, position, particle.key, turns),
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
