// Pointers in every address space. PoCL 3.1 has no generic one, so there the function is overloaded instead.
// launch: 32 8
// elements: 16
// executor-only: -cl-std=CL2.0

#define SUM(space)                                                         \
  __attribute__((overloadable)) uint sum(space const uint* p, int count) { \
    uint total = 0;                                                        \
    for (space const uint* end = p + count; p != end;) total += *p++;      \
    return total;                                                          \
  }
SUM(constant)
#if __OPENCL_C_VERSION__ == 200
SUM(generic)
#else
SUM(global) SUM(local) SUM(private)
#endif

typedef struct {
  global const uint* data;
  int count;
} View;

kernel void pointers(global const uint* in, constant uint* fixed, global uint* out, local uint* scratch) {
  local uint tile[8][2];
  const size_t id = get_global_id(0), lid = get_local_id(0);
  const uint a = in[id], b = fixed[id];
  global uint* o = out + id * 16;
  uint own[4] = {a, b, 3, 4};
  scratch[lid] = a, tile[lid][0] = b, tile[lid][1] = id;
  barrier(CLK_LOCAL_MEM_FENCE);
  *o++ = sum(in + id, 3) + sum(fixed + id, 2) + sum(scratch, 8) + sum(tile[a % 8], 2) + sum(own, b % 5);
  *o++ = (a & 1 ? in : in + 5)[b % 4] + *(a & 2 ? scratch + 1 : &tile[2][1]);
  uint x = 1, y = 2;
  uint* chosen = a & 4 ? &x : &y;
  uint** indirect = &chosen;
  **indirect += 10;
  *o++ = x * 100 + y;
  global const uint* far = in + 9 + a % 8;
  *o++ = far[-3] + (far - in) + (far > in + 12) + 2 * (in - far < 0);
  *o++ = ((global const uchar*)in)[b % 64] + ((global const ushort*)(in + id))[1];
  *o++ = ((global const uint4*)in)[id].z + (((global const ulong*)in)[id] >> 24);
  ((global uchar*)o++)[2] = a;
  *o++ = *(global const uint*)((uintptr_t)in + 4 * (a % 8));
  *o++ = (uintptr_t)(in + id) % 16;
  const View views[2] = {{in, 2}, {in + id, 3}};
  *o++ = sum(views[a & 1].data, views[b & 1].count);
  global const uint* maybe = a & 8 ? in : 0;
  *o++ = maybe ? maybe[1] : !maybe;
  local uint* rows[2] = {scratch, tile[3]};
  *o++ = rows[b & 1][1];
  ((uchar*)own)[a % 16] = 0;
  *o++ = sum(own, 4);
}
