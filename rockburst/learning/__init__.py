"""A member is one learner with its sampler, features and parameters."""
