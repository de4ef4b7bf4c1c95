# The grade of a stretch of tunnel, from four numbers that are known at the design stage.
name: design
stresses: true

grades:
  none:
    spellings: ["no", non, "n", 无]
    meaning: No cracking sounds or thrown rock. Ordinary support is enough.
  light:
    spellings: [weak, slight, low, mild, minor, l, 轻微, 轻, 弱, 轻度]
    meaning: Thin slabs crack and fall from the wall. Work is little disturbed.
  moderate:
    spellings: [medium, m, 中等, 中, 中度]
    meaning: Slabs break with sharp reports and some rock is thrown. Work is disturbed.
  strong:
    spellings: [intense, high, heavy, severe, violent, h, 强烈, 强, 剧烈]
    meaning: Blocks are thrown violently and damage runs deep. People and plant are in danger.

inputs:
  sigma_theta:
    symbol: σθ
    title: maximum tangential stress
    kind: number
    unit: MPa
    limits: [0.1, 1000]
    usual: [2, 300]
    log: true
    rising: true
    role: stress
  sigma_c:
    symbol: σc
    title: uniaxial compressive strength
    kind: number
    unit: MPa
    limits: [1, 1000]
    usual: [15, 350]
    log: true
    role: minor
  sigma_t:
    symbol: σt
    title: tensile strength
    kind: number
    unit: MPa
    limits: [0.01, 100]
    usual: [0.4, 30]
    optional: true
    below: sigma_c
    log: true
    role: minor
  wet:
    symbol: Wet
    title: elastic energy index
    kind: number
    limits: [0.01, 100]
    usual: [0.5, 30]
    optional: true
    log: true
    rising: true
    role: energy

extra: []  # more inputs, by header

derived:
  stress_ratio:
    formula: sigma_theta / sigma_c
    symbol: σθ/σc
    title: stress ratio
    usual: [0.04, 2]
    log: true
    rising: true
    role: stress
  brittleness:
    formula: sigma_c / sigma_t
    symbol: σc/σt
    title: brittleness
    usual: [4, 80]
    log: true
    role: minor

subsets: {}
target: null
rock: [sigma_c, sigma_t, wet]

criteria:  # as tabulated by Dong et al. (2013)
  russenes: {title: Russenes, feature: stress_ratio, cuts: [0.2, 0.3, 0.55]}
  wang: {title: Wang, feature: stress_ratio, cuts: [0.3, 0.5, 0.7]}
  energy_index: {title: Wet rule, feature: wet, cuts: [2, 3.5, 5]}
  brittleness: {title: Brittleness, feature: brittleness, cuts: [40, 26.7, 14.5]}
baseline: energy_index

probes:
  values:
    sigma_c: [60, 110, 170]
    brittleness: [12, 25]
    stress_ratio: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0]
    wet: [1, 2, 3, 4, 5, 6.5, 8, 10]
  inputs:
    sigma_theta: stress_ratio * sigma_c
    sigma_t: sigma_c / brittleness
