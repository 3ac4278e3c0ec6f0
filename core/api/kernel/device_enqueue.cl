
/* Each work-item enqueues one child. offset.w is the form (0 global size alone, 1 with local size,
   2 with offset too) plus 4 times the index of the enqueue flag. */
kernel void parent(global uint *report, ulong4 size, ulong4 local_size, ulong4 offset) {
  size_t g[3] = {size.x, size.y, size.z};
  size_t l[3] = {local_size.x, local_size.y, local_size.z};
  size_t o[3] = {offset.x, offset.y, offset.z};
  ndrange_t range;
  switch (size.w * 10 + offset.w % 4) {
    case 10: range = ndrange_1D(g[0]); break;
    case 11: range = ndrange_1D(g[0], l[0]); break;
    case 12: range = ndrange_1D(o[0], g[0], l[0]); break;
    case 20: range = ndrange_2D(g); break;
    case 21: range = ndrange_2D(g, l); break;
    case 22: range = ndrange_2D(o, g, l); break;
    case 30: range = ndrange_3D(g); break;
    case 31: range = ndrange_3D(g, l); break;
    default: range = ndrange_3D(o, g, l); break;
  }
  kernel_enqueue_flags_t flags = offset.w / 4 == 0   ? CLK_ENQUEUE_FLAGS_WAIT_KERNEL
                                 : offset.w / 4 == 1 ? CLK_ENQUEUE_FLAGS_NO_WAIT
                                                     : CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP;
  /* Different children may be given different local sizes. */
  bool alone = get_global_size(0) == 1;
  int status = enqueue_kernel(get_default_queue(), flags, range,
                              ^{ check_item(report, size, local_size, offset, alone); });
  if (status == CLK_SUCCESS) {
    atomic_inc(report + LAUNCHES);
  } else if (status != CLK_ENQUEUE_FAILURE && status != CLK_DEVICE_QUEUE_FULL &&
             status != CLK_OUT_OF_RESOURCES) {
    expect(report, ENQUEUE_KERNEL, 0, CLK_SUCCESS, status);
  }
}
