// Pointers that pass through numbers and private memory stay the kernel's own, and show nothing of the device.
// verdict: control=stable results=identical
kernel void by_number(global float *out, global const float *in, ulong bytes) { *out = *(global const float *)((ulong)in + bytes); }
kernel void by_array(global float *out, global const float *a, global const float *b, int which)
{
    global const float *both[2] = {a, b};
    *out = *both[which & 1];
}
kernel void distance_between(global long *out, global const float *in, int i) { *out = (in + i) - in; }
kernel void low_bits(global int *out, global const float *in, int i) { *out = ((size_t)(in + i) & 15) == 0; }
