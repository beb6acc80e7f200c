// Without doubles both tables hold 3. Clang 22 would fold `second.x`, and not read the table.
// verdict: results=undecided|differ
constant int4 first = (int4)((int)(0.3 / 0.1));
constant int4 second = first;
kernel void by_lane(global float *out, float a, float b, float c) { if (*(constant int *)&second == 3) *out = a * b + c; }
kernel void whole(global int4 *out) { *out = second; }
