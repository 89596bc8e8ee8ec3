#include "lens.glsl"

uniform mat3 turn;   // from the model's axes to view space
uniform vec3 extent; // multiplies the model's coordinates
uniform vec3 centre;

in vec3 position;
in vec3 normal;

centroid out vec3 point;
centroid out vec3 outward;

void main()
{
    point = centre + turn * (extent * position);
    outward = turn * normal;
    gl_Position = perspective_position(point);
}
