# Desert rodents: the food web, fitted to 37 years of the Portal Project's trapping in Arizona.
name: portal
model: foodweb
seed: 1
replicates: 100

rounds: 37
spin_up: 30
area: 0.02
climate: {period: 30}

species:
  pool: 25
  carnivore_share: 0
  mass: {from: 0.007, to: 0.16}
  density: 100
  immigration_cap: 1e6
