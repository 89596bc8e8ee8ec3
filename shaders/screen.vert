// One triangle that covers the picture.

out vec2 spot; // from 0 to 1 across the picture, from its bottom left

void main()
{
    spot = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2.0 * spot - 1.0, 0.0, 1.0);
}
