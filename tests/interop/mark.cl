kernel void mark(global uint *words, ulong index)
{
    words[index] = 0x07070707;
}
