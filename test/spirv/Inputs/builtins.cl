// Each kernel calls one family of built-ins, and writes results that do not depend on order.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define PUT(value) (out[get_global_linear_id() + get_global_size(0) * get_global_size(1) * n++] = (value))

// LAUNCH: --kernel work_items --groups 2,3 --group-size 4,2 --arg u64[768]
kernel void work_items(global ulong *out) {
    int n = 0;
    uint dimension = get_local_id(0);
    PUT(get_global_id(1)); PUT(get_group_id(1)); PUT(get_num_groups(0)); PUT(get_work_dim());
    PUT(get_local_size(dimension)); PUT(get_global_id(dimension)); PUT(get_local_linear_id());
    PUT(get_global_offset(0)); PUT(get_enqueued_local_size(1));
    local ulong shared[8];
    shared[get_local_linear_id()] = get_global_linear_id();
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(shared[7 - get_local_linear_id()]);
    PUT(work_group_reduce_max((int)dimension - 2)); PUT(work_group_scan_exclusive_add(dimension));
    PUT(work_group_broadcast(dimension, 3, 1)); PUT(work_group_any(dimension == 2));
    PUT(to_local((ulong *)shared) != 0); PUT(to_global((ulong *)shared) != 0);
}

// LAUNCH: --kernel floats --groups 1 --group-size 4 --arg f32[256] --arg f32[32]:0.3,-1.5,2.75,7,0.01,-9.5,100
kernel void floats(global float4 *out, global const float *in) {
    int n = 0;
    float4 x = vload4(get_global_id(0), in), y = vload4(0, in + 3), whole;
    int4 exponent;
    PUT(sin(x) + atan2(x, y)); PUT(fmax(x, 1.0f)); PUT(clamp(x, -1.0f, 2.0f)); PUT(mix(x, y, 0.25f));
    PUT(smoothstep(0.0f, 3.0f, x)); PUT(fract(x, &whole)); PUT(whole); PUT(frexp(x, &exponent));
    PUT(ldexp(y, exponent)); PUT(dot(x, y) + length(x)); PUT(cross(x, y)); PUT(pown(x, (int4)3));
    PUT(select(x, y, isless(x, y))); PUT(shuffle2(x, y, (uint4)(7, 0, 5, 2)));
    PUT(convert_float4_rtz(as_uint4(x)));
    ushort halves[4];
    vstore_half4_rtp(x, 0, (half *)halves);
    PUT(vload_half4(0, (half *)halves));
}

// LAUNCH: --kernel integers --groups 1 --group-size 4 --arg i32[256] --arg i32[16]:5,-7,300,-2147483648,70000,0,2147483647
kernel void integers(global int4 *out, global const int4 *in) {
    int n = 0;
    int4 x = in[get_global_id(0)], y = in[1].wzyx;
    uint4 u = as_uint4(x), v = as_uint4(y);
    float4 f = convert_float4(x) / 8;
    PUT(min(x, y)); PUT(as_int4(min(u, v))); PUT(mul_hi(x, y)); PUT(as_int4(mul_hi(u, v)));
    PUT(add_sat(x, y)); PUT(as_int4(abs(x))); PUT(clz(x) + popcount(y)); PUT(rotate(x, y));
    PUT(convert_int4(convert_uchar4_sat(x))); PUT(convert_int4(convert_short4_sat(x)));
    PUT(convert_int4_sat(u)); PUT(convert_int4_rtn(f)); PUT(convert_int4(convert_char4_sat_rte(f)));
    PUT(signbit(f) + isfinite(f.x)); PUT(any(x) + 2 * all(x));
    PUT(upsample(convert_short4(x), convert_ushort4(y)));
}

// LAUNCH: --kernel atomics --groups 4 --group-size 32 --arg i32[8]:5 --arg u32[4]:9
kernel void atomics(global int *old, global atomic_uint *new) {
    int id = get_global_id(0);
    atomic_inc(old); atomic_sub(old + 1, id); atomic_min(old + 2, 3 - id); atomic_xor(old + 3, id * id);
    atomic_max((global uint *)old + 4, 3 - id); atomic_cmpxchg(old + 5, 5, 6);
    atomic_fetch_add_explicit(new, id, memory_order_relaxed, memory_scope_device);
    atomic_fetch_or(new + 1, 1u << id % 20);
    uint expected = atomic_load_explicit(new + 2, memory_order_acquire);
    while (!atomic_compare_exchange_weak(new + 2, &expected, expected + 3)) {}
    atomic_store(new + 3, 77);
}

// LAUNCH: --kernel copies --groups 1 --group-size 8 --arg f32[16] --arg f32[16]:1,2,3,4,5
kernel void copies(global float2 *out, global const float2 *in) {
    local float2 shared[8];
    event_t copied = async_work_group_copy(shared, in, 8, 0);
    wait_group_events(1, &copied);
    vstore2(shared[7 - get_local_id(0)], get_local_id(0), (global float *)out);
}

// LAUNCH: --kernel images --groups 2,2 --group-size 8,8 --arg f32<4>:0.5,3,7,1,-2 --arg u16<4>:65535,3,40000 --arg i8<1>:-5,100,7 --arg f32<4> --arg u16<4>
kernel void images(read_only image2d_t floats, read_only image2d_t words, read_only image2d_t bytes,
                   write_only image2d_t out, write_only image2d_t out_words) {
    const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    const sampler_t linear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
    int2 place = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = read_imagef(floats, nearest, place - 1) + read_imagef(floats, place);
    sum += read_imagef(floats, linear, convert_float2(place) / 7);
    sum += convert_float4(read_imagei(bytes, nearest, place));
    sum += (float4)(get_image_width(floats), get_image_dim(out).y, get_image_channel_order(bytes),
                    get_image_channel_data_type(words));
    write_imagef(out, place, sum);
    write_imageui(out_words, place, read_imageui(words, nearest, place.yx) / 2 + 20000);
}

// LAUNCH: --kernel subgroups --groups 1 --group-size 16 --arg f32[1024]
__attribute__((intel_reqd_sub_group_size(8))) kernel void subgroups(global float *out) {
    int n = 0;
    uint lane = get_sub_group_local_id();
    float x = (float)(get_local_id(0) * 5 % 7) - 3;
    PUT(sub_group_reduce_add(x)); PUT(sub_group_broadcast(x, 2)); PUT(sub_group_shuffle_xor(x, 3));
    PUT(sub_group_shuffle(x, 7 - lane)); PUT(get_sub_group_lt_mask().x);
    if (lane % 3 != 0) {
        PUT(sub_group_elect()); PUT(sub_group_ballot(x > 0).x); PUT(sub_group_broadcast_first(x));
        PUT(sub_group_non_uniform_any(x > 2)); PUT(sub_group_non_uniform_reduce_max(x));
        PUT(sub_group_non_uniform_scan_exclusive_min(x)); PUT(sub_group_non_uniform_scan_inclusive_add(x));
        PUT(sub_group_non_uniform_scan_exclusive_mul(lane));
        uint4 positive = sub_group_ballot(x > 0) | 2;
        PUT(sub_group_ballot_find_lsb(positive)); PUT(sub_group_ballot_find_msb(positive));
        PUT(sub_group_ballot_bit_extract(positive, lane) != 0); PUT(sub_group_inverse_ballot(positive) != 0);
        PUT(sub_group_non_uniform_all_equal(x) != 0); PUT(sub_group_clustered_reduce_add(lane, 4));
        PUT(sub_group_non_uniform_reduce_logical_xor((lane & 6) != 0) != 0);
    }
}

// One instruction cannot list this many members.
constant ushort table[70000] = {[3] = 513, [69999] = 258};

// LAUNCH: --kernel long_table --groups 1 --group-size 4 --arg u32[]:3,4,69998,69999
kernel void long_table(global uint *places) {
    places[get_global_id(0)] = table[places[get_global_id(0)]];
}
