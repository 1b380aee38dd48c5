/* Ordinary loops, for compilers to make of them what they will. */
#include "kernels.h"

#include <immintrin.h>

static const uint32_t crc_table[256] = {0, 0x77073096, 0xee0e612c, 0x990951ba, [128] = 0xedb88320};

float dot(const float *a, const float *b, size_t n)
{
    float sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

void saxpy(float *restrict y, const float *restrict x, size_t n, float a)
{
    for (size_t i = 0; i < n; i++)
        y[i] += a * x[i];
}

void triad(double *restrict a, const double *restrict b, const double *restrict c, size_t n)
{
    for (size_t i = 0; i < n; i++)
        a[i] = b[i] + 3 * c[i];
}

void stencil(double *restrict out, const double *restrict in, size_t n)
{
    for (size_t i = 1; i + 1 < n; i++)
        out[i] = (in[i - 1] + in[i] + in[i + 1]) * 0.25;
}

void reciprocals(double *restrict out, const double *restrict in, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = 1 / in[i];
}

double horner(const double *coefficients, size_t n)
{
    double value = 0;
    for (size_t i = 0; i < n; i++)
        value = value * 0.75 + coefficients[i];
    return value;
}

void smooth(float *values, size_t n)
{
    for (size_t i = 1; i < n; i++)
        values[i] = 0.5F * (values[i] + values[i - 1]);
}

void quantise(int16_t *restrict out, const float *restrict in, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = (int16_t)(in[i] * 1000);
}

uint64_t fnv(const uint8_t *bytes, size_t n)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < n; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3;
    return hash;
}

uint32_t crc(const uint8_t *bytes, size_t n)
{
    uint32_t state = ~0U;
    for (size_t i = 0; i < n; i++)
        state = crc_table[(state ^ bytes[i]) & 255] ^ (state >> 8);
    return ~state;
}

uint32_t adler(const uint8_t *bytes, size_t n)
{
    uint32_t low = 1;
    uint32_t high = 0;
    for (size_t i = 0; i < n; i++) {
        low = (low + bytes[i]) % 65521;
        high = (high + low) % 65521;
    }
    return high << 16 | low;
}

__attribute__((target("avx2"))) size_t scan(const uint8_t *bytes, size_t n, int wanted)
{
    for (size_t i = 0; i < n; i += 32) {
        __m256i chunk = _mm256_loadu_si256((const __m256i *)(bytes + i));
        unsigned hits = (unsigned)_mm256_movemask_epi8(
            _mm256_cmpeq_epi8(chunk, _mm256_set1_epi8((char)wanted)));
        if (hits)
            return i + (size_t)__builtin_ctz(hits);
    }
    return n;
}

size_t mismatch(const uint32_t *a, const uint32_t *b, size_t n)
{
    size_t i = 0;
    while (i < n && a[i] == b[i])
        i++;
    return i;
}

void prefix_sum(uint32_t *values, size_t n)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < n; i++)
        values[i] = sum += values[i];
}

void histogram(const uint8_t *bytes, size_t n, uint32_t *restrict counts)
{
    for (size_t i = 0; i < n; i++)
        counts[bytes[i]]++;
}

size_t filter(const uint8_t *bytes, size_t n, uint8_t *restrict kept)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        if (bytes[i] & 8)
            kept[count++] = bytes[i];
    return count;
}

int32_t largest(const int32_t *values, size_t n)
{
    int32_t most = INT32_MIN;
    for (size_t i = 0; i < n; i++)
        most = values[i] > most ? values[i] : most;
    return most;
}

uint32_t differences(const uint8_t *a, const uint8_t *b, size_t n)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += (uint32_t)__builtin_abs(a[i] - b[i]);
    return sum;
}

void reverse(uint32_t *values, size_t n)
{
    for (size_t low = 0, high = n - 1; low < high; low++, high--) {
        uint32_t held = values[low];
        values[low] = values[high];
        values[high] = held;
    }
}

void translate(uint8_t *restrict out, const uint8_t *restrict in, size_t n,
               const uint8_t *restrict table)
{
    for (size_t i = 0; i < n; i++)
        out[i] = table[in[i]];
}

uint64_t remainders(const uint32_t *values, size_t n, uint32_t divisor)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += values[i] % divisor;
    return sum;
}

void xorshift(uint64_t *out, size_t n)
{
    uint64_t state = 88172645463325252;
    for (size_t i = 0; i < n; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        out[i] = state ^= state << 17;
    }
}
