#version 330 core
out vec4 colour;

void main() {
    colour = vec4(0.05, 0.11, 0.22, 1.0);
}
