# yaml-language-server: $schema=docs/config.schema.json
# The shipped study. docs/config.md explains every key, and `regretlab list` every name.
title: Two sources on bandit regret, checked statement by statement
about: >-
  This study simulates the settings of Zhang, Yang, Jin and Zhou, "Online Bandit Learning for a
  Special Class of Non-convex Losses" (AAAI 2015), and of Haipeng Luo's Lecture 18, "Bandit Convex
  Optimization". It tests their theorems, the lemmas behind them, and five side remarks on which no
  theorem depends. The paper gives no proof of its Theorem 3, so only that statement is tested.
seed: 2015
plugins: []
notebooks:
  - notebooks/1-inspect-the-results.ipynb
  - notebooks/2-the-papers-three-settings.ipynb
  - notebooks/3-lipschitz-against-smooth.ipynb
  - notebooks/4-test-your-own-conjecture.ipynb

experiments:
  # ---- The four settings ----
  single-target:
    section: One target, one loss
    about: >-
      The learner of Zhang, Yang, Jin and Zhou (AAAI 2015) plays a unit vector x and sees only a
      noisy value of f(u . x), for an unknown target u and an unknown non-increasing f. Their first
      theorem keeps u and f fixed. The linear loss is convex; the ramp and the sigmoid are not.
    learner: explore-exploit
    loss: [linear, ramp, sigmoid]
    noise: [none, sign]
    dimension: [2, 10]
    horizon: [1e6, 1e7, 1e8, 1e9]
    replicates: 32
    claims: [theorem-1, two-thirds-rate]
  dimensions:
    section: One target, one loss
    learner: explore-exploit
    loss: linear
    dimension: [2, 10, 30, 100]
    horizon: [1e6, 1e7, 1e8, 1e9, 1e10]
    replicates: 32
    claims: [theorem-1]
  varying-loss:
    section: One target, changing losses
    about: >-
      The second theorem lets f change from round to round, and pays with the smallest gamma. Here
      the loss switches among three shapes a hundred times over, or fades to a quarter of its scale.
    learner: explore-exploit
    loss:
      - {name: runs, shares: [0.5, 0.25, 0.25], losses: [linear, ramp, sigmoid], repeat: 100}
      - {name: fading, to: 0.25}
    noise: sign
    dimension: 3
    horizon: [1e6, 1e7, 1e8, 1e9, 1e10]
    replicates: 32
    claims: [theorem-2]
  drifting-target:
    section: A drifting target
    about: >-
      The third theorem lets u move: by one late switch, by a slow rotation, or by jitter. Each
      schedule's rho, V and sum of a_t are exact, and the best fixed point is bracketed.
    learner: explore-exploit
    loss: linear
    targets:
      - {name: switch, share: 0.05}
      - {name: rotation, degrees: 20}
      - {name: jitter, degrees: 5}
    dimension: 3
    horizon: [1e6, 1e7, 1e8, 1e9]
    replicates: 32
    claims: [theorem-3, variation-corollary, variation-inequality, variation-inequality-sharp]
  variation:
    section: A drifting target
    about: >-
      To see where the T^(2/3) rate ends, the target turns by a right angle for the last
      0.2 T^a rounds, so that V grows like T^a. One point between the two targets is perfect for
      the ramp loss on both, which makes the comparator exact.
    learner: explore-exploit
    loss: ramp
    targets:
      - {name: switch, share: 0.2, exponent: 0}
      - {name: switch, share: 0.2, exponent: 1/6}
      - {name: switch, share: 0.2, exponent: 1/3}
      - {name: switch, share: 0.2, exponent: 1/2}
      - {name: switch, share: 0.2, exponent: 2/3}
      - {name: switch, share: 0.2, exponent: 5/6}
      - {name: switch, share: 0.2, exponent: 1}
    dimension: 3
    horizon: [1e7, 1e8, 1e9]
    replicates: 32
    claims: [theorem-3, variation-corollary, two-thirds-rate]
  lipschitz:
    section: Lipschitz against smooth
    about: >-
      Luo's lecture 18 treats bandit convex optimisation: follow the leader regularised by a
      barrier, and play on a Dikin ellipsoid of radius delta around it. The best delta, and so the
      rate, depends on whether the loss is Lipschitz, smooth or linear. The lecture gives only
      orders; the constants here are its own five terms added up.
    learner: {name: barrier-ftrl, tuning: lipschitz}
    loss: distance
    dimension: 2
    horizon: [1e5, 1e6, 1e7, 3e7]
    replicates: 32
    claims: [lipschitz-bound, sharp-bound, bco-rate]
  smooth:
    section: Lipschitz against smooth
    learner: {name: barrier-ftrl, tuning: smooth}
    loss: quadratic
    dimension: 2
    horizon: [1e5, 1e6, 1e7, 3e7]
    replicates: 32
    claims: [smooth-bound, sharp-bound, bco-rate]
  linear:
    section: Lipschitz against smooth
    learner: {name: barrier-ftrl, tuning: linear}
    loss: linear
    dimension: 2
    horizon: [1e4, 1e5, 1e6, 1e7]
    replicates: 128
    claims: [linear-bound, bco-rate]
  smooth-tuning-on-distance:
    section: Lipschitz against smooth
    about: >-
      Each tuning is also tried on the other's loss. The distance has no beta, so the smooth tuning
      borrows the quadratic's.
    learner: {name: barrier-ftrl, tuning: smooth, beta: 1.384}
    loss: distance
    dimension: 2
    horizon: [1e5, 1e6, 1e7]
    replicates: 32
    claims: [{name: smooth-bound, expect: not-applicable}, sharp-bound]
  lipschitz-tuning-on-quadratic:
    section: Lipschitz against smooth
    learner: {name: barrier-ftrl, tuning: lipschitz}
    loss: quadratic
    dimension: 2
    horizon: [1e5, 1e6, 1e7]
    replicates: 32
    claims: [sharp-bound]

  # ---- Searching for worse instances ----
  worst-single-target:
    section: The worst instances that a search finds
    about: >-
      The instances above were chosen in advance, but a theorem speaks of all. So each of the six main
      bounds gets a short search for the instance on which it does worst, among those that meet its
      assumptions. That instance is then judged on fresh random numbers.
    learner: explore-exploit
    loss: any
    noise: sign
    dimension: {between: [2, 10]}
    horizon: 1e9
    claims: [theorem-1, theorem-2]
    search: {candidates: 4000}
  worst-drifting-target:
    section: The worst instances that a search finds
    learner: explore-exploit
    loss: any
    targets: any
    dimension: {between: [2, 10]}
    horizon: 1e9
    claims: [theorem-3]
    search: {candidates: 4000}
  worst-lipschitz:
    section: The worst instances that a search finds
    learner: {name: barrier-ftrl, tuning: lipschitz}
    loss: any
    dimension: 2
    horizon: 1e7
    claims: [lipschitz-bound]
    search: {candidates: 1500}
  worst-smooth:
    section: The worst instances that a search finds
    learner: {name: barrier-ftrl, tuning: smooth}
    loss: any
    dimension: 2
    horizon: 1e6
    claims: [smooth-bound]
    search: {candidates: 6000}
  worst-linear:
    section: The worst instances that a search finds
    learner: {name: barrier-ftrl, tuning: linear}
    loss: any
    dimension: 2
    horizon: 1e6
    claims: [linear-bound]
    search: {candidates: 6000}

  # ---- The proofs, step by step ----
  paper-proof:
    section: The paper's proof
    about: >-
      Each step is checked on the simulated paths themselves. The checks rebuild the sum S_t from
      the plays and the feedback, and never read the learner's own state.
    learner: explore-exploit
    loss: [linear, ramp]
    noise: sign
    dimension: [1, 3, 10]
    horizon: 1e8
    replicates: 64
    claims:
      [feasible-plays, update-rule, density, proposition-1, exploration-count, decomposition,
       lemma-1, lemma-2]
  paper-proof-varying-loss:
    section: The paper's proof
    learner: explore-exploit
    loss: {name: runs, shares: [0.5, 0.5], losses: [linear, ramp], repeat: 50}
    noise: uniform
    dimension: 3
    horizon: 1e8
    replicates: 64
    claims: [proposition-2, lemma-1, lemma-3]
    draw: false
  lecture-proof:
    section: The lecture's proof
    about: >-
      Two notes have no verdict. The lecture prints its Lipschitz rate with the powers of nu and T
      inside the square root; they belong outside. Its terms A1 to A4 evaluate f outside the body,
      as the checks here do too; the proof of sharp-bound does not.
    learner: barrier-ftrl
    loss: [distance, quadratic]
    dimension: 2
    horizon: 1e6
    replicates: 32
    claims: [feasible-plays, smoothing-gradient, dikin-step, ftrl-bound, five-terms]
  lecture-proof-random:
    section: The lecture's proof
    about: >-
      The same steps hold when each round's loss is drawn at random and the learner sees one random
      bit. The five terms then add up to the regret against a point that is fixed in advance.
    learner: barrier-ftrl
    loss: {name: draws, losses: [distance, {name: quadratic, offset: [-0.3, 0.9]}]}
    noise: sign
    dimension: 2
    horizon: 2e5
    replicates: 32
    claims: [feasible-plays, dikin-step, ftrl-bound, five-terms]
    draw: false

  # ---- Where the sources are wrong ----
  counter-example:
    section: Side remarks under test
    about: >-
      The paper remarks that Theorem 3 extends to changing losses; no theorem depends on that. But
      the learner follows the mean of the targets weighted by gamma. Here the usual target comes with
      a faint loss and its rare opposite with a strong one, which draws the learner to the wrong side.
    learner: explore-exploit
    loss:
      name: runs
      shares: [0.935, 0.065]
      losses: [{name: dead-zone, width: 0.5}, {name: ramp, width: 0.5, scale: 0.5}]
      repeat: 1000
    targets: {name: runs, shares: [0.935, 0.065], vectors: [[1], [-1]], repeat: 1000}
    dimension: 12
    horizon: [1e12, 3e12, 3e13]
    replicates: 2
    confidence: {delta: 1e-6, tau: 1e-6}
    claims:
      - {name: theorem-3-varying-loss, expect: violated}
      - {name: theorem-3-weighted, expect: vacuous}
  weighted-drift:
    section: Side remarks under test
    learner: explore-exploit
    loss: {name: runs, shares: [0.97, 0.03], losses: [linear, ramp], repeat: 100}
    targets: {name: runs, shares: [0.97, 0.03], vectors: [[1, 0], [0, 1]], repeat: 100}
    dimension: 3
    horizon: [1e7, 1e8, 1e9]
    replicates: 32
    claims: [theorem-3-weighted]
  root-t:
    section: Side remarks under test
    about: >-
      The paper cites a T^(2/3) lower bound for learners that ignore their exploitation rounds, just
      after its fixed-target theorem. That bound is for harder adversaries; the reading tested here
      applies it to a fixed target. Square-root regret on the sphere is known for linear rewards
      (Rusmevichientong and Tsitsiklis, 2010).
    learner: {name: explore-exploit, alpha: 1/2}
    loss: linear
    dimension: 3
    horizon: [1e7, 1e8, 1e9, 1e10, 1e11]
    replicates: 1024
    claims: [{name: two-thirds-barrier, expect: violated}, root-t-bound, root-t-bound-whp]
  gamma:
    section: Side remarks under test
    about: >-
      The paper expects gamma to be polynomial in 1/d in general. No finite computation refutes
      that, so the claim is read with a fixed, generous degree; the dead zone's gamma is
      exponentially small by a two-line proof.
    learner: explore-exploit
    loss: [linear, ramp, sigmoid, dead-zone]
    dimension: [2, 3, 5, 10, 20, 30, 50, 100, 300, 1000]
    horizon: 1
    simulate: false
    claims: [{name: polynomial-gamma, expect: violated}, gamma-ceiling]
  footnote:
    section: Side remarks under test
    about: Footnote 2 is tried on the targets u, -u, u, u, and so on.
    learner: explore-exploit
    loss: linear
    targets: early-reversal
    dimension: 3
    horizon: 1e6
    simulate: false
    claims: [{name: footnote-2, expect: violated}, mean-length-identity]
  quarter-turn:
    section: Side remarks under test
    about: >-
      The lecture states its Lemma 1 for any invertible M, and uses it only for a symmetric one.
    learner: barrier-ftrl
    loss: quadratic
    dimension: 2
    horizon: 1e5
    simulate: false
    claims:
      [{name: smoothing-gradient-asymmetric, expect: violated}, smoothing-gradient-transposed]

  # ---- Sharper results ----
  exploration-exponent:
    section: Sharper results for the same learner
    about: >-
      With eta = T^(-alpha), exploring costs T^(1 - alpha) and the error of the estimate about
      T^alpha ln T; the logarithm lifts the fitted power a little. The paper's alpha = 1/3 remains the default. An upper and a lower bound pin the
      regret from both sides.
    learner:
      - {name: explore-exploit, alpha: 1/3}
      - {name: explore-exploit, alpha: 5/12}
      - {name: explore-exploit, alpha: 1/2}
      - {name: explore-exploit, alpha: 7/12}
      - {name: explore-exploit, alpha: 2/3}
    loss: linear
    dimension: 3
    horizon: [1e7, 1e8, 1e9, 1e10]
    replicates: 64
    claims: [root-t-bound, exploration-floor]
  alignment:
    section: Sharper results for the same learner
    learner: explore-exploit
    loss: linear
    dimension: [10, 30]
    horizon: 1e6
    replicates: 20000
    claims: [alignment-law]
    draw: false

  # ---- Planted faults ----
  faults-one-target:
    section: Can the checks fail?
    about: >-
      Each fault is planted alone and run through the same engine, random numbers and claims as the
      right learner.
    learner: explore-exploit
    loss: linear
    dimension: 3
    horizon: [1e6, 1e7]
    replicates: 64
    claims:
      [theorem-1, two-thirds-rate, feasible-plays, update-rule, density, proposition-1,
       exploration-count, decomposition, lemma-1, lemma-2, exploration-floor]
    faults:
      [flipped-sign, never-learns, unnormalised-answer, unnormalised-direction, halved-exploration,
       wrong-exploration-exponent, cube-directions, positive-directions, biased-feedback, gamma-off,
       range-understated, small-exponent]
  faults-every-round:
    section: Can the checks fail?
    learner: explore-exploit
    loss: linear
    dimension: 2
    horizon: 4e6
    replicates: 32
    claims: [theorem-1, feasible-plays, update-rule, proposition-1, decomposition, lemma-2]
    faults: [update-on-exploitation]
  faults-varying-loss:
    section: Can the checks fail?
    learner: explore-exploit
    loss: {name: runs, shares: [0.5, 0.5], losses: [linear, ramp], repeat: 50}
    dimension: 3
    horizon: 1e8
    replicates: 32
    claims: [theorem-2, proposition-2, lemma-3]
    faults: [flipped-sign, gamma-off]
  faults-drift:
    section: Can the checks fail?
    learner: explore-exploit
    loss: linear
    targets: {name: switch, share: 0.05}
    dimension: 3
    horizon: 1e8
    replicates: 32
    claims: [theorem-3, variation-inequality]
    faults: [flipped-sign, variation-without-squares]
  faults-convex:
    section: Can the checks fail?
    learner: {name: barrier-ftrl, tuning: smooth}
    loss: {name: quadratic, offset: 1}
    dimension: 2
    horizon: 1e6
    replicates: 16
    claims: [smooth-bound, feasible-plays, smoothing-gradient, dikin-step, ftrl-bound, five-terms]
    faults:
      [ascent, never-moves, swapped-in-play, swapped-in-estimator, swapped-in-both,
       missing-dimension, tripled-learning-rate, ball-directions]
  faults-box:
    section: Can the checks fail?
    about: >-
      The lecture's proof is also audited in the box, where two losses take turns near a corner and
      the feedback is one random bit.
    learner: {name: barrier-ftrl, tuning: smooth}
    body: box
    loss:
      name: cycle
      losses: [{name: quadratic, offset: [1, 1]}, {name: quadratic, offset: [1, 0.4]}]
    noise: sign
    dimension: 2
    horizon: 1e5
    replicates: 32
    claims: [feasible-plays, smoothing-gradient, dikin-step, ftrl-bound, five-terms]
    faults: [ascent, never-moves, swapped-in-play, swapped-in-estimator]

  # ---- The other learners and bodies ----
  net:
    section: Algorithm 1 against its alternatives
    about: >-
      The paper argues that running EXP3 on a net of the sphere costs exponentially in d. The net
      here is the one that makes EXP3's bound smallest, with the target as far from it as can be.
    learner: exp3
    loss: linear
    dimension: [2, 3, 4, 6, 8, 10]
    horizon: 3e6
    replicates: 4
    claims: [exp3]
  against-net:
    section: Algorithm 1 against its alternatives
    learner: explore-exploit
    loss: linear
    dimension: [2, 3, 4, 6, 8, 10]
    horizon: 3e6
    replicates: 32
    claims: [root-t-bound]
  doubling:
    section: Algorithm 1 against its alternatives
    about: The doubling trick restarts the learner on epochs of 1, 2, 4, ... rounds.
    learner: doubling
    loss: linear
    dimension: 2
    horizon: [1e6, 1e7, 1e8, 1e9]
    replicates: 32
    claims: [doubling]
  dikin:
    section: Dikin ellipsoids against spheres
    about: >-
      The lecture prefers ellipsoids that flatten near the boundary to the spheres of Flaxman, Kalai
      and McMahan, which must keep their distance from it. Both learners get their own tuning, with
      the best point inside the ball and on its boundary.
    learner: barrier-ftrl
    loss: [{name: distance, offset: 0.5}, {name: distance, offset: 1}]
    dimension: 2
    horizon: [1e4, 1e5, 1e6, 1e7]
    replicates: 16
    claims: [sharp-bound]
  spheres:
    section: Dikin ellipsoids against spheres
    learner: one-point
    loss: [{name: distance, offset: 0.5}, {name: distance, offset: 1}]
    dimension: 2
    horizon: [1e4, 1e5, 1e6, 1e7]
    replicates: 16
    claims: [one-point]
  gradient:
    section: The price of feedback, delta and dimension
    about: The same descent on the same loss sees the gradient, two values, or one.
    learner: gradient-descent
    loss: {name: distance, offset: 0.5}
    dimension: 2
    horizon: [1e4, 1e5, 1e6, 1e7]
    replicates: 1
    claims: [gradient-descent]
  two-values:
    section: The price of feedback, delta and dimension
    learner: two-point
    loss: {name: distance, offset: 0.5}
    dimension: 2
    horizon: [1e4, 1e5, 1e6, 1e7]
    replicates: 16
    claims: [two-point]
  delta:
    section: The price of feedback, delta and dimension
    about: >-
      A small delta makes the estimates noisy and a large one biases them. The lecture's choice
      minimises its bound, which need not minimise the regret.
    learner:
      - barrier-ftrl
      - {name: barrier-ftrl, delta: 0.01}
      - {name: barrier-ftrl, delta: 0.02}
      - {name: barrier-ftrl, delta: 0.04}
      - {name: barrier-ftrl, delta: 0.07}
      - {name: barrier-ftrl, delta: 0.25}
      - {name: barrier-ftrl, delta: 0.5}
      - {name: barrier-ftrl, delta: 1}
    loss: distance
    dimension: 2
    horizon: 1e6
    replicates: 16
    claims: [sharp-bound, {name: lipschitz-bound, expect: vacuous}]
  convex-dimension:
    section: The price of feedback, delta and dimension
    learner: {name: barrier-ftrl, tuning: smooth}
    loss: quadratic
    dimension: [1, 2, 4, 8, 16]
    horizon: 1e6
    replicates: 16
    claims: [sharp-bound, {name: smooth-bound, expect: vacuous}]
  ball-and-box:
    section: Other bodies, and losses that change
    about: >-
      A linear loss presses the learner against the boundary, where the barrier has to keep every
      play feasible. The polytope is a pentagon.
    learner: [{name: barrier-ftrl, tuning: linear}, scrible]
    body: [ball, box]
    loss: {name: linear, direction: [1, 0.5]}
    dimension: 2
    horizon: [1e4, 1e5, 1e6]
    replicates: 16
    claims: [linear-bound, feasible-plays]
  facets:
    section: Other bodies, and losses that change
    learner: [{name: barrier-ftrl, tuning: linear}, scrible]
    body:
      - simplex
      - {name: polytope, A: [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1]], b: [1, 1, 1, 1, 1.2]}
    loss: {name: linear, direction: [1, 0.5]}
    dimension: 2
    horizon: [3e4, 1e5, 1e6]
    replicates: 8
    claims: [linear-bound, feasible-plays]
  changing-losses:
    section: Other bodies, and losses that change
    about: >-
      With a schedule of losses, the best fixed point is solved by cutting planes, which
      certify their own error.
    learner: barrier-ftrl
    body: [ball, box]
    loss:
      name: runs
      shares: [0.5, 0.3, 0.2]
      losses:
        - {name: distance, offset: [0.8, 0]}
        - {name: quadratic, offset: [0.5, 0.7]}
        - {name: linear, direction: [1, 1]}
      repeat: 100
    dimension: 2
    horizon: [1e5, 1e6, 1e7]
    replicates: 16
    claims: [sharp-bound, feasible-plays]
  lipschitz-noisy:
    section: The lecture's bounds on changing, random and noisy losses
    about: >-
      Two losses take turns, or one of them is drawn at random in each round. The learner sees only
      one random bit, whose mean is the loss. The two losses pull in similar directions, because a
      bound says something only where staying at the centre costs more than it allows.
    learner: {name: barrier-ftrl, tuning: lipschitz}
    loss:
      - name: cycle
        losses: &cones [{name: distance, offset: 1}, {name: distance, offset: [0.95, 0.3]}]
      - {name: draws, losses: *cones}
    noise: sign
    dimension: 2
    horizon: [3e5, 3e6, 5e6]
    replicates: 16
    claims: [lipschitz-bound, sharp-bound]
  smooth-noisy:
    section: The lecture's bounds on changing, random and noisy losses
    learner: {name: barrier-ftrl, tuning: smooth}
    loss:
      - name: cycle
        losses: &bowls [{name: quadratic, offset: 1}, {name: quadratic, offset: [0.8, 0.6]}]
      - {name: draws, losses: *bowls}
    noise: sign
    dimension: 2
    horizon: [3e5, 2e6, 4e6]
    replicates: 16
    claims: [smooth-bound, sharp-bound]
  linear-noisy:
    section: The lecture's bounds on changing, random and noisy losses
    learner: {name: barrier-ftrl, tuning: linear}
    loss:
      - {name: cycle, losses: &planes [linear, {name: linear, direction: [-0.3, 1]}]}
      - {name: draws, losses: *planes}
    noise: sign
    dimension: 2
    horizon: [1e5, 3e5, 1e6]
    replicates: 16
    claims: [linear-bound]
  noisy-descent:
    section: The lecture's bounds on changing, random and noisy losses
    about: >-
      Descent in the box sees one random bit of each coordinate of the gradient. The loss is
      strongly convex, so the step 1/(sigma t) turns a regret of order T^(1/2) into one of order
      ln T.
    learner: [gradient-descent, {name: gradient-descent, step: decaying}]
    body: box
    loss: {name: quadratic, sigma: 2, offset: [0.5, 0.3]}
    noise: sign
    dimension: 2
    horizon: [1e3, 1e4, 1e5, 1e6]
    replicates: 128
    claims: [noisy-gradient-descent]
  classification:
    section: The paper's application
    about: >-
      Online classification with the ramp loss: each target is an example's features times its
      label, at unit length. The data are the Breast Cancer Wisconsin (Diagnostic) set of Wolberg,
      Mangasarian and Street (UCI Machine Learning Repository, CC BY 4.0),
      standardised and cycled in order. The rate is an online error on repeated examples, not a
      test error. Real examples lie far from their mean, so the drift term is linear in T.
    learner: explore-exploit
    loss: ramp
    targets: {name: breast-cancer, steps: 56900}
    horizon: [1e3, 1e4, 1e5, 1e6, 1e7, 1e8]
    replicates: 16
    claims: [{name: theorem-3, expect: vacuous}]

figures:
  overview:
    caption: The four settings, each with its theorem's bound.
    labels:
      theorem-1: Bound
      theorem-2: Bound
      theorem-3: Bound
      lipschitz-bound: Bound
      smooth-bound: Bound
      experiment=lipschitz: Barrier FTRL, Lipschitz loss
      experiment=smooth: Barrier FTRL, smooth loss
    height: 2.3
    colours: {experiment=lipschitz: C1, experiment=smooth: C2}
    panels:
      - {experiments: dimensions, where: {dimension: 2}, title: One target}
      - {experiments: varying-loss, where: {loss: runs}, title: Changing losses}
      - experiments: drifting-target
        where: {targets: rotation}
        claim: theorem-3
        title: A drifting target
      - {experiments: [lipschitz, smooth], title: Convex losses}
  single-target:
    caption: The bound of Theorem 1 grows with the dimension, and the regret hardly does.
    experiments: dimensions
    ylim: [5e3, 1e11]
    panels:
      - {where: {dimension: 2}, title: '$d = 2$'}
      - {where: {dimension: 100}, title: '$d = 100$'}
      - {where: {horizon: 1e10}, x: dimension, title: '$T = 10^{10}$'}
  losses-and-noise:
    caption: What it costs to see only one bit a round, at d = 10. Each panel has its own scale.
    experiments: single-target
    bounds: false
    per: 2/3
    panels:
      - {where: {dimension: 10, loss: linear}, title: Linear loss}
      - {where: {dimension: 10, loss: ramp}, title: Ramp loss}
      - {where: {dimension: 10, loss: sigmoid}, title: Sigmoid loss}
  varying-loss:
    caption: One target, with a loss that changes.
    experiments: varying-loss
    by: loss
  drifting-target:
    caption: Three kinds of small drift cost almost the same.
    experiments: drifting-target
    by: targets
    claim: theorem-3
  variation:
    caption: The regret keeps its rate until the variation outgrows the regret.
    experiments: variation
    panels:
      - {where: {horizon: 1e9}, x: V, title: 'Regret at $T = 10^9$'}
      - {kind: exponents, x: targets.exponent, guides: 2/3, title: Its growth}
  convex-bounds:
    caption: Each of the lecture's tunings on its own kind of loss.
    labels:
      lipschitz-bound: The lecture's bound
      smooth-bound: The lecture's bound
      linear-bound: The lecture's bound
    panels:
      - {experiments: lipschitz, title: Lipschitz loss}
      - {experiments: smooth, title: Smooth loss}
      - {experiments: linear, title: Linear loss}
  worst:
    kind: worst
    experiments:
      [worst-single-target, worst-drifting-target, worst-lipschitz, worst-smooth, worst-linear,
       single-target, varying-loss, drifting-target, lipschitz, smooth, linear]
  worst-for-theorem-3: {kind: instance, experiments: worst-drifting-target}
  convex-rates:
    experiments: [lipschitz, smooth, linear]
    bounds: false
    guides: [3/4, 2/3, 1/2]
    labels:
      experiment=lipschitz: Lipschitz loss
      experiment=smooth: Smooth loss
      experiment=linear: Linear loss
  swapped-tunings:
    caption: Each tuning wins on the loss that it is meant for.
    bounds: false
    panels:
      - experiments: [lipschitz, smooth-tuning-on-distance]
        title: Distance loss, which is not smooth
        labels: {smooth-tuning-on-distance: Smooth tuning}
      - {experiments: [lipschitz-tuning-on-quadratic, smooth], title: Quadratic loss}
  paper-proof: {kind: proof, experiments: paper-proof, where: {dimension: 10}}
  lecture-proof:
    caption: A1 to A5 are the five terms into which the lecture splits the regret.
    experiments: lecture-proof
    panels:
      - {kind: proof, title: The slack of each step}
      - {kind: split, title: The parts of the regret}
  counter-example:
    kind: share
    experiments: counter-example
    claim: theorem-3-varying-loss
    labels: {theorem-3-varying-loss: Claimed bound}
    colours: {theorem-3-varying-loss: '#D55E00'}
    ylim: [0.35, 1.5]
  weighted-drift:
    caption: The corrected bound, where the target and the loss change together.
    experiments: weighted-drift
  root-t:
    caption: With less exploration, the same learner's regret grows more slowly than the barrier allows.
    panels:
      - {experiments: root-t, title: '$\alpha = 1/2$'}
      - {experiments: root-t, bounds: false, per: 2/3, title: Against the barrier, ylim: [0, null]}
      - kind: exponents
        experiments: exploration-exponent
        bounds: false
        guides: [1/2, 2/3]
        title: 'Other values of $\alpha$'
  gamma: {kind: gamma, experiments: gamma}
  faults-sphere:
    kind: faults
    experiments: [faults-one-target, faults-every-round, faults-varying-loss, faults-drift]
    width: 5.2
  faults-convex: {kind: faults, experiments: [faults-convex, faults-box]}
  net: {experiments: [against-net, net], x: dimension}
  doubling:
    experiments: [dimensions, doubling]
    where: {dimension: 2, horizon: [1e6, 1e7, 1e8, 1e9]}
  ellipsoids-and-spheres:
    caption: Ellipsoids pay off only where the best point is on the boundary.
    experiments: [dikin, spheres]
    by: loss.offset
    bounds: false
    per: 3/4
    labels: {loss.offset=0.5: Best point inside, loss.offset=1: Best point on the boundary}
  plays:
    kind: ellipsoids
    experiments: [dikin, spheres]
    where: {loss.offset: 1, horizon: 1e4}
    by: learner
    width: 5.2
  feedback:
    caption: The same descent on the same loss, by what it sees of it.
    where: {loss.offset: 0.5}
    ylim: [50, 1e7]
    labels: {claim=gradient-descent: Bound, claim=two-point: Bound, claim=one-point: Bound}
    panels:
      - {experiments: gradient, title: The gradient}
      - {experiments: two-values, title: Two values}
      - {experiments: spheres, title: One value}
  delta: {experiments: delta, x: delta}
  convex-dimension: {experiments: convex-dimension}
  bodies:
    caption: Two learners on a linear loss, in four bodies.
    experiments: [ball-and-box, facets]
    by: body
    bounds: false
    per: 1/2
    labels: {polytope: Pentagon}
  changing-losses:
    caption: Three convex losses in turn.
    experiments: changing-losses
    by: body
  noisy-bounds:
    caption: The lecture's bounds where the loss changes on every round and the feedback is one bit.
    labels:
      cycle: In turn
      draws: At random
      lipschitz-bound: The lecture's bound
      smooth-bound: The lecture's bound
      linear-bound: The lecture's bound
    panels:
      - {experiments: lipschitz-noisy, title: Lipschitz losses}
      - {experiments: smooth-noisy, title: Smooth losses}
      - {experiments: linear-noisy, title: Linear losses}
  noisy-descent:
    caption: On a strongly convex loss, a decaying step makes the regret logarithmic.
    experiments: noisy-descent
    labels: {learner.step=fixed: Fixed step, learner.step=decaying: 'Step $1/(\sigma t)$'}
  classification:
    caption: On real examples the learner classifies well, but Theorem 3 says nothing.
    experiments: classification
    panels:
      - {kind: errors, title: Mistakes}
      - {title: Regret}
