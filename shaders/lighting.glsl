// A warm lamp under a cool sky. Directions are in view space.

uniform vec3 to_lamp;
uniform vec3 to_sky;

uniform vec3 LAMP;
uniform vec3 SKY;
uniform vec3 GROUND;

vec3 ambient(vec3 normal) { return mix(GROUND, SKY, 0.5 + 0.5 * dot(normal, to_sky)); }

// The lamp is wide, so its light wraps a little past the terminator.
float diffuse(vec3 normal) { return max(0.88 * dot(normal, to_lamp) + 0.12, 0.0); }

// Schlick's stand-in for pow(cosine, sharpness).
float highlight(float cosine, float sharpness)
{
    float lobe = max(cosine, 0.0);
    lobe /= sharpness - sharpness * lobe + lobe;
    return lobe * lobe;
}

float fresnel(float facing)
{
    float grazing = 1.0 - clamp(facing, 0.0, 1.0), square = grazing * grazing;
    return 0.03 + 0.97 * square * square * grazing;
}
