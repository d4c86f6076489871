"""The metric that both services keep."""

from prometheus_client import CollectorRegistry, Histogram

SCORE_BUCKETS = (0.0, 0.5, 0.7, 0.74, 0.78, 0.82, 0.86, 0.9, 1.0)


def score_histogram(registry: CollectorRegistry) -> Histogram:
    return Histogram(
        "wilkins_game_score", "Scores of finished games", buckets=SCORE_BUCKETS, registry=registry
    )
