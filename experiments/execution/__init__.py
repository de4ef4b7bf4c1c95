"""Computing a sweep: the schedule, the workers, a cluster and the cache."""
