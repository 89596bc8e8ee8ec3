#version 330 core
#extension GL_ARB_compute_shader : require
#extension GL_ARB_shader_storage_buffer_object : require
#extension GL_ARB_shading_language_420pack : require
// Copies one buffer range into another of the same length, 16 bytes at a time. The host puts in the bindings.

layout(local_size_x = 256) in;
layout(std430, binding = $OTHER_BINDING) buffer Source { uvec4 source[]; };
layout(std430, binding = $BINDING) buffer Target { uvec4 target[]; };

void main() {
    int index = int(gl_GlobalInvocationID.x);
    if (index < target.length())
        target[index] = source[index];
}
