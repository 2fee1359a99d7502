# Which matters more, how far the climate strays or how long it stays there? Spread against autocorrelation.
name: climate-variability
seed: 1
replicates: 20

energy: conserved
scale: 0.25
# Long, so that even the slowest noise shows its whole spread.
rounds: 1200
record:
  burn_in: 200
  collapse_below: 10

# Noise alone, without the cycle.
climate:
  amplitude: 0

sweep:
  vary:
    climate.noise.sd: [0.1, 0.2, 0.3]
    climate.noise.autocorrelation: [0, 0.5, 0.9]
