# No σc/σt.
names: [sigma_theta, sigma_c, sigma_t, wet, stress_ratio]
