# yaml-language-server: $schema=docs/config.schema.json
# The four settings at cluster scale: regretlab run config.large.yaml --slurm --out large
title: The four settings at long horizons
seed: 2015
max_core_hours: 200

experiments:
  single-target:
    learner: explore-exploit
    loss: [linear, ramp]
    noise: sign
    dimension: [10, 100, 300]
    horizon: [1e10, 1e11, 1e12, 1e13, 1e14]
    replicates: 200
    claims: [theorem-1, two-thirds-rate]
  varying-loss:
    learner: explore-exploit
    loss: {name: fading, to: 0.1}
    noise: sign
    dimension: 10
    horizon: [1e10, 1e12, 1e14]
    replicates: 200
    claims: [theorem-2]
  drifting-target:
    learner: explore-exploit
    loss: linear
    targets: [{name: rotation, degrees: 20}, {name: jitter, degrees: 5, steps: 1e6}]
    dimension: 30
    horizon: [1e10, 1e12, 1e14]
    replicates: 200
    claims: [theorem-3, variation-corollary]
  lipschitz:
    learner: {name: barrier-ftrl, tuning: lipschitz}
    loss: distance
    dimension: [2, 10]
    horizon: [1e7, 1e8, 1e9]
    replicates: 256
    claims: [lipschitz-bound, sharp-bound]
  smooth:
    learner: {name: barrier-ftrl, tuning: smooth}
    loss: quadratic
    dimension: [2, 10]
    horizon: [1e7, 1e8, 1e9]
    replicates: 256
    claims: [smooth-bound, sharp-bound]
