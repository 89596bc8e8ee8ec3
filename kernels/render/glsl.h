// What shaders/common/ needs to compile as OpenCL C. Those files keep to what both languages have.

typedef float2 vec2;
typedef float4 vec4;
#define vec2(x, y) (float2)(x, y)
#define inversesqrt native_rsqrt
#define magnitude fabs
