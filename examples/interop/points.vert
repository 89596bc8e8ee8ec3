#version 330 core
in vec2 position;

void main() {
    gl_Position = vec4(0.5 * position - vec2(0.1, 0.05), 0.0, 1.0);
}
