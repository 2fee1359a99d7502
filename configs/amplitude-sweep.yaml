# How the community responds as the climate swings further, at three speeds.
name: amplitude-sweep
seed: 1
replicates: 12

# Half the default community, for half the time per run.
scale: 0.5
rounds: 800
record:
  burn_in: 200
  every: 2

sweep:
  vary:
    climate.amplitude: {from: 0, to: 2.4, step: 0.4}
    climate.period: [25, 50, 200]
