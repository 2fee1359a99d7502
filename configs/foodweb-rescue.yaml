# How fast a warming can evolution keep up with? One species, whose critical rate is known from a formula.
# To search for that rate: evosim find foodweb-rescue climate.trend=0:0.6 --where collapsed=0.5
name: foodweb-rescue
model: foodweb
seed: 1
replicates: 10

rounds: 300
spin_up: 50

# What the formula assumes: food without limit, and neither good nor bad years.
plants.capacity: 1e12
climate.sd: 0
species: {pool: 0, noise: 0}
introductions:
  - {name: grazer, diet: herbivore, mass: 1}

scenarios:
  # Heritable variance also widens the niche and lowers its peak. The control has that niche, but can't move it:
  # a breadth of √(3² + 1), and births of 2 × 3 over that.
  fixed optimum: {species.breadth: 3.1622777, species.birth: 1.8973666}
  evolving: {evolution.variance: 1}

sweep:
  vary:
    # In °C a year.
    climate.trend: [0, 0.1, 0.3, 0.4]
