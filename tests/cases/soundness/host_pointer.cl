// A pointer that the host wrote into an argument's bytes leads to results that no argument names.
// options: -cl-std=CL2.0
// verdict: control=undecided results=undecided
// undecided: unsupported
typedef struct { global float *out; int count; } Job;
kernel void in_buffer(global const Job *job, float a, float b, float c)
{
    if (job->count > 0) *job->out = a * b + c;
}
kernel void in_number(ulong address, int count, float a, float b, float c)
{
    if (count > 0) *(global float *)address = a * b + c;
}
