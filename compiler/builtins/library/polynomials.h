// Written by fit_polynomials.py.
#pragma once

#include "compiler/builtins/library/library.h"

// exp(x) = 1 + x + x^2 P(x), within 1.4e-08.
HELPER float exp_polynomial(float value)
{
    float sum = 0x1.6b9c32p-10f;
    sum = mad(sum, value, 0x1.122538p-7f);
    sum = mad(sum, value, 0x1.5556f2p-5f);
    sum = mad(sum, value, 0x1.5554b4p-3f);
    sum = mad(sum, value, 0x1.fffffep-2f);
    return sum;
}

// exp(x) = 1 + x + x^2 P(x), within 2.8e-19.
HELPER double exp_polynomial(double value)
{
    double square = value * value;
    double odd = 0x1.af5cf91a04dbdp-26;
    odd = mad(odd, square, 0x1.71ddf946d9951p-19);
    odd = mad(odd, square, 0x1.a01a01af94034p-13);
    odd = mad(odd, square, 0x1.111111110f722p-7);
    odd = mad(odd, square, 0x1.5555555555559p-3);
    double even = 0x1.1f3164e3d3a81p-29;
    even = mad(even, square, 0x1.27e4fdc8648c7p-22);
    even = mad(even, square, 0x1.a01a019c12555p-16);
    even = mad(even, square, 0x1.6c16c16c16d6p-10);
    even = mad(even, square, 0x1.5555555555559p-5);
    return mad(mad(even, value, odd), value, 0x1.p-1);
}

// log(1 + x) = x + x^2 P(x), within 3.0e-08.
HELPER float log_polynomial(float value)
{
    float sum = 0x1.65e20ap-4f;
    sum = mad(sum, value, -0x1.250a66p-3f);
    sum = mad(sum, value, 0x1.318132p-3f);
    sum = mad(sum, value, -0x1.535b9cp-3f);
    sum = mad(sum, value, 0x1.98d31cp-3f);
    sum = mad(sum, value, -0x1.0004aap-2f);
    sum = mad(sum, value, 0x1.5556f2p-2f);
    sum = mad(sum, value, -0x1.fffffap-2f);
    return sum;
}

// log(1 + x) = x + x^2 P(x), within 8.1e-18.
HELPER double log_polynomial(double value)
{
    double square = value * value;
    double odd = 0x1.ac779c66088dp-6;
    odd = mad(odd, square, 0x1.0b596aa0ef9eep-4);
    odd = mad(odd, square, 0x1.cfabd08965721p-5);
    odd = mad(odd, square, 0x1.11d95497332dap-4);
    odd = mad(odd, square, 0x1.3b0aa98f6c763p-4);
    odd = mad(odd, square, 0x1.745d47044316p-4);
    odd = mad(odd, square, 0x1.c71c71c6eedcbp-4);
    odd = mad(odd, square, 0x1.2492492273c3cp-3);
    odd = mad(odd, square, 0x1.99999999a1032p-3);
    odd = mad(odd, square, 0x1.555555555552p-2);
    double even = -0x1.eba54d1419a06p-5;
    even = mad(even, square, -0x1.d1375a71de4eap-5);
    even = mad(even, square, -0x1.fb7359bdbbce7p-5);
    even = mad(even, square, -0x1.24dc1df4fed11p-4);
    even = mad(even, square, -0x1.555075dc91902p-4);
    even = mad(even, square, -0x1.9999c907f5082p-4);
    even = mad(even, square, -0x1.fffffef667b0cp-4);
    even = mad(even, square, -0x1.55555556e3358p-3);
    even = mad(even, square, -0x1.fffffffffdeccp-3);
    return mad(mad(even, value, odd), value, -0x1.0000000000003p-1);
}

// sin(x) = x + x^3 P(x^2), within 4.2e-09.
HELPER float sin_polynomial(float value)
{
    float sum = -0x1.991dp-13f;
    sum = mad(sum, value, 0x1.1106c8p-7f);
    sum = mad(sum, value, -0x1.555544p-3f);
    return sum;
}

// sin(x) = x + x^3 P(x^2), within 4.2e-18.
HELPER double sin_polynomial(double value)
{
    double sum = 0x1.5d7d768f9223dp-33;
    sum = mad(sum, value, -0x1.ae5e1d2141d3ep-26);
    sum = mad(sum, value, 0x1.71de351c3d1f7p-19);
    sum = mad(sum, value, -0x1.a01a019baaef2p-13);
    sum = mad(sum, value, 0x1.111111110f565p-7);
    sum = mad(sum, value, -0x1.5555555555547p-3);
    return sum;
}

// cos(x) = 1 + x^2 P(x^2), within 1.4e-10.
HELPER float cos_polynomial(float value)
{
    float sum = 0x1.99dd8p-16f;
    sum = mad(sum, value, -0x1.6c0c12p-10f);
    sum = mad(sum, value, 0x1.55554ap-5f);
    sum = mad(sum, value, -0x1.p-1f);
    return sum;
}

// cos(x) = 1 + x^2 P(x^2), within 6.8e-20.
HELPER double cos_polynomial(double value)
{
    double sum = -0x1.8f8c182e9729p-37;
    sum = mad(sum, value, 0x1.1ee9a8c4c797dp-29);
    sum = mad(sum, value, -0x1.27e4f7a651d5dp-22);
    sum = mad(sum, value, 0x1.a01a019c2669cp-16);
    sum = mad(sum, value, -0x1.6c16c16c14bd8p-10);
    sum = mad(sum, value, 0x1.5555555555549p-5);
    sum = mad(sum, value, -0x1.p-1);
    return sum;
}

// sinh(x) = x + x^3 P(x^2), within 2.4e-08.
HELPER float sinh_polynomial(float value)
{
    float sum = 0x1.ab3fdp-13f;
    sum = mad(sum, value, 0x1.10f768p-7f);
    sum = mad(sum, value, 0x1.555598p-3f);
    return sum;
}

// sinh(x) = x + x^3 P(x^2), within 2.5e-19.
HELPER double sinh_polynomial(double value)
{
    double sum = 0x1.b5cc4421aa85cp-41;
    sum = mad(sum, value, 0x1.6116eb6ffa757p-33);
    sum = mad(sum, value, 0x1.ae64700568b94p-26);
    sum = mad(sum, value, 0x1.71de3a3afa95cp-19);
    sum = mad(sum, value, 0x1.a01a01a0372cdp-13);
    sum = mad(sum, value, 0x1.111111111101ep-7);
    sum = mad(sum, value, 0x1.5555555555556p-3);
    return sum;
}

// asin(x) = x + x^3 P(x^2), within 4.9e-09.
HELPER float asin_polynomial(float value)
{
    float sum = 0x1.595c6p-5f;
    sum = mad(sum, value, 0x1.8c3e5p-6f);
    sum = mad(sum, value, 0x1.747bb8p-5f);
    sum = mad(sum, value, 0x1.330204p-4f);
    sum = mad(sum, value, 0x1.5555c8p-3f);
    return sum;
}

// asin(x) = x + x^3 P(x^2), within 1.5e-17.
HELPER double asin_polynomial(double value)
{
    double square = value * value;
    double odd = 0x1.056d55313e3c9p-5;
    odd = mad(odd, square, 0x1.3ff47ee2194e7p-6);
    odd = mad(odd, square, 0x1.8ec2f5ba1ec93p-7);
    odd = mad(odd, square, 0x1.1c6be19a1729dp-6);
    odd = mad(odd, square, 0x1.f1c72c38f429ep-6);
    odd = mad(odd, square, 0x1.333333336e80ep-4);
    double even = -0x1.09d2e48cf1ac4p-6;
    even = mad(even, square, 0x1.abcf9a394157bp-8);
    even = mad(even, square, 0x1.c6fdc2ae976fdp-7);
    even = mad(even, square, 0x1.6e89f440db34ep-6);
    even = mad(even, square, 0x1.6db6db427a60bp-5);
    return mad(mad(even, value, odd), value, 0x1.555555555539p-3);
}

// atan(x) = x + x^3 P(x^2), within 1.7e-08.
HELPER float atan_polynomial(float value)
{
    float sum = 0x1.7ec704p-9f;
    sum = mad(sum, value, -0x1.0c262ap-6f);
    sum = mad(sum, value, 0x1.61f8bcp-5f);
    sum = mad(sum, value, -0x1.355464p-4f);
    sum = mad(sum, value, 0x1.b4dffep-4f);
    sum = mad(sum, value, -0x1.230ab2p-3f);
    sum = mad(sum, value, 0x1.9978eep-3f);
    sum = mad(sum, value, -0x1.5554dcp-2f);
    return sum;
}

// atan(x) = x + x^3 P(x^2), within 4.7e-18.
HELPER double atan_polynomial(double value)
{
    double square = value * value;
    double odd = 0x1.bdfe3240fb33bp-17;
    odd = mad(odd, square, 0x1.b58b08ba9845cp-11);
    odd = mad(odd, square, 0x1.d8dd42bdcc7fbp-8);
    odd = mad(odd, square, 0x1.68b28883c883ep-6);
    odd = mad(odd, square, 0x1.2c4f701ce10bdp-5);
    odd = mad(odd, square, 0x1.82e1c8681987cp-5);
    odd = mad(odd, square, 0x1.e1bc2eb0f8ec9p-5);
    odd = mad(odd, square, 0x1.3b1368505c01dp-4);
    odd = mad(odd, square, 0x1.c71c7182a1bbep-4);
    odd = mad(odd, square, 0x1.9999999995b0ep-3);
    double even = -0x1.40882a8320eb2p-13;
    even = mad(even, square, -0x1.7b5d1a12c36fap-9);
    even = mad(even, square, -0x1.c8654d8d20e25p-7);
    even = mad(even, square, -0x1.ea5e0e2bb7c1bp-6);
    even = mad(even, square, -0x1.59b51fb16c372p-5);
    even = mad(even, square, -0x1.ae60a35278ddfp-5);
    even = mad(even, square, -0x1.110e5db4ef5ap-4);
    even = mad(even, square, -0x1.745d11d92501ap-4);
    even = mad(even, square, -0x1.249249238e457p-3);
    return mad(mad(even, value, odd), value, -0x1.555555555552cp-2);
}

// log2((1 + x) / (1 - x)) = 2 x / log(2) + x^3 P(x^2), within 8.2e-10.
HELPER float log2_ratio_polynomial(float value)
{
    float sum = 0x1.b93eacp-2f;
    sum = mad(sum, value, 0x1.274cap-1f);
    sum = mad(sum, value, 0x1.ec70d2p-1f);
    return sum;
}

// log2((1 + x) / (1 - x)) = 2 (x + x^3 / 3) / log(2) + x^5 P(x^2), within 1.1e-20.
HELPER double log2_ratio_polynomial(double value)
{
    double sum = 0x1.85e8470057634p-3;
    sum = mad(sum, value, 0x1.87b0d68e29ed7p-3);
    sum = mad(sum, value, 0x1.c69f8b4e9fc63p-3);
    sum = mad(sum, value, 0x1.0c9a63d88f73bp-2);
    sum = mad(sum, value, 0x1.484b14219512dp-2);
    sum = mad(sum, value, 0x1.a61762a759877p-2);
    sum = mad(sum, value, 0x1.2776c50ef9d24p-1);
    return sum;
}

// erf(x) = x P(x^2), within 1.4e-17.
HELPER double erf_polynomial(double value)
{
    double square = value * value;
    double odd = -0x1.a0e30b2ef2907p-31;
    odd = mad(odd, square, -0x1.5b7f611be5f51p-23);
    odd = mad(odd, square, -0x1.f4c8079664a3p-17);
    odd = mad(odd, square, -0x1.c02daea6247p-11);
    odd = mad(odd, square, -0x1.b82ce311a800bp-6);
    odd = mad(odd, square, -0x1.812746b03799dp-2);
    double even = 0x1.d37664bb42d77p-27;
    even = mad(even, square, 0x1.b96984b0e86efp-20);
    even = mad(even, square, 0x1.f9a294a44abd1p-14);
    even = mad(even, square, 0x1.565bccee8aac6p-8);
    even = mad(even, square, 0x1.ce2f21a03f88fp-4);
    return mad(mad(even, value, odd), value, 0x1.20dd750429b6dp+0);
}

// erf(x) = 1 - exp(-x P(x)), within 5.2e-08.
HELPER float erf_polynomial(float value)
{
    float sum = 0x1.1ed878p-18f;
    sum = mad(sum, value, 0x1.41e85ap-18f);
    sum = mad(sum, value, -0x1.12dd4p-12f);
    sum = mad(sum, value, 0x1.1427b4p-10f);
    sum = mad(sum, value, 0x1.914188p-12f);
    sum = mad(sum, value, -0x1.3deb7cp-6f);
    sum = mad(sum, value, 0x1.a533c6p-4f);
    sum = mad(sum, value, 0x1.45f268p-1f);
    sum = mad(sum, value, 0x1.20dd76p+0f);
    return sum;
}

// erfc(x) = exp(-x^2) u P(u - 1/2), where u = 2 / (2 + x), within 4.7e-08.
HELPER float erfc_polynomial(float value)
{
    float sum = -0x1.e71bd6p-5f;
    sum = mad(sum, value, 0x1.8d5b42p-5f);
    sum = mad(sum, value, 0x1.86ddd8p-4f);
    sum = mad(sum, value, -0x1.a60f1cp-4f);
    sum = mad(sum, value, -0x1.60026ep-3f);
    sum = mad(sum, value, 0x1.2a7bc6p-3f);
    sum = mad(sum, value, 0x1.1e2d5ep-1f);
    sum = mad(sum, value, 0x1.5fd38ep-1f);
    sum = mad(sum, value, 0x1.058672p-1f);
    return sum;
}

// erfc(x) = exp(-x^2) u P(u - 1/2), where u = 2 / (2 + x), within 1.7e-17.
HELPER double erfc_polynomial(double value)
{
    double square = value * value;
    double odd = -0x1.2f1d06b45438ap-10;
    odd = mad(odd, square, 0x1.0a1b7efcb936fp-4);
    odd = mad(odd, square, -0x1.e82c90a2c2b0cp-4);
    odd = mad(odd, square, 0x1.5a6de58830898p-4);
    odd = mad(odd, square, 0x1.5019dad259221p-13);
    odd = mad(odd, square, -0x1.e987bc0c055d8p-5);
    odd = mad(odd, square, 0x1.0e7d4867fcc11p-4);
    odd = mad(odd, square, -0x1.1e770bc38b5edp-5);
    odd = mad(odd, square, -0x1.2053f5ec0ef78p-7);
    odd = mad(odd, square, 0x1.b6fbf9700ae82p-5);
    odd = mad(odd, square, -0x1.a89eaff82a584p-4);
    odd = mad(odd, square, 0x1.2a88e6107d2c6p-3);
    odd = mad(odd, square, 0x1.5fd386754eff9p-1);
    double even = -0x1.9c2b6a5f5c457p-5;
    even = mad(even, square, 0x1.a64cb030e53b1p-5);
    even = mad(even, square, 0x1.8470b6d8f813ep-6);
    even = mad(even, square, -0x1.4b22e85f815bdp-4);
    even = mad(even, square, 0x1.1097325a62ab6p-4);
    even = mad(even, square, -0x1.3198af02c1508p-7);
    even = mad(even, square, -0x1.6bef7a00a3d6p-5);
    even = mad(even, square, 0x1.2ef9b1a879f3dp-4);
    even = mad(even, square, -0x1.5ba43442656cp-4);
    even = mad(even, square, 0x1.9517bb5bd4804p-4);
    even = mad(even, square, -0x1.606e41550e5a4p-3);
    even = mad(even, square, 0x1.1e2deea6b1102p-1);
    return mad(mad(even, value, odd), value, 0x1.058671b52c776p-1);
}

// 1 / gamma(1 + x) = 1 + x P(x), within 3.7e-20.
HELPER double gamma_polynomial(double value)
{
    double square = value * value;
    double odd = -0x1.c91941289dde9p-31;
    odd = mad(odd, square, -0x1.01e52ba80992ap-22);
    odd = mad(odd, square, -0x1.5d2f501f4c4c1p-20);
    odd = mad(odd, square, 0x1.0c7e805fb11dbp-13);
    odd = mad(odd, square, -0x1.317148372f887p-10);
    odd = mad(odd, square, -0x1.3b4af2c887938p-7);
    odd = mad(odd, square, 0x1.5512320b3aaa9p-3);
    odd = mad(odd, square, -0x1.4fcf4026afa36p-1);
    double even = 0x1.93026e33f880bp-26;
    even = mad(even, square, 0x1.3d3ba5a579a87p-20);
    even = mad(even, square, -0x1.512879470b999p-16);
    even = mad(even, square, -0x1.c35fd064b8ea9p-13);
    even = mad(even, square, 0x1.d919c84f1a4b4p-8);
    even = mad(even, square, -0x1.59af103a3d79ap-5);
    even = mad(even, square, -0x1.5815e8fa256c5p-5);
    return mad(mad(even, value, odd), value, 0x1.2788cfc6fb619p-1);
}

// 1 / sqrt(x) = P(x), within 1.6e-05.
HELPER float rsqrt_polynomial(float value)
{
    float sum = 0x1.5388c4p-1f;
    sum = mad(sum, value, -0x1.c2cc3p+0f);
    sum = mad(sum, value, 0x1.0d19f6p+1f);
    return sum;
}

// 1 / sqrt(x) = P(x), within 1.6e-05.
HELPER double rsqrt_polynomial(double value)
{
    double sum = 0x1.5388c82186ee1p-1;
    sum = mad(sum, value, -0x1.c2cc328872e97p+0);
    sum = mad(sum, value, 0x1.0d19f68121d6p+1);
    return sum;
}

// 2^x = 1 + x P(x), within 9.3e-08.
HELPER float native_exp2_polynomial(float value)
{
    float sum = 0x1.5bd97ap-10f;
    sum = mad(sum, value, 0x1.3ce8b2p-7f);
    sum = mad(sum, value, 0x1.c6b6dap-5f);
    sum = mad(sum, value, 0x1.ebf9c2p-3f);
    sum = mad(sum, value, 0x1.62e42ap-1f);
    return sum;
}

// log2(1 + x) = x P(x), within 1.1e-06.
HELPER float native_log2_polynomial(float value)
{
    float sum = 0x1.5f6062p-3f;
    sum = mad(sum, value, -0x1.13c5cap-2f);
    sum = mad(sum, value, 0x1.2ece4ep-2f);
    sum = mad(sum, value, -0x1.6fff76p-2f);
    sum = mad(sum, value, 0x1.ec294ep-2f);
    sum = mad(sum, value, -0x1.71569p-1f);
    sum = mad(sum, value, 0x1.71548ep+0f);
    return sum;
}

// sin(pi x) = x P(x^2), within 2.8e-08.
HELPER float native_sin_polynomial(float value)
{
    float sum = 0x1.466de4p-4f;
    sum = mad(sum, value, -0x1.32e03cp-1f);
    sum = mad(sum, value, 0x1.466ee4p+1f);
    sum = mad(sum, value, -0x1.4abbeep+2f);
    sum = mad(sum, value, 0x1.921fb6p+1f);
    return sum;
}

// cos(pi x) = 1 + x^2 P(x^2), within 5.4e-08.
HELPER float native_cos_polynomial(float value)
{
    float sum = 0x1.c29c0ep-3f;
    sum = mad(sum, value, -0x1.55026ep+0f);
    sum = mad(sum, value, 0x1.03bd9cp+2f);
    sum = mad(sum, value, -0x1.3bd3bp+2f);
    return sum;
}
