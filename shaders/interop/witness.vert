#version 330 core
// Records the frame number that a draw call finds in the shared buffer, or 0 if the shared texture holds another.

uniform sampler2D picture;
in uint word;
flat out uint seen;

void main() {
    int side = textureSize(picture, 0).x;
    vec4 texel = texelFetch(picture, ivec2(gl_VertexID % side, gl_VertexID / side), 0);
    seen = texel == vec4(word) ? word : 0u;
}
