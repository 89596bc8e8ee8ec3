#version 330 core
// The benchmark's baseline: one GL_POINT for each particle.

uniform mat4 view;
uniform mat4 projection;
in vec3 position;

void main()
{
    gl_Position = projection * (view * vec4(position, 1.0));
}
