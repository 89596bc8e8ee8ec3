// What `packed_shade` in kernels/render/crowding.h packed: the shares of the lamp and the sky, and a random number.
vec3 unpacked_shade(float bits) { return vec3(ivec3(int(bits)) >> ivec3(0, 8, 16) & 255) / 255.0; }
