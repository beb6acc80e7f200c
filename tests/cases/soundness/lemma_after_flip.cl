// A range that holds on each arm must not rule out the flip between them.
// flags: --engine smt --solver z3 --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[-2,-1]'
// verdict: control=flips|undecided
kernel void lemma_after_flip(float a, float b, float c, global float *out)
{
    for (int k = 0; k < 2; k++) {
        float t = a * b + c;
        if (t >= 0.0f) // expect: branch-flip
            c = sqrt(t) + 10.0f, out[k] = 1.0f;
        else
            c = sqrt(-t) + 10.0f, out[k] = 2.0f;
    }
}
