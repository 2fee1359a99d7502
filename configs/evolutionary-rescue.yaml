# Does evolution rescue a warming community? Random arrivals against descent, under five trends.
name: evolutionary-rescue
seed: 1
replicates: 12

# Under free energy, descent would only find the species that need no food.
energy: conserved
scale: 0.25
rounds: 400
record:
  burn_in: 100
  collapse_below: 10

climate:
  amplitude: 0.3
  period: 50

# Both get the same number of arrivals. Under descent, nine in ten are the daughters of living
# species, sometimes with another trait, size or diet.
scenarios:
  random arrivals: {}
  descent: {descent.share: 0.9}

sweep:
  vary:
    # By the last round these have added 0 to 1.2. The plants are gone at 1.
    climate.trend: [0, 0.0015, 0.002, 0.0025, 0.003]
