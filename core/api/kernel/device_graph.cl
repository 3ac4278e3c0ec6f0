#define ITEMS ndrange_1D(4, 2)

void note_refusal(global uint *report, int status) {
  if (status != CLK_SUCCESS) atomic_or(report + REFUSED, 1);
}

/* It takes its time, so that whatever fails to wait for it comes first. */
void finish(global uint *report, uint child, uint value) {
  for (int i = 0; i < 2000; ++i) atomic_inc(report + SPINS);
  atomic_add(report + VALUES + child, value);
}

/* The language has no recursion. */
void finish_in_child(global uint *report, uint child, uint value) {
  note_refusal(report, enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),
                                      ^{ finish(report, child, value); }));
}

void finish_in_grandchild(global uint *report, uint child, uint value) {
  note_refusal(report, enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL,
                                      ndrange_1D(1), ^{ finish_in_child(report, child, value); }));
}

/* `work` is the child's number, the first child that it waits for, its depth, and its value. */
void run_child(global uint *report, uint4 work) {
  for (uint earlier = work.y; earlier < work.x; ++earlier) {
    if (atomic_or(report + VALUES + earlier, 0) == 0) atomic_or(report + RAN_EARLY, 1);
  }
  if (get_global_id(0) != 0) return;
  if (work.z == 1) finish(report, work.x, work.w);
  if (work.z == 2) finish_in_child(report, work.x, work.w);
  if (work.z == 3) finish_in_grandchild(report, work.x, work.w);
}

void use_local(global uint *report, local uchar *own, local uchar *other, uint size) {
  for (uint i = get_local_id(0); i < size; i += get_local_size(0)) own[i] = i + get_group_id(0);
  if (get_local_id(0) == 0) *other = 0xEE;
  barrier(CLK_LOCAL_MEM_FENCE);
  bool damaged = *other != 0xEE;
  for (uint i = 0; i < size; ++i) damaged |= own[i] != (uchar)(i + get_group_id(0));
  if (damaged) atomic_or(report + LOCAL_DAMAGE, 1);
}

/* A child waits for the `fan_in` before it, directly or through a marker. With `gated`, those that
   wait for none wait for a user event. */
kernel void graph(global uint *report, ulong children, ulong fan_in, ulong depth, ulong local_bytes,
                  ulong by_marker, ulong gated, ulong timed) {
  queue_t queue = get_default_queue();
  clk_event_t done[MOST_CHILDREN];
  /* Never CLK_NULL_EVENT, on which Intel's compiler damages its heap. */
  clk_event_t gate;
  if (gated) gate = create_user_event();
  if (gated && !is_valid_event(gate)) {
    note_refusal(report, CLK_EVENT_ALLOCATION_FAILURE);
    return;
  }
  uint made = 0;
  for (int status = CLK_SUCCESS; made < children && status == CLK_SUCCESS;) {
    uint count = min(made, (uint)fan_in), size = local_bytes;
    const uint4 work = (uint4)(made, made - count, depth, VALUE_OF_FIRST + made);
    const clk_event_t *list = count != 0 ? done + made - count : gated ? &gate : NULL;
    if (count == 0 && gated) count = 1;
    clk_event_t marker;
    const bool joins = by_marker && count != 0;
    if (joins) {
      note_refusal(report, status = enqueue_marker(queue, count, list, &marker));
      if (status != CLK_SUCCESS) break;
      list = &marker;
      count = 1;
    }
    if (size == 0) {
      status = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ITEMS, count, list, done + made,
                              ^{ run_child(report, work); });
    } else {
      status = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ITEMS, count, list, done + made,
                              ^(local void *own, local void *other) {
                                use_local(report, own, other, size);
                                run_child(report, work);
                              },
                              size, 1u);
    }
    if (joins) release_event(marker);
    note_refusal(report, status);
    made += status == CLK_SUCCESS;
  }
  if (timed && made != 0) {
    /* Out of order, until the capture replaces them. */
    global ulong *times = (global ulong *)(report + TIMES);
    times[0] = 1;
    capture_event_profiling_info(done[made - 1], CLK_PROFILING_COMMAND_EXEC_TIME, times);
  }
  if (gated) {
    set_user_event_status(gate, CL_COMPLETE);
    release_event(gate);
  }
  for (uint i = 0; i < made; ++i) release_event(done[i]);
}
