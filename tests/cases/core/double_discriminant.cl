// A flip in double precision, which bit-blasting alone rarely finds in time.
// flags: --range 'a=[1,100]' --range 'b=[1,100]' --range 'c=[1,100]'
// verdict: control=flips
// solvers-alone
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void double_discriminant(global const double *a, global const double *b, global const double *c, global int *roots)
{
    size_t i = get_global_id(0);
    roots[i] = 0;
    if (b[i] * b[i] - 4.0 * a[i] * c[i] >= 0.0) // expect: branch-flip medium
        roots[i] = 2;
}
