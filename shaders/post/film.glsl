// From linear light to 8-bit sRGB; docs/rendering.md has the formulas. kernels/render/post_process.cl compiles this too, so
// it keeps to what both languages have, and treats all lanes alike: there they are pixels, not channels.

// As in film, strong light of one colour spills into the other layers, so that it ends in white. `peak` is the
// pixel's largest channel.
vec3 tone(vec3 light, vec3 peak)
{
    light += 0.06f * peak * peak / (peak + 4.0f);
    return light * inversesqrt(1.0f + light * light);
}

// Within a tenth of an 8-bit step of the sRGB curve, at half the cost of its power.
vec3 encode(vec3 linear)
{
    vec3 root = sqrt(linear), fourth = sqrt(root);
    vec3 curve = 0.8337531f * root + 0.2981086f * fourth - 0.0553173f * linear - 0.0769038f;
    return min(12.92f * linear, max(curve, 0.04045f));
}

// Dithers by Roberts's R2 sequence, by well under half a step, so that a colour that 8 bits hold exactly is left alone.
// It rounds too, since a driver may round to either neighbour.
vec4 steps_of(vec4 channels, vec4 x, float y)
{
    vec4 turns = 0.75487767f * x + 0.56984029f * y;
    return floor(255.0f * channels + (0.11f + 0.78f * (turns - floor(turns))));
}
