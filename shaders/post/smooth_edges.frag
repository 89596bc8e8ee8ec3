// Smooths the steps in the edges of solid particles. Pixels that lie along an edge exchange some of their light, each
// giving what the other takes, so that a small piece keeps its area.

uniform sampler2D picture;
uniform sampler2D depths;

in vec2 spot;
out vec4 color;

const vec2 OFFSETS[6] = vec2[](vec2(1, 0), vec2(0, 1), vec2(2, 0), vec2(0, 2), vec2(1, 1), vec2(1, -1));
// For each of those: the share that two pixels exchange, and the power of the cosine by which it falls off the edge.
const vec2 EXCHANGES[3] = vec2[](vec2(0.22, 4.0), vec2(0.14, 60.0), vec2(0.14, 16.0));

vec4 light_at(vec2 offset) { return textureLod(picture, spot + offset / vec2(textureSize(picture, 0)), 0.0); }

bool is_solid(vec2 offset) { return textureLod(depths, spot + offset / vec2(textureSize(depths, 0)), 0.0).r < 1.0; }

// About as the eye sees it. Opacity counts too, since a black piece shows against the background.
float shade_at(vec2 offset)
{
    vec4 light = light_at(offset);
    float sum = max(dot(light.rgb, vec3(0.3, 0.5, 0.2)), 0.0);
    return sqrt(sum / (1.0 + sum)) + 0.5 * light.a;
}

// The cosine between the way to a neighbour and the edge halfway there.
float alignment(vec2 offset)
{
    vec2 middle = 0.5 * offset;
    float rising = shade_at(middle + 1.0) - shade_at(middle - 1.0);
    float falling = shade_at(middle + vec2(1.0, -1.0)) - shade_at(middle - vec2(1.0, -1.0));
    vec2 edge = vec2(falling - rising, falling + rising);
    return abs(dot(edge, normalize(offset))) * inversesqrt(dot(edge, edge) + 1e-4);
}

void main()
{
    bool solid = is_solid(vec2(0.0));
    vec4 own = light_at(vec2(0.0));
    color = own;
    for (int each = 0; each < 12; ++each) {
        vec2 offset = OFFSETS[each / 2] * (each % 2 == 0 ? 1.0 : -1.0), exchange = EXCHANGES[each / 4];
        if (solid || is_solid(offset))
            color += (light_at(offset) - own) * exchange.x * pow(alignment(offset), exchange.y);
    }
    color = clamp(color, vec4(0.0), vec4(vec3(BRIGHTEST), 1.0));
}
