#version 330 core

out vec4 light;

void main()
{
    light = vec4(0.004, 0.002, 0.01, 0.0);
}
