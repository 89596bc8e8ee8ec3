// Bloom's pyramid. Level 0 has a texel at every fourth corner of the picture's pixels, and each later level is half as
// fine. All have MARGIN more texels on every side, so that the picture's edge doesn't deform a glow.
//
// A place is in a level's texels. Whoever includes this supplies `Level`, and `tap`, which interpolates one linearly.

#define MARGIN 3.0f

vec4 three_taps(Level level, vec2 place)
{
    vec2 aside = vec2(5.0f / 3.0f, 0.0f);
    return 0.625f * tap(level, place) + 0.1875f * (tap(level, place - aside) + tap(level, place + aside));
}

// A texel of the next level. The taps weight the finer one's texels 1, 5, 10, 10, 5, 1: with a narrower filter, a
// glow's shape would depend on where it lies among them.
vec4 halved(Level fine, vec2 place)
{
    vec2 middle = 2.0f * (place - MARGIN) + MARGIN, up = vec2(0.0f, 5.0f / 3.0f);
    return 0.625f * three_taps(fine, middle) + 0.1875f * (three_taps(fine, middle - up) + three_taps(fine, middle + up));
}

// A coarse level, as a cubic B-spline, at a place in one whose texels are `scale` times as large. Each of the four taps
// lies between two texels, so as to weight them both (Sigg and Hadwiger, 2005).
vec4 enlarged(Level coarse, vec2 place, float scale)
{
    vec2 spot = (place - MARGIN) * scale + MARGIN - 0.5f, first = floor(spot), t = spot - first, s = 1.0f - t;
    vec2 second = 4.0f - 3.0f * t * t * (2.0f - t), low = s * s * s + second, high = 6.0f - low;
    vec2 before = first - 0.5f + second / low, after = first + 1.5f + t * t * t / high;
    return (low.y * (low.x * tap(coarse, before) + high.x * tap(coarse, vec2(after.x, before.y))) +
            high.y * (low.x * tap(coarse, vec2(before.x, after.y)) + high.x * tap(coarse, after))) * (1.0f / 36.0f);
}
