# No σθ.
names: [sigma_c, sigma_t, wet, stress_ratio, brittleness]
