// The picture, seen through the shifts of kernels/render/haze.cl.

uniform sampler2D picture;
uniform sampler2D shifts;

in vec2 spot;
out vec4 color;

void main() { color = min(textureLod(picture, spot + textureLod(shifts, spot, 0.0).xy, 0.0), BRIGHTEST); }
