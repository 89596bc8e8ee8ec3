// How a sprite's light is spread over its quad. kernels/render/sprite.h knows each profile's mean.

const float TENT = 0.5;

// An `edge` of 0 is a glow, and one above 1 a disc that fades out over the last 1 / edge of its radius.
float profile(vec2 corner, float edge)
{
    float square = dot(corner, corner), inside = max(1.0 - square, 0.0);
    vec2 tent = 1.0 - abs(corner);
    return edge > 1.0 ? clamp(edge - edge * sqrt(square), 0.0, 1.0) : edge > 0.0 ? tent.x * tent.y : inside * inside * inside;
}
