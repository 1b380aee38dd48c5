#pragma once

#include <stddef.h>
#include <stdint.h>

float dot(const float *a, const float *b, size_t n);
void saxpy(float *restrict y, const float *restrict x, size_t n, float a);
void triad(double *restrict a, const double *restrict b, const double *restrict c, size_t n);
void stencil(double *restrict out, const double *restrict in, size_t n);
void reciprocals(double *restrict out, const double *restrict in, size_t n);
double horner(const double *coefficients, size_t n);
void smooth(float *values, size_t n);
void quantise(int16_t *restrict out, const float *restrict in, size_t n);
uint64_t fnv(const uint8_t *bytes, size_t n);
uint32_t crc(const uint8_t *bytes, size_t n);
uint32_t adler(const uint8_t *bytes, size_t n);
size_t scan(const uint8_t *bytes, size_t n, int wanted);
size_t mismatch(const uint32_t *a, const uint32_t *b, size_t n);
void prefix_sum(uint32_t *values, size_t n);
void histogram(const uint8_t *bytes, size_t n, uint32_t *restrict counts);
size_t filter(const uint8_t *bytes, size_t n, uint8_t *restrict kept);
int32_t largest(const int32_t *values, size_t n);
uint32_t differences(const uint8_t *a, const uint8_t *b, size_t n);
void reverse(uint32_t *values, size_t n);
void translate(uint8_t *restrict out, const uint8_t *restrict in, size_t n,
               const uint8_t *restrict table);
uint64_t remainders(const uint32_t *values, size_t n, uint32_t divisor);
void xorshift(uint64_t *out, size_t n);
