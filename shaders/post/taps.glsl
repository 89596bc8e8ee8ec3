// The mean of four filtered taps, `reach` texels around a place that is given in texels.
vec3 four_taps(sampler2D source, vec2 place, float reach)
{
    vec2 texel = 1.0 / vec2(textureSize(source, 0));
    vec2 middle = place * texel, along = reach * texel, across = vec2(along.x, -along.y);
    return 0.25 * (textureLod(source, middle - along, 0.0).rgb + textureLod(source, middle + along, 0.0).rgb
                 + textureLod(source, middle - across, 0.0).rgb + textureLod(source, middle + across, 0.0).rgb);
}
