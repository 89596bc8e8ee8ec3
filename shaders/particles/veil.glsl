// The gas before some depth of this pixel, as premultiplied light. The texture has the veil's three planes, one above another.
#include "common/veil.glsl"

uniform sampler2D veil;

vec4 gas_before(float depth)
{
    ivec2 pixel = ivec2(gl_FragCoord.xy), plane = ivec2(0, textureSize(veil, 0).y / 3);
    vec4 gas = texelFetch(veil, pixel, 0);
    return gas.a > 0.0 ? gas * share_before(depth, gas.a, texelFetch(veil, pixel + plane, 0), texelFetch(veil, pixel + 2 * plane, 0)) : vec4(0.0);
}
