// A level of bloom's pyramid, as shaders/common/bloom.glsl reads one.

#define Level sampler2D

vec4 tap(Level level, vec2 place) { return textureLod(level, place / vec2(textureSize(level, 0)), 0.0); }

#include "common/bloom.glsl"
