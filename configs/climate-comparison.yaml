# Six named climates on the same species and the same random draws.
name: climate-comparison
seed: 1
replicates: 20

# The community starts from random species; the summary skips the rounds in which it fills up.
rounds: 500
record:
  burn_in: 100

climate:
  amplitude: 0.9
  period: 100

# The first scenario is the baseline. Each of the others changes one thing about it.
scenarios:
  calm: {}
  stormy: {climate.amplitude: 1.8}
  fast: {climate.period: 25}
  slow: {climate.period: 400}
  cold: {climate.mean: -0.4}
  hot: {climate.mean: 0.4}
