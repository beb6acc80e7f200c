// No float is an input here, so none can be steered to the boundary. Powers of ten are on it anyway.
kernel void digits(global const int *n, global int *count)
{
    size_t i = get_global_id(0);
    count[i] = (int)log10((float)n[i]) + 1; // expect: index-flip medium
}
