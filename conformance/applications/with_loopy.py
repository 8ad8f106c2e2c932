"""Kernels that loopy generates, tiled and with prefetches into local memory."""

import loopy as lp
import numpy as np
import pyopencl as cl


def tiled(domain: str, body: str) -> lp.TranslationUnit:
    kernel = lp.make_kernel(domain, body, lang_version=(2018, 2))
    kernel = lp.split_iname(kernel, "i", 16, outer_tag="g.1", inner_tag="l.1")
    return lp.split_iname(kernel, "j", 16, outer_tag="g.0", inner_tag="l.0")


def check() -> None:
    context = cl.create_some_context()
    queue = cl.CommandQueue(context)
    left, right = np.random.default_rng(1).random((2, 200, 200))

    product = tiled("{[i, j, k]: 0 <= i, j, k < n}", "c[i, j] = sum(k, a[i, k] * b[k, j])")
    product = lp.split_iname(product, "k", 16)
    outer = "i_outer, j_outer, k_outer"
    for name, swept in ("a", "k_inner, i_inner"), ("b", "j_inner, k_inner"):
        product = lp.add_prefetch(
            product, name, swept, fetch_outer_inames=outer, default_tag="l.auto"
        )
    _, (found,) = product.executor(context)(queue, a=left, b=right)
    np.testing.assert_allclose(found, left @ right, 1e-12)

    body = "out[i, j] = u[i, j + 1] + u[i + 2, j + 1] + u[i + 1, j] + u[i + 1, j + 2]"
    _, (found,) = tiled("{[i, j]: 0 <= i, j < n}", body).executor(context)(queue, u=left)
    expected = left[:-2, 1:-1] + left[2:, 1:-1] + left[1:-1, :-2] + left[1:-1, 2:]
    np.testing.assert_allclose(found, expected, 1e-12)
