float2 __attribute__((overloadable)) rotate(float2 point, float angle);

kernel void updates(global int *counts, global float2 *points, int x) {
  atomic_inc(counts + get_group_id(0));
  int seen = *counts, expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(counts, expected, max(expected, x));
  } while (seen != expected);
  points[0] = rotate(points[1], 0.5f);
}
