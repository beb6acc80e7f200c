// OFF in a block covers that block.
// verdict: control=stable results=identical
// says: -cl-mad-enable would let the product on line 9 of pragma_in_block.cl be fused
kernel void pragma_in_block(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    {
    #pragma OPENCL FP_CONTRACT OFF
        out[i] = a[i] * b[i] + c[i];
    }
}
