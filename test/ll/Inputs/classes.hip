// Templates, virtual calls and shared memory. It needs no headers and no device libraries.
#define DEVICE __attribute__((device))

struct Shape {
    DEVICE virtual float area() const { return 0; }
};

struct Square : Shape {
    float side;
    DEVICE explicit Square(float side) : side(side) {}
    DEVICE float area() const override { return side * side; }
};

template <typename T> DEVICE T twice(T value) noexcept { return value + value; }

__attribute__((global)) void areas(float *out, Shape **other, _Float16 scale) {
    __attribute__((shared)) extern int dynamic[];
    __attribute__((shared)) static float sum;
    Square square(out[0]);
    *other = &square;
    __hip_atomic_fetch_add(&sum, twice(other[1]->area()), __ATOMIC_RELAXED, 3);
    out[dynamic[2]] = sum * twice(scale);
}
