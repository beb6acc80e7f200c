// The jump passes the tolerance only where all eight weights are near the top of their range.
// flags: --range 'a=[0.5,2]' --range 'b=[0.5,2]' --range 'weights=[0.5,2]' --tolerance abs:1e-3
// verdict: control=flips results=differ
kernel void jump_at_the_corner(global const float *a, global const float *b, global const float *weights, global float *out)
{
    size_t i = get_global_id(0);
    float weight = 1;
    for (int j = 0; j < 8; j++)
        weight *= weights[8 * i + j];
    out[i] = a[i] / b[i] > 1.3f ? 5e-6f * weight : 0; // expect: branch-flip
}
