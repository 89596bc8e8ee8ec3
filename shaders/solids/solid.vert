#include "lens.glsl"

uniform mat3 turn;   // from the model's axes to view space
uniform vec3 extent; // multiplies the model's coordinates
uniform vec3 centre;
uniform mat4x3 moving; // from a place in the model to its velocity in view space

in vec3 position;
in vec3 normal;

centroid out vec3 point;
centroid out vec3 outward;
centroid out vec3 local;
centroid out vec3 velocity;

void main()
{
    local = extent * position;
    point = centre + turn * local;
    velocity = moving * vec4(position, 1.0);
    outward = turn * normal;
    gl_Position = clip_position(point);
}
