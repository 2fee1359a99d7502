# Are the species that outlive a loss of habitat safe? Patches are destroyed at once, and the rest watched.
name: fragmentation
seed: 1
replicates: 8

energy: conserved
# Each patch grows 200 plants a round. No new species arrive, so a patch is restocked only by its neighbours.
scale: 0.02
species.arrivals: 0
rounds: 600
record:
  burn_in: 200
  surveys: 60

# Each patch has weather of its own, and a bad round can empty it.
landscape: {rows: 10, columns: 12, synchrony: 0}
dispersal: {chance: 0.3}

climate:
  amplitude: 0
  noise: {sd: 0.4}

scenarios:
  intact: {}
  half lost:
    changes:
      - {round: 201, set: {landscape.loss: 0.5}}
  most lost:
    changes:
      - {round: 201, set: {landscape.loss: 0.8}}
