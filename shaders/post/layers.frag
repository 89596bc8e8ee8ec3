// The particles with their trails, over the colliders. All are premultiplied linear light.

uniform sampler2D particles;
uniform sampler2D trails;
uniform sampler2D solids;
uniform float trail_share;

out vec4 color;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    color = min(texelFetch(particles, pixel, 0), BRIGHTEST);
#if TRAILS
    color = mix(color, texelFetch(trails, pixel, 0), trail_share * (1.0 - color.a));
#endif
#if SOLIDS
    color += texelFetch(solids, pixel, 0) * (1.0 - color.a);
#endif
}
