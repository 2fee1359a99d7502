# Does evolution rescue a warming community? Random arrivals against descent, at five rates.
name: evolutionary-rescue
seed: 1
replicates: 12

scale: 0.25
rounds: 400
record:
  burn_in: 100

climate:
  amplitude: 0.6
  period: 50

# Both get the same number of arrivals. Under descent, nine in ten are the daughters of living
# species, sometimes with another trait, size or diet.
scenarios:
  random arrivals: {}
  descent: {descent.share: 0.9}

sweep:
  vary:
    # By the last round these have added 0 to 1.6. The watering hole is dry beyond 1.
    climate.trend: [0, 0.002, 0.003, 0.0035, 0.004]
