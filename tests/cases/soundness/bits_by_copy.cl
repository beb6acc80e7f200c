// Either zero may come of fmin, and a union shows which.
// verdict: results=differ
typedef struct { float lanes[2]; } Floats;
typedef union { Floats floats; int words[2]; } Both;
kernel void bits_by_copy(global int *out, global Floats *first, global Both *second, float a, float b)
{
    first->lanes[0] = fmin(a, b);
    second->floats = *first;
    *out = second->words[0];
}
