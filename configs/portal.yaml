# Desert rodents: the food web, fitted to 37 years of the Portal Project's trapping in Arizona.
#
#   evosim patterns portal-rodents portal
#
# The census, portal-rodents.csv beside this file, is derived from weecology/PortalData (CC0), by
# S. K. M. Ernest, J. H. Brown and the Portal Project. The values marked "fitted" are the medians from
#
#   evosim fit portal --census portal-rodents plants.capacity=2e4:2e6:log species.crowding=1e-4:0.03:log \
#       species.noise=0:1 species.immigration=0.01:3:log species.pool=10:50 \
#       species.optimum_margin=0:12 climate.sd=0:4
name: portal
model: foodweb
seed: 1
replicates: 100

# The years 1978 to 2014, on eight plots.
rounds: 37
spin_up: 30
area: 0.02

climate:
  period: 30
  sd: 2.0 # fitted

plants:
  capacity: 92000 # fitted

species:
  # Herbivores of the rodents' sizes. They are random species, and none stands for a real one.
  carnivore_share: 0
  mass: {from: 0.007, to: 0.16}
  density: 100
  # The plots are open to the desert around them.
  immigration_cap: 1e6
  pool: 22 # fitted
  immigration: 0.36 # fitted
  crowding: 0.00088 # fitted
  noise: 0.21 # fitted
  optimum_margin: 6.1 # fitted
