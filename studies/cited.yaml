# yaml-language-server: $schema=../docs/config.schema.json
# `make studies` runs this study, and docs/studies.md describes it.
title: Classical results on regret, checked
about: >-
  This study checks results that the two audited sources cite or build on. Each bound is tried on
  chosen instances, by a search for its worst instance, and against a planted fault.
seed: 2015

experiments:
  # ---- The lower bound ----
  coins:
    section: No learner beats a coin
    about: >-
      Against a fair coin every learner pays nothing on average, while the best fixed point gains
      from the coin's luck. So all three learners have the same mean regret. The search looks for a
      step that does better. No mistake in a learner can break this bound, so the fault is planted
      in the coin.
    learner: [gradient-descent, two-point, one-point]
    loss: random-signs
    dimension: 1
    horizon: [100, 1e3, 1e4]
    replicates: 3000
    claims: [random-signs-floor]
  coins-search:
    section: No learner beats a coin
    learner: {name: gradient-descent, eta: {between: [1e-3, 2]}}
    loss: random-signs
    dimension: 1
    horizon: 1e3
    replicates: 5000
    claims: [random-signs-floor]
  coins-fault:
    section: No learner beats a coin
    learner: gradient-descent
    loss: random-signs
    dimension: 1
    horizon: 1e3
    replicates: 3000
    claims: [random-signs-floor]
    faults: [reused-coin]

  # ---- Moving points ----
  moving-points:
    section: Regret against moving points
    about: >-
      Zinkevich also compares descent with a sequence of points, and charges for the length of
      their path. Here the best point jumps across the ball nine times, or it goes round a square
      five times.
    learner: gradient-descent
    loss:
      - name: runs
        shares: [0.5, 0.5]
        losses: [{name: linear, direction: [1]}, {name: linear, direction: [-1]}]
        repeat: 5
      - name: runs
        shares: [0.25, 0.25, 0.25, 0.25]
        losses:
          - {name: distance, offset: [0.7, 0]}
          - {name: distance, offset: [0, 0.7]}
          - {name: distance, offset: [-0.7, 0]}
          - {name: distance, offset: [0, -0.7]}
        repeat: 5
    dimension: 2
    horizon: [1e4, 1e5, 1e6]
    claims: [tracking-bound]
    faults: [short-steps]
  moving-points-search:
    section: Regret against moving points
    learner: gradient-descent
    loss: any
    dimension: 2
    horizon: 1e5
    claims: [tracking-bound]
    search: {candidates: 2000}

  # ---- Strongly convex losses ----
  strong-gradient:
    section: Strongly convex losses
    about: >-
      Two bowls take turns, so the gradients never die down. The same descent, with the step
      1/(sigma t), sees the gradient, two values or one.
    learner: {name: gradient-descent, step: decaying}
    loss: &two-bowls
      name: cycle
      losses:
        - {name: quadratic, offset: [1, 0]}
        - {name: quadratic, offset: [0, 1]}
    dimension: 2
    horizon: [1e4, 1e5, 1e6, 1e7]
    claims: [logarithmic-bound, logarithmic-rate]
    faults: [overstated-curvature]
  strong-two-point:
    section: Strongly convex losses
    learner: {name: two-point, step: decaying}
    loss: *two-bowls
    dimension: 2
    horizon: [1e2, 1e3, 1e4, 1e5, 1e6]
    replicates: 2048
    claims: [two-point, two-point-rate]
    faults: [wide-exploration, overstated-curvature]
  strong-one-point:
    section: Strongly convex losses
    learner: {name: one-point, step: decaying}
    loss: *two-bowls
    dimension: 2
    horizon: [3e4, 3e5, 1e6, 3e6]
    replicates: 256
    claims: [one-point, one-point-rate]
    faults: [narrow-exploration]
  strong-gradient-search:
    section: Strongly convex losses
    learner: {name: gradient-descent, step: decaying}
    loss: any
    dimension: 2
    horizon: 1e5
    claims: [logarithmic-bound]
    search: {candidates: 1000}
  two-bowls:
    section: Strongly convex losses
    about: This search is given the pattern of two bowls in turn, and chooses only their centres.
    learner: {name: gradient-descent, step: decaying}
    loss:
      name: cycle
      losses:
        - {name: quadratic, offset: {between: [0, 50]}, sigma: 1}
        - {name: quadratic, offset: {between: [-50, 0]}, sigma: 1}
    dimension: 2
    horizon: 1e5
    claims: [logarithmic-bound]
    search: {candidates: 300}
  strong-two-point-search:
    section: Strongly convex losses
    learner: {name: two-point, step: decaying}
    loss: any
    dimension: 2
    horizon: 1e5
    replicates: 128
    claims: [two-point]
    search: {candidates: 4000}
  strong-one-point-search:
    section: Strongly convex losses
    learner: {name: one-point, step: decaying}
    loss: any
    dimension: 2
    horizon: 1e6
    replicates: 64
    claims: [one-point]
    search: {candidates: 2000}

  # ---- The lecture's closing remark ----
  kernel:
    section: Square-root regret from one value a round
    about: >-
      The lecture closes by saying that its rates are not the best possible, and cites Bubeck, Eldan
      and Lee for a regret of order sqrt(T). Their idea is simple in one dimension, and here it
      meets the lecture's learner on a loss with a kink.
    learner: kernel-weights
    loss: &kink {name: distance, offset: 0.3183}
    dimension: 1
    horizon: [1e4, 3e4, 1e5, 3e5, 1e6]
    replicates: 24
    claims: [kernel-bound, {name: kernel-rate, expect: inconclusive}]
  kernel-aligned:
    section: Square-root regret from one value a round
    about: >-
      The regret depends on how far the kink is from the learner's grid, which changes with the
      horizon. Above, that wobble is too large to tell a logarithm from a power. Here the kink is a
      third of a step from the grid at every horizon.
    learner: kernel-weights
    loss: {name: distance, offset: 1/3}
    dimension: 1
    horizon: [1e4, 3e4, 1e5, 2.5e5, 1e6]
    replicates: 24
    claims: [kernel-bound, kernel-rate]
  kernel-rival:
    section: Square-root regret from one value a round
    learner: barrier-ftrl
    loss: *kink
    dimension: 1
    horizon: [1e4, 3e4, 1e5, 3e5, 1e6]
    replicates: 32
    claims: [sharp-bound]
  kernel-search:
    section: Square-root regret from one value a round
    learner: kernel-weights
    loss: any
    dimension: 1
    horizon: 3e4
    replicates: 128
    claims: [kernel-bound]
    search: {candidates: 2000}
  kernel-fault:
    section: Square-root regret from one value a round
    learner: kernel-weights
    loss: distance
    dimension: 1
    horizon: 1e5
    replicates: 64
    claims: [kernel-bound]
    faults: [unweighted-estimate]

  # ---- K arms ----
  hedge:
    section: K arms with full feedback
    about: >-
      Hedge's bound holds on every path, whether the losses are fixed, random or adaptive. The
      faults are planted where one arm is always the best, which a slow learner takes long to see.
    learner: hedge
    loss: {name: fixed, values: [0, 1]}
    dimension: 10
    horizon: [1e3, 1e4, 1e5, 1e6]
    claims: [hedge, feasible-plays]
    faults: [timid-rate, forgetful]
  hedge-coins:
    section: K arms with full feedback
    about: On fair coins no learner gains anything, and the bound is within a small factor of the regret.
    learner: hedge
    loss: coins
    dimension: 10
    horizon: [1e3, 1e4, 1e5]
    claims: [hedge]
  hedge-search:
    section: K arms with full feedback
    learner: hedge
    loss: any
    dimension: 4
    horizon: 1e4
    claims: [hedge]
    search: {candidates: 1500}
  ucb1:
    section: Stochastic arms
    about: The pseudo-regret grows like ln T. Without its confidence term the learner can drop the best arm for good.
    learner: ucb1
    loss: &ten-arms {name: bernoulli, means: [0.3, 0.4, 0.5, 0.5, 0.6, 0.6, 0.6, 0.7, 0.7, 0.7]}
    horizon: [3e4, 1e5, 1e6]
    replicates: 256
    claims: [ucb1, feasible-plays]
    faults: [no-optimism]
  ucb1-search:
    section: Stochastic arms
    learner: ucb1
    loss: any
    dimension: 4
    horizon: 1e5
    replicates: 256
    claims: [ucb1]
    search: {candidates: 1000}
  five-bandits:
    section: Stochastic arms
    about: The learners meet the same coins. Those that are tuned for an adversary pay for it with a regret of order sqrt T.
    learner: [exp3, exp3-ix, tsallis-inf, ucb1, thompson]
    loss: *ten-arms
    horizon: [1e3, 1e4, 1e5, 1e6]
    replicates: 16
    claims: [feasible-plays]
  exp3:
    section: Adversarial arms
    about: All losses are large, which makes the estimates noisiest, and one arm is a little better.
    learner: exp3
    loss: &one-better {name: fixed, values: [0.8, 1, 1, 1]}
    horizon: [1e4, 1e5, 1e6]
    replicates: 128
    claims: [exp3, feasible-plays]
    faults: [unweighted]
  exp3-many-arms:
    section: Adversarial arms
    about: One good arm among up to 10,000.
    learner: exp3
    loss: {name: bernoulli, means: [0.1, 0.9]}
    dimension: [100, 1000, 10000]
    horizon: 2e6
    replicates: 32
    claims: [exp3]
  exp3-search:
    section: Adversarial arms
    learner: exp3
    loss: arms/any
    dimension: 4
    horizon: 1e4
    claims: [exp3]
    search: {candidates: 1500}
  exp3-ix:
    section: Adversarial arms
    learner: exp3-ix
    loss: *one-better
    horizon: [1e4, 1e5, 1e6]
    replicates: 128
    claims: [exp3-ix]
    faults: [unweighted]
  exp3-ix-search:
    section: Adversarial arms
    learner: exp3-ix
    loss: any
    dimension: 4
    horizon: 1e5
    replicates: 256
    claims: [exp3-ix]
    search: {candidates: 1000}
  tsallis-inf:
    section: Adversarial arms
    learner: tsallis-inf
    loss: *one-better
    horizon: [1e4, 3e4, 1e5]
    replicates: 128
    claims: [tsallis-inf]
    faults: [root-weighted]
  tsallis-inf-search:
    section: Adversarial arms
    learner: tsallis-inf
    loss: any
    dimension: 4
    horizon: 1e4
    replicates: 1000
    claims: [tsallis-inf]
    search: {candidates: 1000}

figures:
  coins:
    caption: Against a fair coin, what a learner sees makes no difference.
    experiments: coins
    per: 1/2
    ylim: [0, null]
  strongly-convex:
    caption: Descent on strongly convex losses, by what it sees of them.
    labels: {claim=logarithmic-bound: Bound, claim=two-point: Bound, claim=one-point: Bound}
    panels:
      - {experiments: strong-gradient, title: The gradient}
      - {experiments: strong-two-point, title: Two values}
      - {experiments: strong-one-point, title: One value}
  kernel:
    caption: The kernel learner beside the lecture's, on a loss with a kink.
    experiments: [kernel, kernel-rival]
    panels:
      - {title: Regret and bounds}
      - {bounds: false, per: 1/2, title: Growth}
  convex-searches:
    kind: worst
    width: 5.2
    experiments:
      [coins-search, moving-points-search, strong-gradient-search, two-bowls,
       strong-two-point-search, strong-one-point-search, kernel-search]
  convex-faults:
    kind: faults
    width: 5.2
    experiments:
      [coins-fault, moving-points, strong-gradient, strong-two-point, strong-one-point, kernel-fault]
  arms:
    caption: Four of the K-armed learners, each beside its bound.
    panels:
      - {experiments: ucb1, kind: regret, title: UCB1}
      - {experiments: exp3, kind: regret, title: EXP3}
      - {experiments: exp3-ix, kind: regret, title: EXP3-IX}
      - {experiments: tsallis-inf, kind: regret, title: Tsallis-INF}
  arms-searches:
    kind: worst
    width: 5.2
    experiments: [hedge-search, ucb1-search, exp3-search, exp3-ix-search, tsallis-inf-search]
  arms-faults:
    kind: faults
    experiments: [hedge, ucb1, exp3, exp3-ix, tsallis-inf]
