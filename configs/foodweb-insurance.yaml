# Does dispersal insure a community against local change? Sixteen patches, whose climates wander together or apart.
# After Loreau, Mouquet and Gonzalez (2003).
name: foodweb-insurance
model: foodweb
seed: 1
replicates: 8

rounds: 400
record: {burn_in: 300, surveys: 20}

landscape: {rows: 4, columns: 4}
area: 1

# Thirty grazers that differ only in their thermal optimum, and that hardly limit themselves.
species:
  pool: 30
  carnivore_share: 0
  mass: {from: 1, to: 1}
  # Four standard deviations of the climate, so that no loss comes from the pool's edge.
  optimum_margin: 12
  crowding: 0.0001
  noise: 0
predation.defence_cost: 0

# The temperature wanders, with a memory of about a century.
climate:
  sd: 0
  noise: {sd: 3, autocorrelation: 0.99}

scenarios:
  # The control: the climate wanders as far, but no patch is a refuge from it.
  one climate: {landscape.synchrony: 1}
  local climates: {landscape.synchrony: 0}

sweep:
  vary:
    dispersal.rate: [0, 0.001, 0.1, 1, 5]
