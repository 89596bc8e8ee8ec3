// With SURFACE, a shader also says what each pixel shows, in the two outputs from that location on. Both are blended as
// the colour is, so dividing by the weight gives the mean of all that shows there.

#if SURFACE
#if SURFACE == 1 // GLSL 330 takes only a literal as a location
#define SURFACE_NEXT 2
#elif SURFACE == 2
#define SURFACE_NEXT 3
#else
#define SURFACE_NEXT 5
#endif
layout(location = SURFACE) out vec4 motion;      // pixels a second in x and y, and the depth
layout(location = SURFACE_NEXT) out vec4 facing; // the normal's x and y in view space, and the weight
#endif

void describe(vec2 velocity, float depth, vec3 normal, float weight, float opacity)
{
#if SURFACE
    motion = vec4(vec3(velocity, depth) * weight, opacity);
    facing = vec4(vec3(normal.xy, 1.0) * weight, opacity);
#endif
}
