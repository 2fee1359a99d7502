# Does the speed of warming matter? The same warming over 1 to 400 rounds, then held, with and without descent.
name: warming-rate
seed: 1
replicates: 20

energy: conserved
scale: 0.25
rounds: 1000
# The summary starts with the warming, so compare min_species, final_species and the response in the report.
# Don't compare the means: they also depend on how long each scenario has been warm.
record:
  burn_in: 200
  collapse_below: 10

climate:
  sd: 0.05
  period: 50

scenarios:
  steady: {}
  at once: {changes: [{round: 201, set: {climate.mean: 0.7}}]}
  over 20: {changes: [{round: 201, set: {climate.mean: 0.7}, over: 20}]}
  over 100: {changes: [{round: 201, set: {climate.mean: 0.7}, over: 100}]}
  over 400: {changes: [{round: 201, set: {climate.mean: 0.7}, over: 400}]}

sweep:
  vary:
    descent.share: [0, 0.9]
