// The pragma has to cover the product: NVIDIA fuses one from outside the block into a sum inside it.
// verdict: control=stable results=differ
kernel void pragma_at_sum_only(global const float *a, global const float *b, global float *out)
{
    size_t i = get_global_id(0);
    float product = a[i] * a[i];
    {
        #pragma OPENCL FP_CONTRACT OFF
        out[i] = product - b[i]; // expect: result-drift
    }
}
