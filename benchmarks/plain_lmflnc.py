"""LMFLNC as one would first write it: dense float64 NumPy, 100 rounds of alternating AdaGrad.

The benchmarks race against this. It shares no code with the package.
"""

import numpy as np

C, L2, GRAPH, RANK, DECAY = 2, 4, 8, 50, 0.9


def nearest(similarity, k, among):
    masked = np.where(among, similarity, 0)
    np.fill_diagonal(masked, 0)
    indices = np.argsort(-masked, axis=1, kind="stable")[:, :k]
    return indices, np.take_along_axis(masked, indices, axis=1)


def vicus(similarity, k=15, alpha=0.9):
    size = len(similarity)
    error = np.zeros((size, size))
    for i, (indices, scores) in enumerate(zip(*nearest(similarity, k, True), strict=True)):
        members = [*indices[scores > 0], i]
        if len(members) > 1:
            local = similarity[np.ix_(members, members)]
            steps = local / local.sum(axis=1, keepdims=True)
            beta = (1 - alpha) * np.linalg.inv(np.eye(len(members)) - alpha * steps)[-1]
            error[i, members] = [*(-beta[:-1] / (1 - beta[-1])), 1]
    return error.T @ error


def weighted_sums(values, near, divide_by_decayed):
    indices, scores = near
    weights = scores * DECAY ** np.arange(scores.shape[1])
    total = (weights if divide_by_decayed else scores).sum(axis=1, keepdims=True)
    return np.array([w @ values[i] for w, i in zip(weights, indices, strict=True)]) / (
        total + 1e-300
    )


def smooth(links, near_rows, near_columns):
    by_rows = weighted_sums(links, near_rows, False)
    by_columns = weighted_sums(links.T, near_columns, False).T
    return np.maximum(links, (by_rows + by_columns) / 2)


def objective(links, graphs, u, v):
    logits = u @ v.T
    value = ((1 + (C - 1) * links) * np.logaddexp(0, logits) - C * links * logits).sum()
    for graph, vectors in zip(graphs, (u, v), strict=True):
        value += (L2 * (vectors * vectors).sum() + GRAPH * (vectors * (graph @ vectors)).sum()) / 2
    return value


def adagrad(links, graphs, seed, rounds=100, rate=1.0):
    random = np.random.default_rng(seed)
    u, v = (random.normal(0, RANK**-0.5, (size, RANK)) for size in links.shape)
    weights, targets = 1 + (C - 1) * links, C * links
    sum_u, sum_v = np.zeros_like(u), np.zeros_like(v)

    def residual():
        return weights / (1 + np.exp(-u @ v.T)) - targets

    for _ in range(rounds):
        gradient = residual() @ v + L2 * u + GRAPH * (graphs[0] @ u)
        sum_u += gradient**2
        u -= rate * gradient / np.sqrt(sum_u + 1e-12)
        gradient = residual().T @ u + L2 * v + GRAPH * (graphs[1] @ v)
        sum_v += gradient**2
        v -= rate * gradient / np.sqrt(sum_v + 1e-12)
    return u, v


def scores(links, similarities, graphs, seed):
    linked = links.any(axis=1), links.any(axis=0)
    near = [nearest(side, 10, ok) for side, ok in zip(similarities, linked, strict=True)]
    voters = [
        nearest(side, 10, ok[:, None] | ok) for side, ok in zip(similarities, linked, strict=True)
    ]
    u, v = adagrad(smooth(links, *voters), graphs, seed)
    for vectors, ok, neighbours in zip((u, v), linked, near, strict=True):
        borrowed = weighted_sums(vectors, neighbours, True)
        borrowed[neighbours[1][:, 0] == 0] = vectors[ok].mean(axis=0)
        vectors[~ok] = borrowed[~ok]
    return 1 / (1 + np.exp(-u @ v.T))
