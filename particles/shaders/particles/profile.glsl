// How a sprite's light is spread over the unit disc. kernels/render/sprite.h knows each profile's mean.

float glow_profile(float square)
{
    float inside = max(1.0 - square, 0.0);
    return inside * inside * inside;
}

// An `edge` of 0 is a glow; any other is a disc that fades out over the last 1 / edge of its radius.
float profile(vec2 corner, float edge)
{
    float square = dot(corner, corner);
    return edge > 0.0 ? clamp(edge - edge * sqrt(square), 0.0, 1.0) : glow_profile(square);
}
