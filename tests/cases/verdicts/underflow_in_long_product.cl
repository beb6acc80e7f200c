// Some sixty factors sink below the least normal float, where a device that flushes takes the other branch.
// flags: --range 'a=[0.1,0.5]' --range 'n=[1,100000]'
// verdict: control=flips|undecided
kernel void likelihood(global const float *a, global int *possible, int n)
{
    float p = 1;
    for (int k = 0; k < n; k++)
        p *= a[k];
    possible[get_global_id(0)] = p > 0; // expect: branch-flip
}
