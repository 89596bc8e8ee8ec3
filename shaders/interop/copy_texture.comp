#version 330 core
#extension GL_ARB_compute_shader : require
#extension GL_ARB_shader_storage_buffer_object : require
#extension GL_ARB_shading_language_420pack : require
#extension GL_ARB_shader_image_load_store : require
// Copies between a texture and a buffer of its rows. The texture is bound as whole numbers, so every bit survives.
// The host puts in the bindings, and the image format and the type that hold one texel.

layout(local_size_x = 32, local_size_y = 8) in;
layout($FORMAT, binding = $IMAGE_UNIT) uniform uimage2D picture;
layout(std430, binding = $BINDING) buffer Rows { $TEXEL rows[]; };
uniform ivec2 size;
uniform bool into_picture;

uvec4 widen(uint texel) { return uvec4(texel, 0u, 0u, 0u); }
uvec4 widen(uvec2 texel) { return uvec4(texel, 0u, 0u); }
uvec4 widen(uvec4 texel) { return texel; }

void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(place, size)))
        return;
    int index = place.y * size.x + place.x;
    if (into_picture)
        imageStore(picture, place, widen(rows[index]));
    else
        rows[index] = $TEXEL(imageLoad(picture, place));
}
