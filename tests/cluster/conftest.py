from tests.cluster.throwaway import cluster  # noqa: F401
