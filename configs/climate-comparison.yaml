# Six named climates on the same species and the same random draws.
name: climate-comparison
seed: 1
replicates: 20

# The community starts from random species; the summary skips the rounds in which it settles.
rounds: 1000
record:
  burn_in: 200

# The first scenario is the baseline. What a scenario doesn't set stays at its default:
# amplitude 1.2, period 100 and mean 0.
scenarios:
  calm: {climate.amplitude: 0.6}
  stormy: {climate.amplitude: 1.8}
  fast: {climate.period: 25}
  slow: {climate.period: 400}
  cold: {climate.mean: -0.4}
  hot: {climate.mean: 0.4}
