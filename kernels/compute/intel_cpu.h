// Put before every program on Intel's driver for CPUs.
//
// Its vectoriser (2026.2, with AVX-512) garbles a variable that work-items change in a loop that they leave at different
// times: after a sweep against colliders, water exploded. It leaves alone a kernel that says it has vectors of its own.
#define kernel __kernel __attribute__((vec_type_hint(float4)))
