// Small geometry and fast arithmetic.

#define TAU 6.283185307179586f

// For a large function that is seldom called. PoCL takes twice as long to build a kernel with copies of it.
#ifdef ON_POCL
#define SELDOM static __attribute__((noinline))
#else
#define SELDOM
#endif
#define INLINED __attribute__((always_inline))

// The drivers' own dot, length and normalize guard against overflow, which is slow on a CPU; ours can't overflow.
float dot3(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

#if ON_CPU
float reciprocal(float x) { return 1.0f / x; }
float inverse_root(float x) { return 1.0f / sqrt(x); }
float square_root(float x) { return sqrt(x); }
#elif defined(__NV_CL_C_VERSION)
// NVIDIA's native functions spend three or four more instructions on denormal numbers, although those count as zero.
#define APPROXIMATE(name, instruction)                                   \
    float name(float x)                                                  \
    {                                                                    \
        float result;                                                    \
        asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x)); \
        return result;                                                   \
    }
APPROXIMATE(reciprocal, "rcp")
APPROXIMATE(inverse_root, "rsqrt")
APPROXIMATE(square_root, "sqrt")
#else
float reciprocal(float x) { return native_recip(x); }
float inverse_root(float x) { return native_rsqrt(x); }
float square_root(float x) { return native_sqrt(x); }
#endif

float length3(float3 vector) { return square_root(dot3(vector, vector)); }

float3 unit_or(float3 vector, float3 fallback)
{
    const float square = dot3(vector, vector);
    return square > 1e-30f ? vector * inverse_root(square) : fallback;
}

float saturate(float x) { return clamp(x, 0.0f, 1.0f); }

// Sines to about 1e-3, for noise and flicker, where speed matters and digits don't. Angles are in SINE_UNITs to a turn.
#if ON_CPU
#define SINE_UNIT 1.0f
#define QUICK_SINE(name, Type)                                   \
    Type name(Type turns)                                        \
    {                                                            \
        const Type x = turns - floor(turns + 0.5f);              \
        const Type parabola = x * (8.0f - 16.0f * fabs(x));      \
        return parabola * (0.775f + 0.225f * fabs(parabola));    \
    }
#elif ON_NVIDIA
#define SINE_UNIT TAU
#define QUICK_SINE(name, Type) \
    Type name(Type radians) { return native_sin(radians); }
#else // the range of native_sin is the driver's choice, and curl noise passes it thousands of radians
#define SINE_UNIT 1.0f
#define QUICK_SINE(name, Type) \
    Type name(Type turns) { return native_sin(TAU * (turns - rint(turns))); }
#endif
QUICK_SINE(device_sine, float)
QUICK_SINE(device_sines, float8)

float quick_sine(float turns) { return device_sine(turns * SINE_UNIT); }

// Some unit vector at right angles to a unit vector.
float3 perpendicular(float3 axis)
{
    const float3 other = fabs(axis.y) < 0.9f ? (float3)(0, 1, 0) : (float3)(1, 0, 0);
    return unit_or(cross(axis, other), other);
}
