# The grade of a stretch of tunnel, from four numbers that are known at the design stage.
name: design
stresses: true

grades:
  none:
    spellings: ["no", non, nil, "n", 无, 未发生, kein, keine]
    meaning: No cracking sounds or thrown rock. Ordinary support is enough.
  light:
    spellings: [weak, slight, low, mild, minor, l, 轻微, 轻, 弱, 轻度, 微弱, leicht, schwach]
    meaning: Thin slabs crack and fall from the wall. Work is little disturbed.
  moderate:
    spellings: [medium, m, 中等, 中, 中度, mittel, mäßig]
    meaning: Slabs break with sharp reports and some rock is thrown. Work is disturbed.
  strong:
    spellings: [intense, high, heavy, severe, violent, h, 强烈, 强, 剧烈, 严重, stark]
    beyond: [extremely strong, very strong, extremely intense, very intense, extremely severe,
      very severe, very high, extreme, 极强, 极强烈, 极严重, 特强]
    meaning: Blocks are thrown violently and damage runs deep. People and plant are in danger.

inputs:
  sigma_theta:
    symbol: σθ
    title: maximum tangential stress
    headers: [σθmax, MTS, tangential stress, max tangential stress, hoop stress, max hoop stress,
      maximum hoop stress, circumferential stress, maximum circumferential stress,
      切向应力, 最大切向应力, 切向最大应力, 环向应力, 最大环向应力,
      Tangentialspannung, maximale Tangentialspannung]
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
    headers: [σci, UCS, Rc, compressive strength, unconfined compressive strength,
      抗压强度, 单轴抗压强度, 饱和抗压强度, 饱和单轴抗压强度, 单轴饱和抗压强度,
      Druckfestigkeit, einaxiale Druckfestigkeit, einachsige Druckfestigkeit]
    vague_headers: [Rb, qu]
    kind: number
    unit: MPa
    limits: [1, 1000]
    usual: [15, 350]
    log: true
    falling: true
    role: minor
  sigma_t:
    symbol: σt
    title: tensile strength
    headers: [UTS, BTS, Rt, uniaxial tensile strength, Brazilian tensile strength,
      indirect tensile strength, splitting tensile strength, Brazilian strength, splitting strength,
      抗拉强度, 单轴抗拉强度, 劈裂强度, 劈裂抗拉强度, 巴西劈裂强度, Zugfestigkeit, Spaltzugfestigkeit]
    vague_headers: [tensile, tension, Brazilian, 抗拉, 劈裂]
    kind: number
    unit: MPa
    limits: [0.01, 100]
    usual: [0.4, 30]
    optional: true
    below: sigma_c
    log: true
    falling: true
    role: minor
  wet:
    symbol: Wet
    title: elastic energy index
    headers: [EEI, Wet index, Wet指数, energy index, strain energy index, elastic strain energy index,
      energy storage index, elastic energy storage index, strain energy storage index,
      elastic strain energy storage index, 弹性能量指数, 弹性能指数, 弹性能量指标, 弹性能指标,
      弹性应变能指数, 弹性应变能指标, 弹性应变能量指数, 弹性变形能指数, 弹性变形能指标,
      弹性变形能量指数, 岩爆倾向性指数, 岩爆倾向指数, Energieindex]
    vague_headers: [burst proneness index, rockburst proneness index, rockburst tendency index,
      proneness index, 能量指数, 倾向性指数, 倾向指数]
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
    headers: [SCF, 应力系数]
    # These also stand for k0, for strength over stress, or for the factor of a shape.
    vague_headers: [stress ratio, stress concentration factor, 应力比, 应力集中系数,
      Spannungsverhältnis]
    usual: [0.04, 2]
    log: true
    rising: true
    onset: 0.1  # no published case burst at or below this
    role: stress
  brittleness:
    formula: sigma_c / sigma_t
    symbol: σc/σt
    title: brittleness
    headers: [B1, brittleness ratio, brittleness index, 脆性系数, 脆性指数, 压拉比, Sprödigkeit]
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
