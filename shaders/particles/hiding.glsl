// Drawn colliders hide particles, and soft ones fade into them.

uniform sampler2D solid_depths;

// `place` is the particle's depth, and 1 over its softness.
float unhidden(vec2 place)
{
#if SOLIDS
    return clamp((texelFetch(solid_depths, ivec2(gl_FragCoord.xy), 0).r - place.x) * place.y, 0.0, 1.0);
#else
    return 1.0;
#endif
}
