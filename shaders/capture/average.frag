// One picture's share of a frame: the mean of each block of SAMPLES x SAMPLES pixels, in linear light.

uniform sampler2D picture;
uniform float share;

out vec4 color;

void main()
{
    ivec2 corner = ivec2(gl_FragCoord.xy) * SAMPLES;
    vec4 sum = vec4(0.0);
    for (int y = 0; y < SAMPLES; y++)
        for (int x = 0; x < SAMPLES; x++) {
            vec4 light = texelFetch(picture, corner + ivec2(x, y), 0);
            sum += vec4(min(light.rgb, BRIGHTEST), min(light.a, 1.0));
        }
    color = sum * (share / float(SAMPLES * SAMPLES));
}
