# Does warming cost species? A food web warms or cools by 4 °C in a century, with and without immigrants.
name: foodweb-warming
model: foodweb
seed: 1
replicates: 12

# The new temperature is then held, since the first century's answer doesn't last.
rounds: 400
# The summary covers the last century.
record.burn_in: 300

# Twice the usual range of thermal optima, as thickly filled, so that no loss comes from the pool's edge.
species: {pool: 4000, optimum_margin: 12}

scenarios:
  steady: {}
  warming: {changes: [{round: 1, set: {climate.mean: 4}, over: 100}]}
  cooling: {changes: [{round: 1, set: {climate.mean: -4}, over: 100}]}

sweep:
  vary:
    # A closed community, and an open one.
    species.immigration: [0, 0.1]
