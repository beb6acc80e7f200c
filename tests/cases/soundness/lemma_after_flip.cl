// A range that holds on each arm must not rule out the flip between them.
// Halves keep the queries short.
// flags: --engine smt --solver z3 --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[-2,-1]'
// verdict: control=flips|undecided
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void lemma_after_flip(half a, half b, half c, global half *out)
{
    for (int k = 0; k < 2; k++) {
        half t = a * b + c;
        if (t >= 0.0h) // expect: branch-flip
            c = sqrt(t) + 10.0h, out[k] = 1.0h;
        else
            c = sqrt(-t) + 10.0h, out[k] = 2.0h;
    }
}
