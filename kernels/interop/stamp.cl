// Writes the frame number that OpenGL gave into every word of a buffer and every texel of a picture.
// It reads first and writes last, with idle rounds between, so that a missing wait on either side shows.
#if USE_IMAGES
#define PICTURE write_only image2d_t
#else
#define PICTURE global float4 *
#endif

kernel void stamp(global const uint *given, global uint *words, PICTURE picture, uint rounds)
{
    const int2 texel = (int2)(get_global_id(0), get_global_id(1));
    const uint frame = given[0];

    // A xorshift never reaches 0 from another value, but a compiler can't know that and drop the loop.
    uint noise = texel.x + 1;
    for (uint round = 0; round < rounds; round++) {
        noise ^= noise << 13;
        noise ^= noise >> 17;
        noise ^= noise << 5;
    }
    const uint number = noise ? frame : 0;

    const size_t index = texel.y * get_global_size(0) + texel.x;
    words[index] = number;
#if USE_IMAGES
    write_imagef(picture, texel, (float4)(number));
#else
    picture[index] = (float4)(number);
#endif
}
