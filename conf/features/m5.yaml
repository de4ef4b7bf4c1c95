# No σt.
names: [sigma_theta, sigma_c, wet, stress_ratio, brittleness]
