// Filling an array with one 32-bit value.

kernel void fill_words(global uint *words, ulong count, uint value)
{
    for (size_t index = get_global_id(0); index < count; index += get_global_size(0))
        words[index] = value;
}
