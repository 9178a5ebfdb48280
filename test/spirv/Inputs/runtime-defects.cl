// Two defects of Intel's CPU runtime 2026.2.1, shown with its own front end and nothing of ours.

// Item 1 never assigns `seen`, so it must store in[0]. It gets the value of the other items.
__attribute__((intel_reqd_sub_group_size(8)))
kernel void merges_lanes(global const uint *restrict in, global uint *out, uint rounds) {
  local uint first, second;
  uint item = get_local_id(0), seen = in[0], state = item;
  for (uint round = 0; round < rounds; round++) {
    if ((state != 0) & (item == 1)) {
      for (uint step = 0; step < (item & 3); step++) {
        if (get_sub_group_local_id() < 7) atomic_inc(&first);
      }
      state = seen >> (item & 15);
    } else {
      uint step = 0;
      do {
        seen = in[1];
        if (get_sub_group_local_id() < 7) atomic_inc(&second);
      } while (++step < rounds);
    }
  }
  out[item] = seen;
}

// In a workgroup of 7 items, the runtime aborts.
__attribute__((intel_reqd_sub_group_size(8)))
kernel void elects_in_a_partial_subgroup(global uint *out) {
  if (sub_group_elect()) atomic_inc(out);
}
