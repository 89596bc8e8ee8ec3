// A finished picture, stretched over a larger one.

uniform sampler2D picture;

in vec2 spot;
out vec4 color;

void main() { color = texture(picture, spot); }
