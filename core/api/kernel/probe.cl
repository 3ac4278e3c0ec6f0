/* Keeps the first wrong answer of each check for the host. */
void expect(global uint *report, uint check, uint dim, ulong expected, ulong actual) {
  if (expected == actual || (atomic_or(report + FAILED, 1u << check) >> check & 1)) return;
  global uint *detail = report + DETAILS + check * DETAIL_WORDS;
  detail[0] = dim;
  detail[1] = (uint)expected;
  detail[2] = (uint)(expected >> 32);
  detail[3] = (uint)actual;
  detail[4] = (uint)(actual >> 32);
}

/* The local size that was asked for, as far as the language can tell. */
#if __OPENCL_C_VERSION__ >= 200
#define ENQUEUED(dim) get_enqueued_local_size(dim)
#else
#define ENQUEUED(dim) get_local_size(dim)
#endif

/* Checks one dimension and returns the work-item's position in it. A local size of 0 was left to
   the driver; with `agree`, all groups must have been given the same one. */
ulong check_dim(global uint *report, uint dim, ulong size, ulong local_size, ulong offset,
                bool agree) {
  ulong group = get_group_id(dim), local_id = get_local_id(dim);
  if (local_size == 0) {
    local_size = max((ulong)ENQUEUED(dim), (ulong)1);
    if (agree && local_id == 0) {
      uint first = atomic_cmpxchg(report + CHOSEN + dim, 0, (uint)local_size);
      if (first != 0) expect(report, GET_LOCAL_SIZE, dim, first, local_size);
    }
  }
  ulong groups = (size + local_size - 1) / local_size;
  expect(report, GET_GLOBAL_SIZE, dim, size, get_global_size(dim));
  expect(report, GET_GLOBAL_OFFSET, dim, offset, get_global_offset(dim));
#if __OPENCL_C_VERSION__ >= 200
  expect(report, GET_ENQUEUED_LOCAL_SIZE, dim, local_size, get_enqueued_local_size(dim));
#endif
  expect(report, GET_NUM_GROUPS, dim, groups, get_num_groups(dim));
  expect(report, GET_GROUP_ID, dim, min(group, groups - 1), group);
  ulong here = min(local_size, size - min(group, groups - 1) * local_size);
  expect(report, GET_LOCAL_SIZE, dim, here, get_local_size(dim));
  expect(report, GET_LOCAL_ID, dim, min(local_id, here - 1), local_id);
  expect(report, GET_GLOBAL_ID, dim, offset + group * local_size + local_id, get_global_id(dim));
  return get_global_id(dim) - offset;
}

/* size.w is the number of dimensions. local_size.w is 0, or names the one function that is also
   asked about dimension 3. */
void check_item(global uint *report, ulong4 size, ulong4 local_size, ulong4 offset, bool agree) {
  expect(report, GET_WORK_DIM, 0, size.w, get_work_dim());
  ulong x = check_dim(report, 0, size.x, local_size.x, offset.x, agree);
  ulong y = check_dim(report, 1, size.y, local_size.y, offset.y, agree);
  ulong z = check_dim(report, 2, size.z, local_size.z, offset.z, agree);
#ifdef BEYOND
  if (local_size.w == 1) expect(report, GET_GLOBAL_SIZE, 3, 1, get_global_size(3));
  if (local_size.w == 2) expect(report, GET_GLOBAL_OFFSET, 3, 0, get_global_offset(3));
  if (local_size.w == 3) expect(report, GET_LOCAL_SIZE, 3, 1, get_local_size(3));
  if (local_size.w == 4) expect(report, GET_NUM_GROUPS, 3, 1, get_num_groups(3));
  if (local_size.w == 5) expect(report, GET_GROUP_ID, 3, 0, get_group_id(3));
  if (local_size.w == 6) expect(report, GET_LOCAL_ID, 3, 0, get_local_id(3));
  if (local_size.w == 7) expect(report, GET_GLOBAL_ID, 3, 0, get_global_id(3));
#endif
  ulong item = (z * size.y + y) * size.x + x;
#if __OPENCL_C_VERSION__ >= 200
  expect(report, GET_GLOBAL_LINEAR_ID, 0, item, get_global_linear_id());
  expect(report, GET_LOCAL_LINEAR_ID, 0,
         (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
             get_local_id(0),
         get_local_linear_id());
#endif
  /* A wrong id has been reported above, and must not become a stray store. */
  if (x < size.x && y < size.y && z < size.z) atomic_inc(report + COUNTS + item);
}

kernel void probe(global uint *report, ulong4 size, ulong4 local_size, ulong4 offset) {
  check_item(report, size, local_size, offset, true);
}
