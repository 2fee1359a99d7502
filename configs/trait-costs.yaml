# What does upkeep do to a defence? Under descent, a hard shell at several prices.
name: trait-costs
seed: 1
replicates: 10

energy: conserved
scale: 0.25
rounds: 600
record:
  burn_in: 300

climate:
  sd: 0.1
  period: 50

descent:
  share: 0.9

scenarios:
  armour: {}
  # The control: the same price for a shell that stops no one.
  useless shell: {traits.hard_shell.defence: 0}

sweep:
  vary:
    traits.hard_shell.upkeep: [0, 0.1, 0.25, 0.5, 1]

measures:
  shelled species: {table: traits, where: {trait: hard_shell}, column: species}
