// From linear light to 8-bit sRGB; docs/rendering.md has the formulas. All lanes of `Channels` are treated alike: in a
// shader they are a pixel's red, green and blue, and in a kernel one channel of eight pixels.

// The light that blooms. Without a tone map it is only what is too bright to show, so that colours stay exact.
vec4 blooming(vec4 light, float exposure, bool filmic) { return max(min(light * exposure, BRIGHTEST) - (filmic ? 0.0f : 1.0f), 0.0f); }

// `spread` is the share of a pixel's glow that lands in the picture. The rest stays in the pixel, so no light is lost.
Channels with_glow(Channels sharp, Channels glow, Channels spread, float exposure, float bloom, bool filmic)
{
    return min(sharp * exposure * (1.0f - (filmic ? bloom : 0.0f) * spread), BRIGHTEST) + glow * bloom;
}

// As in film, strong light of one colour spills into the other layers, so that it ends in white. `peak` is the
// pixel's largest channel.
Channels tone(Channels light, Channels peak, bool filmic)
{
    if (!filmic)
        return min(light, 1.0f);
    light += 0.06f * peak * peak / (peak + 4.0f);
    return light * inversesqrt(1.0f + light * light);
}

// Light has no opacity of its own, so it gets the least that can carry it in a file with straight alpha. Opaque
// pictures use the same, so that a transparent one laid over a background matches them.
Channels opacity_of(Channels cover, Channels shown_peak) { return min(max(cover, shown_peak), 1.0f); }

// Within a tenth of an 8-bit step of the sRGB curve, at half the cost of its power.
Channels encode(Channels linear)
{
    Channels root = sqrt(linear), fourth = sqrt(root);
    Channels curve = 0.8337531f * root + 0.2981086f * fourth - 0.0553173f * linear - 0.0769038f;
    return min(12.92f * linear, max(curve, 0.04045f));
}

// Dithers by Roberts's R2 sequence, by well under half a step, so that a colour that 8 bits hold exactly is left alone.
// It rounds too, since a driver may round to either neighbour.
Channels steps_of(Channels encoded, Channels x, Channels y)
{
    Channels turns = 0.75487767f * x + 0.56984029f * y;
    return floor(255.0f * encoded + (0.22f + 0.56f * (turns - floor(turns))));
}
