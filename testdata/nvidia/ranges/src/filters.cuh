// A device function that is inlined into a kernel of another file.
#pragma once

template <class T> __device__ __forceinline__ T damped_wave(T x, int terms)
{
    T sum = 0;
    for (int k = 1; k <= terms; k++)
        sum += sin(x * k) / k;
    return sum;
}
