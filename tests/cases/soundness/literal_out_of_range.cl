// Clang folds this cast to poison, but OpenCL gives it a value, which the device chooses.
// verdict: results=differ
uint all_ones(void)
{
    return (uint)-1.0f; // expect: index-flip
}

kernel void literal_out_of_range(global uint *out)
{
    out[get_global_id(0)] = all_ones() + (int)2.5f;
}
