// View space is x right, y up and depth forward, in metres. The depth buffer reaches from `near` to infinity.

uniform vec2 half_size; // of the picture, in pixels
uniform float focal;    // pixels for each metre, at a depth of 1 m
uniform float near;

float window_depth(float depth) { return 1.0 - near / max(depth, near); }

// `pixel` counts from the picture's bottom left.
vec4 flat_position(vec2 pixel, float depth) { return vec4(pixel / half_size - 1.0, 2.0 * window_depth(depth) - 1.0, 1.0); }

vec4 perspective_position(vec3 point) { return vec4(point.xy * focal / half_size, point.z - 2.0 * near, point.z); }
