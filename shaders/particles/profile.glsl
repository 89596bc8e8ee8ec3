// shaders/common/coverage.glsl, for one pixel at a time.
#define Run float
#ifndef RIBBONS
#define RIBBONS 0
#define TEXTURES 0
#endif
#include "common/coverage.glsl"

float profile(vec2 corner, float edge) { return round_profile(corner.x, corner.y, edge); }
