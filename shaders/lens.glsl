// View space is x right, y up and depth forward, in metres. The depth buffer reaches from `near` to infinity; in an
// orthographic view, whose depths must be linear, to FAR_DISTANCES times the camera's distance.

uniform vec2 half_size;      // of the picture, in pixels
uniform float focal;         // pixels for each metre, at a depth of 1 m
uniform vec2 foreshortening; // see `View.foreshortening`
uniform float near;

const float FAR_DISTANCES = 200.0;

bool is_orthographic() { return foreshortening.x == 0.0; }

// Pixels for each metre.
float scale_at(float depth) { return focal / (foreshortening.x * depth + foreshortening.y); }

float window_depth(float depth)
{
    return is_orthographic() ? (depth - near) / (FAR_DISTANCES * foreshortening.y) : 1.0 - near / max(depth, near);
}

float view_depth(float window) { return is_orthographic() ? near + window * FAR_DISTANCES * foreshortening.y : near / max(1.0 - window, 1e-12); }

// The unit direction from the camera to a point.
vec3 ray_to(vec3 point) { return is_orthographic() ? vec3(0.0, 0.0, 1.0) : normalize(point); }

// The point at some depth behind a pixel, which counts from the picture's bottom left.
vec3 point_at(vec2 pixel, float depth) { return vec3((pixel - half_size) / scale_at(depth), depth); }

vec4 flat_position(vec2 pixel, float depth) { return vec4(pixel / half_size - 1.0, 2.0 * window_depth(depth) - 1.0, 1.0); }

vec4 clip_position(vec3 point)
{
    return is_orthographic() ? flat_position(half_size + point.xy * scale_at(point.z), point.z)
                             : vec4(point.xy * focal / half_size, point.z - 2.0 * near, point.z);
}

// In pixels a second, for a point and its velocity in view space.
vec2 screen_velocity(vec3 point, vec3 velocity)
{
    return (velocity.xy - point.xy * (foreshortening.x * velocity.z / max(point.z, near))) * scale_at(point.z);
}
