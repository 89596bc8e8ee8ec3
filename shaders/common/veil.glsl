// The veil: what the gas gives each pixel, and how that is spread in depth, so that particles can lie inside it.
//
// Besides its light and its opacity, a pixel has eight depths: where its opacity reaches (k / 7)^2, or else where the
// gas ends. A particle loses the share of its light that the gas before it hides, and where it covers, shows that gas.

float opacity_at_knot(float knot) { return knot * knot * (1.0f / 49.0f); }

float opacity_between(float depth, float opacity, float knot, float from, float to)
{
    return (min(opacity_at_knot(knot + 1.0f), opacity) - min(opacity_at_knot(knot), opacity)) * clamp((depth - from) / (to - from + 1e-9f), 0.0f, 1.0f);
}

// The share of a pixel's gas that lies before some depth.
float share_before(float depth, float opacity, vec4 nearer, vec4 farther)
{
    depth = min(depth, 1e20f);
    return (opacity_between(depth, opacity, 0.0f, nearer.x, nearer.y) + opacity_between(depth, opacity, 1.0f, nearer.y, nearer.z) +
            opacity_between(depth, opacity, 2.0f, nearer.z, nearer.w) + opacity_between(depth, opacity, 3.0f, nearer.w, farther.x) +
            opacity_between(depth, opacity, 4.0f, farther.x, farther.y) + opacity_between(depth, opacity, 5.0f, farther.y, farther.z) +
            opacity_between(depth, opacity, 6.0f, farther.z, farther.w)) / opacity;
}
