// Barriers, local memory and asynchronous copies.
// launch: 32 8
// launch: 8x4 4x4
// elements: 8

size_t own_id(void) { return get_local_id(1) * get_local_size(0) + get_local_id(0); }
size_t group_size(void) { return get_local_size(0) * get_local_size(1); }

kernel void scan(global const float* in, global float* out, local float* sums) {
  local struct {
    int count;
    float2 pair;
  } shared;
  const size_t lid = own_id(), size = group_size(), id = get_group_id(0) * size + lid;
  float kept[2] = {in[id], 1};
  sums[lid] = clamp(kept[0], -9.0f, 9.0f);
  if (lid == 0) shared.count = size;
  if (lid == 1) shared.pair = (float2)(kept[0], 2);
  for (size_t step = 1; step < size; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const float left = lid >= step ? sums[lid - step] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[lid] += left;
  }
  out[2 * id] = sums[lid] + kept[lid & 1];
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  out[2 * id + 1] = out[2 * (id ^ 1)] + shared.count * shared.pair.y;
}

kernel void copies(global const float4* in, global const short* shorts, global float4* out,
                   global short* out_shorts, local float4* tile) {
  local short column[20];
  const size_t lid = own_id(), size = group_size(), first = get_group_id(0) * size;
  prefetch(in + first, size);
  event_t events[2];
  events[0] = async_work_group_copy(tile, in + first, size + 3, 0);
  events[1] = async_work_group_strided_copy(column, shorts + first, 20, 3, 0);
  wait_group_events(2, events);
  tile[lid] = tile[lid].wzyx + column[19 - lid];
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t done = async_work_group_copy(out + first, tile, size, 0);
  done = async_work_group_strided_copy(out_shorts + 4 * first, column, 7, 4, done);
  wait_group_events(1, &done);
}
