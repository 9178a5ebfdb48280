// Many kinds of IR in little source. It needs no headers and no device libraries.
typedef float float4 __attribute__((ext_vector_type(4)));
typedef struct { int count; float4 sum; char tag[3]; } Cell;

__constant float weights[4] = {0.1f, -2.5f, 1e-40f, __builtin_inff()};

__attribute__((noinline)) Cell merge(Cell a, Cell b) {
    a.count += b.count;
    a.sum += b.sum.wzyx;
    return a;
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void gather(__global Cell *cells, __global volatile int *total, Cell seed, int n) {
    __local Cell tile[64];
    unsigned lane = __builtin_amdgcn_workitem_id_x();
    tile[lane] = merge(cells[lane], seed);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    for (int i = 0; i < n; i++) {
        switch (tile[i & 63].tag[1]) {
        case 1: __sync_fetch_and_add(total, tile[3].count); break;
        case 2: __sync_val_compare_and_swap(total, i, (int)(long)&tile[1]); break;
        default: cells[i].sum *= weights[i & 3] + (float)i;
        }
    }
    __asm__ volatile("s_nop 0" ::"v"(lane));
}
