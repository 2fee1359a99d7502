# Six named climates on the same species and the same random draws.
name: climate-comparison
seed: 1
replicates: 20

# All food comes from plants or arrivals, so the community settles.
energy: conserved

# The community starts from random species; the summary skips the rounds in which it fills up.
# The other 400 rounds hold whole cycles of every period below, so all climates but `stormy` swing equally far.
rounds: 500
record:
  burn_in: 100

climate:
  amplitude: 0.7
  period: 100

# The first scenario is the baseline. Each of the others changes one thing about it.
scenarios:
  calm: {}
  stormy: {climate.amplitude: 1.2}
  fast: {climate.period: 25}
  slow: {climate.period: 200}
  cold: {climate.mean: -0.3}
  hot: {climate.mean: 0.3}
