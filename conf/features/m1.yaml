# All six.
names: [sigma_theta, sigma_c, sigma_t, wet, stress_ratio, brittleness]
